// The two ends of a run, which the interpreter and the guests share: what it starts from, and what it is observed to
// do.
#pragma once

#include "backend/ir/module.h"
#include "backend/ops/machine.h"

namespace assay {

// Globals and the objects behind pointer arguments have the same addresses in the interpreter and in every guest, so
// pointers to them compare as numbers.
constexpr uint64_t data_address = 0x20000000;
constexpr uint32_t max_data_bytes = 16 << 20;

// Where the globals of a module, and the runtime's, are.
class GlobalLayout {
 public:
  struct Place {
    uint32_t address = 0;
    uint32_t object = 0;  // In Invocation::objects.
  };

  // Keeps its storage. Raises InputError if the globals are too large.
  void compute(const Module& module, unsigned word_size);
  Place operator[](const Symbol* global) const { return places_[global->in_runtime][global->index]; }

 private:
  std::array<std::vector<Place>, 2> places_;
};

// What a byte of a run's memory belongs to. The last three mark the first byte of a leaf, whose others are Plain.
enum class ByteRole : uint8_t { Plain, Gap, Padding, Pointer, Float32, Float64 };

// A Run's literals, laid out for one word size and byte order.
struct Invocation {
  struct Object {
    uint32_t offset;  // From data_address.
    uint32_t size;
    Type type;             // The memory of a slice or string holds as many of these as fit.
    const Symbol* global;  // Null for an object made for a literal.
    bool read_only = false;
  };

  const Symbol* function = nullptr;
  std::vector<uint64_t> arguments;  // Every leaf of every argument, zero-extended.
  std::vector<uint8_t> memory;      // From data_address on; a multiple of 16 bytes. No two objects touch.
  std::vector<ByteRole> roles;      // One for each byte of `memory`.
  std::vector<Object> objects;      // In order of offset. The globals come first, and never move.
  GlobalLayout globals;
  uint32_t global_objects = 0;  // The globals, and the objects that their initial values point to.

  const Object* object_at(uint64_t address) const;  // The one that holds the address or ends at it; or null.
};

// Overwrites `invocation`, keeping its storage. Raises InputError if the memory would be too large.
// `sibling`, another invocation of the same module and machine, saves laying out the globals again.
void lay_out_run(const Module& module, const Run& run, const Machine& machine, Invocation& invocation,
                 const Invocation* sibling = nullptr);
// What a literal of kind Address stands for.
uint64_t address_of(const Literal& literal, const GlobalLayout& globals, unsigned word_size);

struct ExternalCall {
  const Symbol* callee = nullptr;
  std::vector<uint64_t> arguments;  // Leaves.
  std::vector<uint64_t> results;    // Leaves: see external_results.
};

constexpr size_t max_external_calls = 10'000;  // In one run.
constexpr size_t external_result_period = 16;
// Appends the leaves that an external function returns: valid values of their types, with nil for every pointer.
// They depend on its name and on the call's place among the run's external calls, modulo the period.
void external_results(const Symbol* callee, size_t place, unsigned word_size, std::vector<uint64_t>& leaves);
// How many of a run's external calls, from the first on, have the memory that they could see recorded.
inline size_t recorded_call_limit(const Invocation& invocation) {
  return std::max<size_t>(1, (size_t{1} << 20) / std::max<size_t>(1, invocation.memory.size()));
}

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
  std::vector<uint8_t> memory_at_calls;  // One copy after another, up to recorded_call_limit.
  uint64_t fuel_used = 0;                // By the interpreter.
  // Whether an input at Stage::Source wrote to pointer slots outside the stack: as pointers, which need a write
  // barrier, or as something else, which no barrier can see.
  bool wrote_pointers = false, hid_pointer_writes = false;
  // A panic came before a value of its own block, or a caller's, whose precondition may be false. A pass may see that
  // the value needs nothing from after the panic, as in x / (y - y), so whether the run is valid is not known.
  bool left_precondition_untried = false;
  bool left_access_untried = false;  // Likewise an access, whose address only depends on the nil check that failed.
  bool broke_precondition = false;   // It is Invalid, or Faulted, in a value that takes no memory.

  void clear();  // Keeps its storage.
  // Whether `actual` shows no more than that this run was invalid.
  bool excuses(const Outcome& actual) const {
    return (left_precondition_untried && actual.broke_precondition) ||
           (left_access_untried && (actual.ending == Ending::Invalid || actual.ending == Ending::Faulted));
  }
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
