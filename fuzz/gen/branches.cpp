// Checks, diamonds, && and ||, switches, and the phis where they meet.
#include "fuzz/gen/body_builder.h"

namespace assay {

// Whether to make a check that often fails. Most come late in the function, so that they cut little of it off, and
// a long function has no more of them than a short one.
bool BodyBuilder::take_risk() {
  if (risks_left_ == 0 || random_.below(size_) > value_count() || !random_.one_in(1 + size_ / 100)) return false;
  --risks_left_;
  return true;
}

void BodyBuilder::check(Value* ok, PanicKind kind, Value* index, Value* length) {
  const JoinLabel pass = label(), fail = label();
  branch(ok, pass, fail, Likelihood::Likely);
  enter(fail);
  if (index != nullptr) {
    effect(Op::PanicBounds, {index, length});
  } else {
    effect(Op::Panic, {}, static_cast<int64_t>(kind));
  }
  finish(Op::Exit, memory());
  enter(pass);
}

Value* BodyBuilder::choose(Value* condition, Value* x, Value* y) {
  if (random_.percent(x->type->is_scalar() ? 60 : 40)) return add(Op::CondSelect, x->type, {x, y, condition});
  return choose_by_branch(condition, x, y);
}

Value* BodyBuilder::choose_by_branch(Value* condition, Value* x, Value* y) {
  JoinLabel join = label();
  Value* phi = add_phi(join, x->type);
  const JoinLabel side = label();
  const bool side_first = random_.one_in(2);
  branch(condition, side_first ? side : join, side_first ? join : side);
  enter(side);
  jump(join);
  phi->add_arg(side_first ? y : x);
  phi->add_arg(side_first ? x : y);
  enter(join);
  return phi;
}

void BodyBuilder::branch_on_condition(const JoinLabel& yes, const JoinLabel& no, int depth) {
  if (depth > 0 && random_.one_in(4)) {
    const JoinLabel second = label();
    const bool conjunction = random_.one_in(2);
    branch_on_condition(conjunction ? second : yes, conjunction ? no : second, depth - 1);
    enter(second);
    const size_t available = pool_.size();
    branch_on_condition(yes, no, depth - 1);
    pool_.truncate(available);
    return;
  }
  const bool constant = random_.one_in(40);
  Value* test = constant ? nullptr : condition();
  supply(yes);
  supply(no);
  terminate(constant ? Op::First : Op::If, test,
            random_.among({Likelihood::Unknown, Likelihood::Unknown, Likelihood::Likely, Likelihood::Unlikely}));
  edge_to(yes);
  jump(no);
}

// Gives the label phis for the types of pending values. A phi's traits limit what may be supplied to it.
void BodyBuilder::declare_phis(JoinLabel& label, uint32_t count, bool loop) {
  size_t next = pool_.size();
  while (label.phi_count < count) {
    constexpr size_t window = 12;
    while (next != 0 && pool_.size() - next < window && !pool_.is_pending(pool_[next - 1])) --next;
    const Value* model = next != 0 && pool_.is_pending(pool_[next - 1]) ? pool_[--next] : nullptr;
    // Two phis of one type can swap.
    if (loop && label.phi_count != 0 && random_.one_in(3)) model = label.phis().back();
    Type type = model != nullptr ? model->type : draft_.palette.value_type(random_);
    if (model == nullptr && pool_.size() != 0 && random_.one_in(2)) type = pool_[random_.below(pool_.size())]->type;
    Traits traits = trait::inexact | (model != nullptr ? pool_.traits(model) : 0);
    if (type->is_aggregate() || random_.one_in(2)) traits |= trait::unknown;
    if (type->is_pointer() && random_.one_in(3)) traits |= trait::on_stack;
    pool_.mark(add_phi(label, type), traits);
  }
}

// Gives the label's phis their arguments for the next edge to it.
void BodyBuilder::supply(const JoinLabel& label, bool back_edge) {
  for (Value* phi : label.phis()) {
    const Traits forbidden = ~pool_.traits(phi) & (trait::confined | trait::maybe_nil);
    Value* sibling = random_.among(label.phis());
    const bool swap = back_edge && sibling->type == phi->type && (pool_.traits(sibling) & forbidden) == 0 &&
                      random_.one_in(sibling == phi ? 12 : 2);
    phi->add_arg(swap ? sibling : operand(phi->type, forbidden));
  }
}

void BodyBuilder::offer_phis(const JoinLabel& label) {
  for (Value* phi : label.phis()) offer(phi);
}

void BodyBuilder::leave_to(const JoinLabel& label, const Scope& scope) {
  supply(label);
  close_scope(scope);
  jump(label);
}

// The first arm to reach the join decides what its phis carry.
void BodyBuilder::arm(const JoinLabel& start, JoinLabel& join, uint32_t end) {
  enter(start);
  const Scope scope = open_scope();
  ++depth_;
  statements(end);
  --depth_;
  if (!join.reached() && join.phi_count == 0) declare_phis(join, random_.among({0, 1, 1, 1, 2, 2, 3}), false);
  leave_to(join, scope);
}

void BodyBuilder::branch_statement(uint32_t room) {
  if (random_.one_in(loop_ != nullptr ? 3 : 12)) return early_exit(room);
  const uint32_t end = nested_end(room);
  const JoinLabel yes = label();
  JoinLabel join = label();
  switch (random_.below(5)) {
    case 0: {  // x && y or x || y as a value, often branched on at once.
      Value* phi = add_phi(join, types::bool_);
      Value* first = condition();
      const bool conjunction = random_.one_in(2);
      phi->add_arg(random_.one_in(2) ? first : constant(types::bool_, conjunction ? 0 : 1));
      branch(first, conjunction ? yes : join, conjunction ? join : yes);
      enter(yes);
      const Scope scope = open_scope();
      phi->add_arg(condition());
      close_scope(scope);
      jump(join);
      break;
    }
    case 1:
    case 2:
      declare_phis(join, random_.between(0, 2), false);
      branch_on_condition(yes, join, 2);
      arm(yes, join, end);
      break;
    default: {
      const JoinLabel no = label();
      branch_on_condition(yes, no, 2);
      arm(yes, join, (value_count() + end) / 2);
      arm(no, join, end);
      break;
    }
  }
  enter(join);
  offer_phis(join);
}

// break, continue, return or panic, under a condition.
void BodyBuilder::early_exit(uint32_t room) {
  const bool within_loop = loop_ != nullptr && !random_.one_in(6);
  // What leaves the function skips all the rest of it, so a long one must seldom do so.
  if (!within_loop && !random_.one_in(1 + size_ / 100)) return scalar_statement();
  const JoinLabel leave = label(), stay = label();
  branch(within_loop ? condition() : rare_condition(), leave, stay);
  enter(leave);
  const Scope scope = open_scope();
  ++depth_;
  statements(value_count() + random_.below(std::min(room / 2, 6U)));
  if (within_loop && (!loop_->may_continue || random_.one_in(2))) {
    leave_to(loop_->exit, scope);
  } else if (within_loop) {
    continue_loop(*loop_, scope);
  } else if (random_.one_in(3)) {
    close_scope(scope);
    effect(Op::Panic, {}, static_cast<int64_t>(PanicKind::Explicit));
    finish(Op::Exit, memory());
  } else {
    return_results(scope);
  }
  --depth_;
  enter(stay);
}

// The write barrier of a copy of nested arrays of pointers is kilobytes of cold code from one value, so the function
// keeps its size. No run makes the copy. Every later branch to cold code, as those here are, must cross it.
void BodyBuilder::use_far_branches() {
  constexpr uint32_t kilobytes_of_256_pointers = 5;
  Type type = pointer_to(types::uint8);
  for (int depth = 0; depth < 4; ++depth) type = types().array_of(type, 4);
  const JoinLabel never = label(), onward = label();
  branch(load(address(draft_.add_sink(types::bool_))), never, onward);
  enter(never);
  Value* from = address(draft_.add_sink(type));
  for (uint32_t done = 0; done < draft_.profile.distance; done += kilobytes_of_256_pointers) {
    copy_whole(address(draft_.add_sink(type)), from);
  }
  jump(onward);
  enter(onward);

  // Targets have branches of their own for a single bit, and for a comparison with zero.
  for (const bool tests_bit : {true, false}) {
    Value* x = integer_subject();
    if (tests_bit) x = with_constant(Stem::And, x, int64_t{1} << random_.below(portable_bits(x->type) - 1));
    const JoinLabel cold = label(), after = label();
    branch(tests_bit ? with_constant(random_.among({Stem::Eq, Stem::Neq}), x, 0) : comparison(x), cold, after,
           Likelihood::Unlikely);
    enter(cold);
    sink(word(1));
    jump(after);
    enter(after);
  }
}

void BodyBuilder::switch_statement(uint32_t room) {
  constexpr uint32_t max_cases = 8;
  const uint32_t end = nested_end(room);
  const uint32_t count = random_.between(2, std::min(max_cases, 2 + room / 16));
  std::array<JoinLabel, max_cases> cases;
  for (uint32_t i = 0; i < count; ++i) cases[i] = label();
  const JoinLabel& fallback = cases[count - 1];
  Value* x = integer_subject();
  const int64_t first = random_.one_in(2) ? 0 : draft_.constants.next(random_, portable_bits(x->type));

  if (random_.one_in(3)) {
    for (uint32_t i = 0; i + 1 < count; ++i) {
      const JoinLabel next = i + 2 < count ? label() : fallback;
      branch(binary(Stem::Eq, x, constant(x->type, wrapping_add(first, i))), cases[i], next);
      if (i + 2 < count) enter(next);
    }
  } else {
    const uint32_t entries = count + random_.below(count + 2);
    Value* index = resize(first == 0 ? x : binary(Stem::Sub, x, constant(x->type, first)), types::uintptr);
    if (random_.one_in(2)) {
      index = binary(Stem::ModU, index, constant(types::uintptr, entries));
    } else {
      const JoinLabel table = label();
      branch(binary(Stem::LeqU, index, constant(types::uintptr, entries - 1)), table, fallback);
      enter(table);
    }
    terminate(Op::JumpTable, index);
    for (uint32_t i = 0; i < entries; ++i) edge_to(cases[i < count ? i : random_.below(count)]);
  }

  JoinLabel join = label();
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t case_end = value_count() + (end - std::min(end, value_count())) / (count - i);
    if (i + 1 < count && random_.one_in(6)) {
      // The next case has been reached already, so it is given no phis.
      arm(cases[i], cases[i + 1], case_end);
    } else {
      arm(cases[i], join, case_end);
    }
  }
  enter(join);
  offer_phis(join);
}

}  // namespace assay
