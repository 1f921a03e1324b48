// One attempt at proving a step: how it goes about it, and what the walks of its two functions share.
#pragma once

#include "backend/lang/meaning.h"
#include "oracle/validate/judge/judge.h"
#include "oracle/validate/walk/stack_frame.h"

namespace assay::validation {

struct Strategy {
  Effort effort = Effort::Study;
  bool simplifies_before = false;  // Looks for what stands in for each value that the pass deleted.
  bool guesses_ranges = false;     // Of the numbers that loops carry.
  bool unrolls = false;            // Every loop, even one that both sides have.
};

// What is known of a step from the attempts so far, and stays the same for all of them.
struct Setting {
  const Platform& platform;
  const Meanings& meanings;
  const ValidationLimits& limits;
  LemmaBook& book;
  const Step& step;
  Outline before{step.before}, after{step.after};
  uint32_t escaped = 0;  // One bit for each region.
};

// An invariant of a loop: a phi's label, which of its leaves, what is guessed, and of what else.
using Guess = std::tuple<uint32_t, uint32_t, uint32_t, uint64_t>;
using Guesses = absl::flat_hash_set<Guess>;

struct WrongGuess {};  // The attempt is to be made again without it.
struct Unproved {
  std::string claim;
  Doubt doubt;
};

struct Access {
  Address address;
  int64_t size;
  int64_t alignment;
  bool writes;
  Paths paths;
  Type type = nullptr;  // Of a write: it is of values of this type, one after another. Null if it has none.
};

struct Attempt {
  Attempt(Setting& step_setting, const Strategy& chosen, Guesses& wrong);

  Effort at_most(Effort effort) const { return std::min(effort, strategy.effort); }
  Term is_valid(const Access& access);  // That it is aligned, and inside its object if that is known.

  Setting& setting;
  const Strategy strategy;
  Guesses& wrong_guesses;
  Graph graph;
  Guards guards;
  Memories memories{graph};
  Samples samples{graph, guards};
  Judge judge;
  StackFrame frame;

  std::vector<Term> arguments;  // Leaves.
  Term closure;
  std::vector<Term> entry_memory;  // By region.
  std::vector<Access> accesses;    // Those before the pass that are not at a known place in a known object.
  bool is_bounded = false;         // Some runs were left out, since they go round a loop too often.
};

}  // namespace assay::validation
