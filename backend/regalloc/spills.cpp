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

// What stands for the value in a register at the start of the block, or null.
Value* copy_at_start(const Value* v, const Block* b, Boundaries& boundaries) {
  const Snapshot registers = boundaries.at_start(b);
  const auto holding = std::ranges::find(registers, v, &Holding::value);
  return holding != registers.end() ? holding->copy : nullptr;
}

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

void Spills::note_reload(const Value* v, Value* reload, Point point) {
  Spill& spill = spills_[index_[v->id] - 1];
  Block* b = reload->block;
  extend(spill, b, point);
  spill.has_hot_reload |= !order_[b].cold;
  if (!spill.has_hot_reload) spill.cold_reloads = f_.scratch.make<Link>(Link{reload, spill.cold_reloads});
  Block*& dominator = spill.reloads_dominator;
  dominator = dominator == nullptr || dominator == b ? b : f_.dominators().common_dominator(dominator, b);
}

// The block nearest the reloads that starts with the value in a register and is in the fewest loops; or else the
// value's own.
Block* Spills::choose_block(const Spill& spill, Boundaries& boundaries) const {
  Block* definer = spill.value->block;
  Block* best = definer;
  Block* b = spill.reloads_dominator;
  for (int steps = 0; b != definer && steps < max_dominators_considered; ++steps, b = f_.dominators().parent(b)) {
    const BlockPlace& place = order_[b];
    if (place.region != nullptr && !place.region->contains(order_[definer].start)) continue;
    if (best != definer && place.depth() >= order_[best].depth()) continue;
    if (copy_at_start(spill.value, b, boundaries) != nullptr) best = b;
  }
  return best;
}

// A cold block that dominates the reload and starts with the value in a register, or null.
Block* Spills::cold_block_before(const Spill& spill, const Value* reload, Boundaries& boundaries) const {
  Block* b = reload->block;
  for (int steps = 0; steps < max_dominators_considered; ++steps, b = f_.dominators().parent(b)) {
    if (b == spill.value->block || !order_[b].cold) break;
    if (copy_at_start(spill.value, b, boundaries) != nullptr) return b;
  }
  return nullptr;
}

// If only cold paths reload the value, each can spill it for itself, instead of one store in `rival` for all.
bool Spills::spill_in_cold_blocks(Spill& spill, const Block* rival, Boundaries& boundaries,
                                  const MakeStore& make_store) {
  if (spill.has_hot_reload || order_[rival].cold) return false;
  for (const Link* reload = spill.cold_reloads; reload != nullptr; reload = reload->next) {
    const Block* b = cold_block_before(spill, reload->value, boundaries);
    if (b == nullptr || order_[b].depth() > order_[rival].depth()) return false;
  }
  for (const Link* reload = spill.cold_reloads; reload != nullptr; reload = reload->next) {
    Block* b = cold_block_before(spill, reload->value, boundaries);
    const Link* const& latest = stores_at_start_[b->id];
    if (latest == nullptr || latest->value->arg(0) != copy_at_start(spill.value, b, boundaries)) {
      store_at_start(spill, reload == spill.cold_reloads ? spill.home : make_store(spill.value), b, boundaries);
    }
    reload->value->set_arg(0, latest->value);
  }
  return true;
}

void Spills::store_at_start(Spill& spill, Value* store, Block* b, Boundaries& boundaries) {
  spill.first = store == spill.home ? order_[b].start : std::min(spill.first, order_[b].start);
  store->block = b;
  store->position = {};
  store->add_arg(copy_at_start(spill.value, b, boundaries));
  stores_at_start_[b->id] = f_.scratch.make<Link>(Link{store, stores_at_start_[b->id]});
}

// A store that has no argument yet goes right after the definition.
void Spills::insert_into_blocks() {
  const std::span<bool> changed = f_.block_table<bool>();
  for (const Spill& spill : spills_) changed[spill.home->block->id] |= spill.value != nullptr;

  ArenaVector<Value*> values(&f_.scratch);
  ArenaVector<Value*> due(&f_.scratch);
  for (Block* b : f_.blocks) {
    if (!changed[b->id] && stores_at_start_[b->id] == nullptr) continue;
    values.assign(b->values.begin(), b->values.end());
    b->values.clear();
    const auto flush = [&] {
      for (Value* store : due) b->values.push_back(store);
      due.clear();
    };
    for (const Link* store = stores_at_start_[b->id]; store != nullptr; store = store->next)
      due.push_back(store->value);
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
    for (const Link* reload = spill.cold_reloads; reload != nullptr; reload = reload->next) {
      f_.locations[reload->value->arg(0)->id].slot = slot;
    }
    if (spill.home->op != Op::Phi) continue;
    for (const Value* store : spill.home->args()) f_.locations[store->id].slot = slot;
  }
}

void Spills::finish(Boundaries& boundaries, const MakeStore& make_store) {
  if (spills_.empty()) return;
  stores_at_start_ = f_.block_table<const Link*>();
  for (Spill& spill : spills_) {
    if (spill.value == nullptr) continue;
    Block* b = choose_block(spill, boundaries);
    if (spill_in_cold_blocks(spill, b, boundaries, make_store)) continue;
    if (b != spill.value->block) store_at_start(spill, spill.home, b, boundaries);
  }
  insert_into_blocks();
  assign_slots();
}

}  // namespace assay
