// Spills and their stack slots. A value is spilled only if it is ever reloaded, and the place is chosen last, when
// every reload is known. Values whose slots are never needed at the same time share one.
#pragma once

#include <functional>

#include "backend/regalloc/linear_order.h"
#include "backend/regalloc/register_file.h"

namespace assay {

class Spills {
 public:
  // Makes a StoreReg for the value, with no argument and in no block's list.
  using MakeStore = std::function<Value*(const Value*)>;

  Spills(Function& f, const LinearOrder& order);

  // The StoreReg of the value, or the value if it is a phi on the stack; null if nothing has needed one.
  Value* home_of(const Value* v) const { return index_[v->id] != 0 ? spills_[index_[v->id] - 1].home : nullptr; }

  // `store` is a new StoreReg with no argument, in no block's list.
  void add(Value* v, Point definition, Value* store);
  void add_stack_phi(Value* phi);
  // `store` is in place at the end of its block, and is read only there.
  void add_temporary(Value* store);
  void note_reload(const Value* v, Value* reload, Point point);

  // Puts the spills in their blocks, and gives each spill and stack phi its slot.
  void finish(Boundaries& boundaries, const MakeStore& make_store);

 private:
  struct Link {
    Value* value;
    const Link* next;
  };
  struct Spill {
    Value* value = nullptr;  // Set if `home` is still to be placed.
    Value* home = nullptr;
    Block* reloads_dominator = nullptr;
    const Link* cold_reloads = nullptr;
    bool has_hot_reload = false;
    Point first = no_point;  // The slot is in use from here
    Point last = 0;          // to here.
    const Block* last_block = nullptr;
  };

  static void extend(Spill& spill, const Block* b, Point point);
  Block* choose_block(const Spill& spill, Boundaries& boundaries) const;
  Block* cold_block_before(const Spill& spill, const Value* reload, Boundaries& boundaries) const;
  bool spill_in_cold_blocks(Spill& spill, const Block* rival, Boundaries& boundaries, const MakeStore& make_store);
  void store_at_start(Spill& spill, Value* store, Block* b, Boundaries& boundaries);
  void insert_into_blocks();
  void assign_slots();

  Function& f_;
  const LinearOrder& order_;
  std::span<uint32_t> index_;  // By value: one more than its place in spills_.
  ArenaVector<Spill> spills_;
  std::span<const Link*> stores_at_start_;  // By block.
};

}  // namespace assay
