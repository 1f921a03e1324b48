// Which register each value would best be in. A wrong guess costs a move, never a wrong answer.
#pragma once

#include "backend/regalloc/demands.h"
#include "backend/regalloc/liveness.h"

namespace assay {

// The registers that some instructions take for themselves.
struct Interference {
  RegisterMask overwritten = 0;
  RegisterMask fixed_inputs = 0;

  void operator|=(const Interference& other) {
    overwritten |= other.overwritten;
    fixed_inputs |= other.fixed_inputs;
  }
};

class Preferences {
 public:
  Preferences(const Function& f, const LinearOrder& order, const Liveness& liveness, Demands& demands);

  // What the value lives across. Cold blocks do not count: it is better to spill there than to pay elsewhere.
  const Interference& crossed_by(const Value* v) const { return values_[v->id].crossed; }
  Interference between(Point after, Point before) const;
  RegisterMask overwritten_in(const Region& region) const { return overwritten_in_[region.index]; }
  // The fixed inputs of the next instruction that has any.
  RegisterMask soon_wanted(Point point) const {
    return obstacles_[first_obstacle_after_[point]].registers.fixed_inputs;
  }

  // The register that an instruction will want it in, or 0.
  RegisterMask fixed_use(const Value* v) const { return values_[v->id].fixed_use; }
  // The register of the phi that it flows into, or 0.
  RegisterMask phi_register(const Value* v) const;
  // Where it was defined or, in a loop, where it must be for the next iteration; or 0.
  RegisterMask home(const Value* v) const { return values_[v->id].home; }
  void set_home(const Value* v, Register r);

 private:
  struct Obstacle {
    Point point;
    Interference registers;
  };
  struct Wishes {
    Interference crossed;
    RegisterMask fixed_use = 0;
    RegisterMask home = 0;
    const Value* phi = nullptr;
  };

  void find_obstacles(const Block* b);
  void note_obstacle(const Value* v, Point point, bool cold);
  void pass_wishes_back(const Value* v, Point point);

  const Function& f_;
  const LinearOrder& order_;
  const Liveness& liveness_;
  Demands& demands_;
  std::span<Wishes> values_;
  ArenaVector<Obstacle> obstacles_;
  std::span<uint32_t> first_obstacle_after_;  // By point.
  std::span<RegisterMask> overwritten_in_;    // By region.
};

}  // namespace assay
