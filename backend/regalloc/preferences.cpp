// Finds the instructions that take particular registers, and carries wishes back from uses to definitions.
#include "backend/regalloc/preferences.h"

namespace assay {
namespace {

constexpr uint32_t max_obstacles_considered = 8;
constexpr int max_phis_followed = 4;

}  // namespace

Preferences::Preferences(const Function& f, const LinearOrder& order, const Liveness& liveness, Demands& demands)
    : f_(f),
      order_(order),
      liveness_(liveness),
      demands_(demands),
      values_(f.value_table<Wishes>()),
      obstacles_(&f.scratch),
      first_obstacle_after_(f.scratch.array<uint32_t>(order.point_limit())),
      overwritten_in_(f.scratch.array<RegisterMask>(order.region_count())) {
  obstacles_.reserve(32);
  for (const Block* b : f.blocks) find_obstacles(b);
  obstacles_.push_back({no_point, {}});

  for (const Block* b : f.blocks) {
    const BlockPlace& place = order[b];
    const Interference whole = between(place.start, place.end + 1);
    if (place.region != nullptr) overwritten_in_[place.region->index] |= whole.overwritten;
    if ((whole.overwritten | whole.fixed_inputs) == 0) continue;
    liveness.for_each_live_out(b, [&](const Value* v) {
      values_[v->id].crossed |= v->block == b ? between(liveness.definition(v), place.end + 1) : whole;
    });
  }

  for (size_t index = f.blocks.size(); index-- > 0;) {
    const Block* b = f.blocks[index];
    const BlockPlace& place = order[b];
    if (b->kind() == Op::Plain) {
      for_each_data_phi(b->successor(), [&](const Value* phi) {
        const Value* argument = phi->arg(b->successors[0].index);
        values_[argument->id].crossed |= between(std::max(liveness.definition(argument), place.start), place.end);
      });
    }
    pass_wishes_back(b->terminator, place.end);
    for (size_t i = b->values.size(); i-- > 0;) pass_wishes_back(b->values[i], place.start + 1 + i);
    if (order.starts_region(b) && place.region->outer != nullptr) {
      overwritten_in_[place.region->outer->index] |= overwritten_in(*place.region);
    }
  }
}

void Preferences::find_obstacles(const Block* b) {
  const BlockPlace& place = order_[b];
  Point point = place.start;
  first_obstacle_after_[point] = obstacles_.size();
  for (const Value* v : b->values) note_obstacle(v, ++point, place.cold);
  note_obstacle(b->terminator, ++point, place.cold);

  for_each_data_phi(b, [&](const Value* phi) {
    for (const Value* argument : phi->args()) {
      // A loop's own phi matters more to it than one that it only starts or leaves.
      const Value*& chosen = values_[argument->id].phi;
      if (argument != phi && (chosen == nullptr || order_[chosen->block].depth() < order_[argument->block].depth())) {
        chosen = phi;
      }
    }
  });
}

void Preferences::note_obstacle(const Value* v, Point point, bool cold) {
  const Demand demand = demands_.of(v);
  Interference taken{.overwritten = demand.clobbers};
  for (const RegisterMask output : demand.outputs) taken.overwritten |= is_fixed(output) ? output : 0;
  for (const RegisterMask input : demand.inputs.first(std::min(demand.inputs.size(), v->arg_count()))) {
    taken.fixed_inputs |= is_fixed(input) ? input : 0;
  }
  if (!cold && (taken.overwritten | taken.fixed_inputs) != 0) obstacles_.push_back({point, taken});
  first_obstacle_after_[point] = obstacles_.size();
}

void Preferences::pass_wishes_back(const Value* v, Point point) {
  Wishes& own = values_[v->id];
  if (const Point until = liveness_.assumed_until(v); until != 0) own.crossed |= between(point, until);
  if (own.phi != nullptr) {
    own.crossed |= values_[own.phi->id].crossed;
    if (own.fixed_use == 0) own.fixed_use = values_[own.phi->id].fixed_use;
  }
  if (v->op == Op::Phi) {
    // A loop's phi chooses the register for its next value too.
    for (const Value* argument : v->args()) {
      const Wishes& next = values_[argument->id];
      if (next.phi == v && liveness_.definition(argument) > point) own.crossed |= next.crossed;
    }
    return;
  }

  const Demand demand = demands_.of(v);
  const size_t overwritable = !demand.result_in_arg0 ? 0 : f_.info(v).commutative ? 2 : 1;
  const Point start = order_[v->block].start;
  for (size_t i = 0; i < v->arg_count(); ++i) {
    const Value* argument = v->arg(i);
    if (!competes_for_register(argument)) continue;
    Wishes& wishes = values_[argument->id];
    wishes.crossed |= between(std::max(liveness_.definition(argument), start), point);
    if (is_fixed(demand.input(i))) {
      wishes.fixed_use = demand.input(i);
      continue;
    }
    // An operand that may not be in the registers that its instruction takes is best never put there.
    if (demand.input(i) != 0) wishes.crossed.fixed_inputs |= (demand.output(0) | demand.output(1)) & ~demand.input(i);
    if (i < overwritable && argument->block == v->block && liveness_.last_use(argument) == point) {
      // The result will take over its register.
      wishes.crossed |= own.crossed;
      wishes.fixed_use = own.fixed_use;
      if (wishes.phi == nullptr && own.phi != argument) wishes.phi = own.phi;
    }
  }
}

Interference Preferences::between(Point after, Point before) const {
  Interference taken;
  const uint32_t first = first_obstacle_after_[after];
  for (uint32_t i = first; obstacles_[i].point < before && i < first + max_obstacles_considered; ++i) {
    taken |= obstacles_[i].registers;
  }
  return taken;
}

RegisterMask Preferences::phi_register(const Value* v) const {
  const Value* phi = values_[v->id].phi;
  for (int followed = 0; phi != nullptr && followed < max_phis_followed; ++followed) {
    if (home(phi) != 0) return home(phi);
    phi = values_[phi->id].phi;
  }
  return 0;
}

void Preferences::set_home(const Value* v, Register r) {
  // The first argument of a phi to get a register leads the others to the same one.
  const Value* phi = values_[v->id].phi;
  if (phi != nullptr && v->block != phi->block && phi_register(v) == 0) values_[phi->id].home = mask_of(r);
  values_[v->id].home = mask_of(r);
}

}  // namespace assay
