// Places each spill where it runs least often, and shares out the stack slots.
#include "backend/regalloc/spills.h"

#include <queue>

#include "backend/passes/value_kinds.h"

namespace assay {
namespace {

constexpr int max_dominators_considered = 64;

// Pointers have slots to themselves, so that a slot's type says whether it holds one.
Type slot_type(Type type, unsigned word_size) {
  if (type->is_pointer()) return types::unsafe_pointer;
  return type->is_float() ? type : types::integer(type->size(word_size), false);
}

// Whether it is given its register by the start of the block, or by the instruction before it.
bool is_attached(const Value* v) { return v->op == Op::Phi || is_selector(v) || is_register_argument(v); }

}  // namespace

Spills::Spills(Function& f, const LinearOrder& order)
    : f_(f), order_(order), index_(f.value_table<uint32_t>()), spills_(&f.scratch) {}

void Spills::extend(Spill& spill, const Block* b, Point point) {
  spill.first = std::min(spill.first, point);
  if (point <= spill.last) return;
  spill.last = point;
  spill.last_block = b;
}

void Spills::add(Value* v, Point definition, Value* store) {
  spills_.push_back({.value = v, .home = store, .first = definition});
  index_[v->id] = spills_.size();
}

void Spills::add_stack_phi(Value* phi) {
  spills_.push_back({.home = phi});
  index_[phi->id] = spills_.size();
  extend(spills_.back(), phi->block, order_[phi->block].start);
  for (const Edge& edge : phi->block->predecessors) extend(spills_.back(), edge.block, order_[edge.block].end);
}

void Spills::add_temporary(Value* store) {
  spills_.push_back({.home = store});
  extend(spills_.back(), store->block, order_[store->block].end);
}

void Spills::note_reload(const Value* v, Block* b, Point point) {
  Spill& spill = spills_[index_[v->id] - 1];
  extend(spill, b, point);
  Block*& dominator = spill.reloads_dominator;
  dominator = dominator == nullptr || dominator == b ? b : f_.dominators().common_dominator(dominator, b);
}

// The start of the block nearest the reloads that still has the value in a register, and is in the fewest loops.
// Failing that, right after the definition: then the store has no argument yet.
void Spills::choose_place(Spill& spill, Boundaries& boundaries) const {
  const Block* definer = spill.value->block;
  Block* best = nullptr;
  Value* source = nullptr;
  Block* b = spill.reloads_dominator;
  for (int steps = 0; b != definer && steps < max_dominators_considered; ++steps, b = f_.dominators().parent(b)) {
    const BlockPlace& place = order_[b];
    if (place.region != nullptr && !place.region->contains(order_[definer].start)) continue;
    if (best != nullptr && place.depth() >= order_[best].depth()) continue;
    const Snapshot registers = boundaries.at_start(b);
    const auto holding = std::ranges::find(registers, spill.value, &Holding::value);
    if (holding == registers.end()) continue;
    best = b;
    source = holding->copy;
  }
  if (best == nullptr) return;
  spill.home->block = best;
  spill.home->position = {};
  spill.home->add_arg(source);
  spill.first = order_[best].start;
}

void Spills::insert_into_blocks() {
  struct Waiting {
    Value* store;
    Waiting* next;
  };
  const std::span<Waiting*> at_start = f_.block_table<Waiting*>();
  const std::span<bool> changed = f_.block_table<bool>();
  for (const Spill& spill : spills_) {
    if (spill.value == nullptr) continue;
    const uint32_t id = spill.home->block->id;
    changed[id] = true;
    if (spill.home->arg_count() != 0) at_start[id] = f_.scratch.make<Waiting>(Waiting{spill.home, at_start[id]});
  }

  ArenaVector<Value*> values(&f_.scratch);
  ArenaVector<Value*> due(&f_.scratch);
  for (Block* b : f_.blocks) {
    if (!changed[b->id]) continue;
    values.assign(b->values.begin(), b->values.end());
    b->values.clear();
    const auto flush = [&] {
      for (Value* store : due) b->values.push_back(store);
      due.clear();
    };
    for (const Waiting* waiting = at_start[b->id]; waiting != nullptr; waiting = waiting->next) {
      due.push_back(waiting->store);
    }
    for (Value* v : values) {
      if (!is_attached(v)) flush();
      b->values.push_back(v);
      Value* store = v->id < index_.size() ? home_of(v) : nullptr;
      if (store == nullptr || store->arg_count() != 0) continue;
      store->add_arg(v);
      due.push_back(store);
    }
    flush();
  }
}

void Spills::assign_slots() {
  struct Slot {
    Point busy_until;
    const Symbol* symbol;
    bool operator<(const Slot& other) const {
      return busy_until != other.busy_until ? busy_until > other.busy_until : symbol->index > other.symbol->index;
    }
  };
  struct Pool {
    Type type;
    std::priority_queue<Slot, ArenaVector<Slot>> slots;  // The first to be free is on top.
  };
  ArenaVector<Pool> pools(&f_.scratch);
  size_t slot_count = 0;

  std::ranges::sort(spills_, {}, [](const Spill& spill) { return std::pair(spill.first, spill.home->id); });
  for (const Spill& spill : spills_) {
    const Type type = slot_type(spill.home->type, f_.word_size());
    auto pool = std::ranges::find(pools, type, &Pool::type);
    if (pool == pools.end())
      pool = pools.insert(pool, {type, decltype(Pool::slots)({}, ArenaVector<Slot>(&f_.scratch))});

    const Symbol* slot = nullptr;
    if (!pool->slots.empty() && pool->slots.top().busy_until < spill.first) {
      slot = pool->slots.top().symbol;
      pool->slots.pop();
    } else {
      slot = f_.add_stack_symbol(SymbolKind::SpillSlot, "spill" + std::to_string(slot_count++), type);
    }
    pool->slots.push({order_.last_needed(spill.first, spill.last, spill.last_block), slot});

    f_.locations[spill.home->id].slot = slot;
    if (spill.home->op != Op::Phi) continue;
    for (const Value* store : spill.home->args()) f_.locations[store->id].slot = slot;
  }
}

void Spills::finish(Boundaries& boundaries) {
  if (spills_.empty()) return;
  for (Spill& spill : spills_) {
    if (spill.value != nullptr) choose_place(spill, boundaries);
  }
  insert_into_blocks();
  assign_slots();
}

}  // namespace assay
