// The two ends of a run, which the interpreter and the guests share: what it starts from, and what it is observed to
// do.
#pragma once

#include "backend/ir/module.h"
#include "backend/ops/machine.h"

namespace assay {

// Globals and the objects behind pointer arguments have the same addresses in the interpreter and in every guest, so
// pointers to them compare as numbers.
constexpr uint64_t data_address = 0x20000000;

// A Run's literals, laid out for one word size and byte order.
struct Invocation {
  struct Object {
    uint32_t offset;  // From data_address.
    uint32_t size;
    Type type;
    const Symbol* global;  // Null for an object made for an argument.
  };

  const Symbol* function = nullptr;
  std::vector<uint64_t> arguments;  // Every leaf of every argument, zero-extended.
  std::vector<uint8_t> memory;      // From data_address on.
  std::vector<Object> objects;      // In order of offset. The module's globals come first, and never move.
};

// Overwrites `invocation`, keeping its storage. Raises InputError if the memory would be too large.
void lay_out_run(const Module& module, const Run& run, const Machine& machine, Invocation& invocation);

struct ExternalCall {
  const Symbol* callee = nullptr;
  std::vector<uint64_t> arguments;  // Leaves.
  std::vector<uint64_t> results;    // Leaves: a function of the callee's name and the call's place in the run.
};

enum class Ending : uint8_t {
  Returned,
  Panicked,
  Invalid,    // The interpreter saw a broken precondition, an undefined read or an unspecified value observed.
  OutOfFuel,  // The interpreter gave up.
  Faulted,    // Compiled code took a signal, broke the calling convention or killed its guest.
  Hung,
};

struct Outcome {
  Ending ending = Ending::Returned;
  PanicKind panic = PanicKind::Nil;
  std::string detail;             // For the last four endings: what happened, and where.
  std::vector<uint64_t> results;  // Leaves, zero-extended.
  std::vector<uint8_t> memory;
  std::vector<ExternalCall> calls;

  bool finished() const { return ending == Ending::Returned || ending == Ending::Panicked; }
};

// How `actual` differs from the interpreter's finished `expected`: "expected false, got true". Empty if it does not.
std::string difference(const Invocation& invocation, const Machine& machine, const Outcome& expected,
                       const Outcome& actual);
// Likewise, against what a `run` line expects.
std::string difference(const Invocation& invocation, const Machine& machine, const Run& expected,
                       const Outcome& actual);
// "42", "1, true" or "panic(divide)".
std::string describe(const Invocation& invocation, const Machine& machine, const Outcome& outcome);

}  // namespace assay
