// Finds the strongly connected components by two walks, and then those inside each.
#include "oracle/validate/walk/outline.h"

#include <algorithm>

#include "oracle/validate/terms/graph.h"

namespace assay::validation {
namespace {

constexpr unsigned max_nesting = 100;

bool is_live(const Edge& from) { return from.index < live_successors(*from.block).size(); }

}  // namespace

Outline::Outline(const Function& f) : function(f), is_entry_(f.block_limit()) {
  values_.reserve(f.value_limit());
  for (const Block* block : f.blocks) {
    blocks_[block->label] = block;
    value_count += block->values.size();
    has_machine_ops |= !is_generic(block->kind());
    for (const Value* v : block->values) {
      values_[v->label] = v;
      has_machine_ops |= !is_generic(v->op);
      has_wide_integers |= v->type->is_integer() && v->type->size.narrow == 8 && v->op != Op::Int64Make;
    }
  }
  Cycle& whole = cycles_.emplace_back();
  owners_.assign(f.block_limit(), &whole);
  const Block* entry = f.entry();
  order(whole, {&entry, 1}, 0);
}

const Value* Outline::value(uint32_t label) const {
  const auto found = values_.find(label);
  return found != values_.end() ? found->second : nullptr;
}

const Block* Outline::block(uint32_t label) const {
  const auto found = blocks_.find(label);
  return found != blocks_.end() ? found->second : nullptr;
}

bool Outline::enters_cycle(uint32_t label) const { return block(label) != nullptr && is_entry_[block(label)->id]; }

void Outline::order(Cycle& cycle, std::span<const Block* const> starts, unsigned depth) {
  if (depth > max_nesting) throw GiveUp{"its loops are nested more than 100 deep", true};
  absl::flat_hash_map<const Block*, const Block*> components;  // Of the blocks that are reached: their first.
  std::vector<const Block*> finished;
  std::vector<std::pair<const Block*, size_t>> path;
  for (const Block* start : starts) {
    components[start] = nullptr;
    for (path.emplace_back(start, live_successors(*start).size()); !path.empty();) {
      auto& [block, left] = path.back();
      if (left == 0) {
        finished.push_back(block);
        path.pop_back();
        continue;
      }
      const Block* next = block->successor(--left);
      if (owners_[next->id] == &cycle && !is_entry_[next->id] && components.try_emplace(next, nullptr).second) {
        path.emplace_back(next, live_successors(*next).size());
      }
    }
  }

  std::vector<Cycle*> inner;
  for (size_t i = finished.size(); i-- > 0;) {
    const Block* first = finished[i];
    if (components[first] != nullptr) continue;
    components[first] = first;
    std::vector<const Block*> members{first}, entries;
    bool is_cycle = false;
    for (size_t m = 0; m < members.size() && !is_entry_[first->id]; ++m) {
      bool is_entered = false;
      for (const Edge& from : members[m]->predecessors) {
        const auto found = components.find(from.block);
        if (found == components.end() || !is_live(from)) continue;
        if (found->second == nullptr) members.push_back(from.block);
        if (found->second == nullptr) found->second = first;
        (found->second == first ? is_cycle : is_entered) = true;
      }
      if (is_entered) entries.push_back(members[m]);
    }
    if (is_cycle) {
      std::ranges::sort(entries, {}, &Block::label);
      inner.push_back(&cycles_.emplace_back(Cycle{std::move(entries), std::move(members)}));
    }
    cycle.items.push_back(is_cycle ? Cycle::Item{.cycle = inner.back()} : Cycle::Item{.block = first});
  }
  for (Cycle* child : inner) {
    for (const Block* block : child->blocks) owners_[block->id] = child;
    for (const Block* block : child->entries) is_entry_[block->id] = true;
    order(*child, child->entries, depth + 1);
  }
}

}  // namespace assay::validation
