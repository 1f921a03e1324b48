// Compares two functions value by value.
#include "oracle/validate/same_code.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace assay {
namespace {

// Two files have types of their own.
bool same_type(Type x, Type y) {
  if (x == y || x == nullptr || y == nullptr) return x == y;
  const auto same_field = [](const Field& a, const Field& b) { return same_type(a.type, b.type); };
  if (x->kind != y->kind || x->name != y->name || x->length != y->length) return false;
  if (x->element != nullptr && x->kind != TypeKind::Array) {  // It may point back to this type.
    return x->element->size.narrow == y->element->size.narrow && x->element->size.wide == y->element->size.wide &&
           to_string(x) == to_string(y);
  }
  return same_type(x->element, y->element) && std::ranges::equal(x->fields, y->fields, same_field) &&
         std::ranges::equal(x->results, y->results, same_field);
}

bool same_symbol(const Symbol* x, const Symbol* y) {
  if (x == y || x == nullptr || y == nullptr) return x == y;
  return x->on_stack() && x->kind == y->kind && x->index == y->index && same_type(x->type, y->type);
}

bool same_operation(const Value* x, const Value* y) {
  if (x->op != y->op || x->aux_int != y->aux_int || x->arg_count() != y->arg_count() || !same_type(x->type, y->type)) {
    return false;
  }
  return x->block->function->info(x).aux == AuxKind::Type ? same_type(x->aux_type(), y->aux_type())
                                                          : same_symbol(x->symbol(), y->symbol());
}

bool same_location(const Value* x, const Value* y) {
  const auto location_of = [](const Value* v) {
    const std::vector<Location>& locations = v->block->function->locations;
    return v->id < locations.size() ? locations[v->id] : Location();
  };
  const Location a = location_of(x), b = location_of(y);
  return a.reg == b.reg && a.second == b.second && same_symbol(a.slot, b.slot);
}

bool same_value(const Value* x, const Value* y) {
  return same_operation(x, y) && same_location(x, y) &&
         std::ranges::equal(x->args(), y->args(), {}, &Value::label, &Value::label);
}

bool same_edges(std::span<const Edge> x, std::span<const Edge> y) {
  return std::ranges::equal(
      x, y, [](const Edge& a, const Edge& b) { return a.block->label == b.block->label && a.index == b.index; });
}

bool same_names(const Function& before, const Function& after) {
  const auto same_variable = [](const Variable& x, const Variable& y) {
    return x.name == y.name && x.whole == y.whole && x.offset == y.offset;
  };
  const auto same_naming = [](const Naming& x, const Naming& y) {
    return x.variable == y.variable && x.value->label == y.value->label;
  };
  return std::ranges::equal(before.variables, after.variables, same_variable) &&
         std::ranges::equal(before.namings, after.namings, same_naming);
}

std::span<Value* const> instructions_of(const Block* block) {
  return {std::ranges::find_if(block->values, [](const Value* v) { return v->op != Op::Phi; }), block->values.end()};
}

// Null for a cycle of jumps.
const Block* past_jumps(const Block* block) {
  for (size_t left = block->function->blocks.size(); block->kind() == Op::Plain && instructions_of(block).empty();
       --left) {
    if (left == 0) return nullptr;
    block = block->successor();
  }
  return block;
}

bool same_instruction(const Value* x, const Value* y) {
  return same_operation(x, y) && same_location(x, y) && std::ranges::equal(x->args(), y->args(), [](auto* a, auto* b) {
           return same_location(a, b) && same_type(a->type, b->type);
         });
}

}  // namespace

bool is_unchanged(const Function& before, const Function& after) {
  const auto meaning_of = [](Stage stage) { return stage == Stage::Lowered ? Stage::Expanded : stage; };
  if (meaning_of(before.stage) != meaning_of(after.stage) || before.blocks.size() != after.blocks.size() ||
      before.entry()->label != after.entry()->label || !same_names(before, after)) {
    return false;
  }
  absl::flat_hash_map<uint32_t, const Block*> blocks;
  for (const Block* block : before.blocks) blocks[block->label] = block;
  std::vector<const Value*> first, second;
  return std::ranges::all_of(after.blocks, [&](const Block* block) {
    const Block* earlier = std::exchange(blocks[block->label], nullptr);
    if (earlier == nullptr || !same_value(earlier->terminator, block->terminator) ||
        !same_edges(earlier->successors, block->successors) || earlier->values.size() != block->values.size()) {
      return false;
    }
    first.assign(earlier->values.begin(), earlier->values.end());
    second.assign(block->values.begin(), block->values.end());
    const auto has_same_labels = [&] { return std::ranges::equal(first, second, {}, &Value::label, &Value::label); };
    if (after.stage < Stage::Scheduled && !has_same_labels()) {
      std::ranges::sort(first, {}, &Value::label);
      std::ranges::sort(second, {}, &Value::label);
    }
    return has_same_labels() && std::ranges::equal(first, second, same_value);
  });
}

bool runs_same_instructions(const Function& before, const Function& after) {
  using Pair = std::pair<const Block*, const Block*>;
  absl::flat_hash_set<Pair> seen;
  for (std::vector<Pair> pending{{before.entry(), after.entry()}}; !pending.empty();) {
    const Block *x = past_jumps(pending.back().first), *y = past_jumps(pending.back().second);
    pending.pop_back();
    if ((x == nullptr) != (y == nullptr)) return false;
    if (x == nullptr || !seen.insert({x, y}).second) continue;
    if (!std::ranges::equal(instructions_of(x), instructions_of(y), same_instruction) ||
        !same_instruction(x->terminator, y->terminator) || x->successors.size() != y->successors.size()) {
      return false;
    }
    for (size_t i = 0; i < x->successors.size(); ++i) pending.emplace_back(x->successor(i), y->successor(i));
  }
  return true;
}

}  // namespace assay
