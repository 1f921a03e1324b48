// What a walk of a function tells its side of the step. The side before the pass records and assumes; the side after it
// matches and proves.
#pragma once

#include "oracle/validate/walk/attempt.h"

namespace assay::validation {

// One run of a value. A value in a loop that is unrolled has several.
struct Site {
  const Value* value;
  uint32_t visit;
  Paths paths;
};

// A leaf of a phi at the entry of a loop.
struct Carried {
  const Value* phi;
  uint32_t leaf;
  uint32_t entry;
  Term initial;
  Paths entering;
  std::vector<Term> limits;  // What the loop compares it with.
  Term head = Term::None;    // Its value in any one iteration. The side chooses it.
  Term next = Term::None;
  Paths repeating = no_paths;
};

// A loop that is cut at its entries: its body is walked once, and stands for every iteration.
struct CutLoop {
  const Cycle* cycle;
  int32_t number, outer;  // Among the side's cut loops; -1 for none.
  Paths paths;
  std::vector<Carried> carried;
};

// Every path ends in an event, or in a call that does not return. The events on a path are all that is observed of it.
struct Event {
  enum class Kind : uint8_t { Call, Return, Panic, EnterLoop, RepeatLoop };

  Kind kind;
  Paths paths;
  const Value* where;
  std::vector<Term> operands{};  // For a loop, which of its entries is taken.
  Term heap = Term::None;
  std::vector<Term> outputs{};  // Fresh inputs, which the side may replace.
  const Symbol* callee = nullptr;
  Type signature = nullptr;
  PanicKind panic = PanicKind::Nil;
  const CutLoop* loop = nullptr;  // Only for as long as the walk lasts.
  int32_t loop_number = -1;
};

class Side {
 public:
  virtual ~Side() = default;

  // These three may put equal terms in place of those that they are given.
  virtual void define(const Site& site, std::span<Term> leaves) = 0;
  virtual void branch(const Site& site, Term& condition) = 0;
  virtual void access(const Site& site, Access& access) = 0;

  virtual void require(const Site& site, Term condition) = 0;  // The run is invalid otherwise.
  virtual void meet(Event& event) = 0;
  virtual void enter(CutLoop& loop) = 0;  // Each follows its event.
  virtual void repeat(const CutLoop& loop) = 0;
};

}  // namespace assay::validation
