// Two steps that a pass would like to merge or to bring together, and between them something that may forbid it.
#include "fuzz/gen/body_builder.h"

namespace assay {

// Everything is worked out beforehand, so that nothing but the steps themselves reads or changes memory.
struct BodyBuilder::Hazard {
  enum class Intruder : uint8_t { Store, Load, NilCheck, Copy, Zero, StoreElsewhere, Call };

  Intruder intruder;
  Value* risky;  // For a NilCheck.
  Value* array;
  std::array<Value*, 2> routes;  // To one of its elements: for certain, and on some runs.
  Value* elsewhere;
  std::array<Value*, 3> items;
  std::array<Value*, 2> conditions;
  JoinLabel after;
};

// On a few runs it is nil.
Value* BodyBuilder::risky_pointer() {
  Value* p = address(draft_.writable_global(draft_.palette.integer(random_)));
  // A panic skips all the rest of the function, so a long one must seldom risk it.
  if (!random_.one_in(1 + size_ / 200)) return p;
  Value* test = with_constant(Stem::Eq, with_constant(Stem::And, integer_subject(), 7), random_.between(1, 6));
  p = add(Op::CondSelect, p->type, {function().constant(Op::ConstNil, p->type), p, test});
  if (random_.one_in(2)) sink(p);  // So that it is ready, and not computed just before its check.
  return p;
}

void BodyBuilder::intrude(const Hazard& hazard) {
  const auto maybe_branch = [&] {
    if (!random_.one_in(4)) return;
    const JoinLabel inside = label();
    branch(random_.among(hazard.conditions), inside, hazard.after);
    enter(inside);
  };
  maybe_branch();
  Value* p = random_.among(hazard.routes);
  const Type whole = hazard.array->type->element;
  using enum Hazard::Intruder;
  switch (hazard.intruder) {
    case Store: store(p, hazard.items[1]); break;
    case Load: sink(load(p)); break;
    case NilCheck: add(Op::NilCheck, hazard.risky->type, {hazard.risky, memory()}); break;
    case Copy: copy_whole(address(draft_.add_sink(whole)), hazard.array); break;
    case Zero: zero_whole(hazard.array); break;
    case StoreElsewhere: sink(hazard.items[1]); break;
    case Call: {
      const Scope scope = open_scope();
      call_statement(0);
      close_scope(scope);
    }
  }
  maybe_branch();
}

void BodyBuilder::hazard_statement() {
  constexpr int64_t length = 4;
  enum Kind : uint8_t { StoreTwice, StoreAndLoad, LoadAndUse, CheckAndAccess, CompareAndBranch, PointerStores, Kinds };
  const auto kind = static_cast<Kind>(random_.below(Kinds));
  const Type integer = draft_.palette.integer(random_);
  const Type element = kind == PointerStores ? pointer_to(integer) : integer;
  const Type whole = types().array_of(element, length);

  const auto intruder = static_cast<Hazard::Intruder>(random_.weighted(std::array{3U, 1U, 2U, 1U, 1U, 1U, 1U}));
  const auto other_item = [&] {
    return element->is_pointer() ? address(draft_.add_global(SymbolKind::Global, integer)) : operand(element);
  };
  Hazard hazard{.intruder = intruder,
                .risky = intruder == Hazard::Intruder::NilCheck ? risky_pointer() : nullptr,
                .array = kind == PointerStores ? new_local(whole) : place_of(whole, trait::read_only),
                .elsewhere = address(draft_.writable_global(element)),
                .items = {operand(element), other_item(), operand(element)},
                .conditions = {condition(), condition()}};
  Value* cell = element_address(sequence_of(hazard.array), word(random_.below(length)));
  hazard.routes = {cell, random_.one_in(2) ? cell : choose(condition(), cell, hazard.elsewhere)};
  hazard.after = label();
  const size_t available = pool_.size();

  Value* p = hazard.routes[1];
  switch (kind) {
    case LoadAndUse: {
      Value* x = load(p);
      intrude(hazard);
      sink(x);
      break;
    }
    case CheckAndAccess: {
      Value* risky = risky_pointer();
      Value* checked = add(Op::NilCheck, risky->type, {risky, memory()});
      // An access may also rely on the check without using its result, and then nothing need come between them.
      const bool is_tied = random_.one_in(2);
      if (is_tied || random_.one_in(2)) intrude(hazard);
      sink(load(is_tied ? checked : risky));
      break;
    }
    case CompareAndBranch: {
      Value* test = comparison(hazard.items[0]);
      sink(test);
      intrude(hazard);
      const JoinLabel inside = label();
      branch(test, inside, hazard.after);
      enter(inside);
      store(p, hazard.items[2]);
      break;
    }
    default:
      store(p, hazard.items[0]);
      intrude(hazard);
      kind == StoreAndLoad ? sink(load(p)) : store(kind == PointerStores ? hazard.elsewhere : p, hazard.items[2]);
  }
  jump(hazard.after);
  enter(hazard.after);
  pool_.truncate(available);
  if (kind == PointerStores) sink(load(p));
}

}  // namespace assay
