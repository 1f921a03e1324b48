// What the registers hold at one point.
#pragma once

#include "backend/regalloc/demands.h"

namespace assay {

struct Holding {
  Value* value = nullptr;  // As the function had it before allocation.
  Value* copy = nullptr;   // What users name as their operand: it, or a move or reload of it, located in `reg`.
  Register reg = no_register;
};

using Snapshot = std::span<Holding>;

class RegisterFile {
 public:
  explicit RegisterFile(const Function& f) : arena_(f.scratch), registers_of_(f.value_table<RegisterMask>()) {}

  RegisterMask used() const { return used_; }
  RegisterMask registers_of(const Value* v) const { return registers_of_[v->id]; }
  const Holding& operator[](Register r) const { return holdings_[r]; }
  bool holds(Register r, const Value* v) const { return (registers_of(v) & mask_of(r)) != 0; }
  // Whether the register is in use, and no other has its value.
  bool is_only_copy(Register r) const {
    return (used_ & mask_of(r)) != 0 && registers_of(holdings_[r].value) == mask_of(r);
  }

  void assign(Register r, Value* value, Value* copy) {
    release(mask_of(r));
    holdings_[r] = {value, copy, r};
    used_ |= mask_of(r);
    registers_of_[value->id] |= mask_of(r);
  }

  void release(RegisterMask registers) {
    for_each_register(registers & used_, [&](Register r) { registers_of_[holdings_[r].value->id] &= ~mask_of(r); });
    used_ &= ~registers;
  }

  Snapshot save() const {
    const Snapshot snapshot = arena_.array<Holding>(std::popcount(used_));
    size_t count = 0;
    for_each_register(used_, [&](Register r) { snapshot[count++] = holdings_[r]; });
    return snapshot;
  }

  void restore(Snapshot snapshot) {
    release(used_);
    for (const Holding& holding : snapshot) assign(holding.reg, holding.value, holding.copy);
  }

 private:
  Arena& arena_;
  std::span<RegisterMask> registers_of_;
  std::array<Holding, 64> holdings_;
  RegisterMask used_ = 0;
};

// The registers at the boundaries of each block.
class Boundaries {
 public:
  explicit Boundaries(const Function& f) : starts_(f.block_table<Snapshot>()), ends_(f.block_table<Snapshot>()) {}

  Snapshot& at_end(const Block* b) { return ends_[b->id]; }
  Snapshot& at_merge(const Block* b) { return starts_[b->id]; }  // After its phis. Empty for any other block.
  Snapshot at_start(const Block* b) { return b->predecessors.size() == 1 ? at_end(b->predecessor()) : at_merge(b); }

 private:
  std::span<Snapshot> starts_;
  std::span<Snapshot> ends_;
};

}  // namespace assay
