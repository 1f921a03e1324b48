// Op tables: each op's name, signature, properties and the text of its meaning. docs/ops.md has the notation.
#pragma once

#include <memory>
#include <optional>

#include "backend/ops/op.h"
#include "backend/ops/registers.h"
#include "backend/source/source.h"

namespace assay {

// What an argument, a result or an integer aux is, to the op's meaning.
enum class Operand : uint8_t {
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Word,
  UWord,    // As wide as the target's registers.
  Integer,  // Of any width; the meaning sees it zero-extended to a uint64.
  Float32,
  Float64,
  Ptr,  // A uword to the meaning.
  Mem,
  Flags,  // The table's own `type flags struct`, its fields packed from bit 0 up into 64 bits.
  PanicKind,
  // The rest have no one width, so only an op with a Structure can look inside them.
  Any,
  Complex,
  String,
  Slice,
  Interface,
  Struct,
  Array,
  Tuple,
};

// Bits in the term that stands for an operand: 1 for Bool, 0 for Mem and for the kinds with no one width.
unsigned operand_bits(Operand operand, unsigned word_size);
std::string_view operand_name(Operand operand);

enum class AuxKind : uint8_t { None, Symbol, Type, String };

// The meaning of an op that depends on a value's type or on the state of the run, and so is not written in the
// table. A value of any type is the list of its scalar leaves (for_each_leaf).
enum class Structure : uint8_t {
  None,    // The table has the meaning.
  Copy,    // The leaves of argument 0.
  Make,    // The leaves of all arguments, in order.
  Part,    // Field `structure_index` of argument 0, or field aux_int if that index is negative.
  Zero,    // Every leaf is zero.
  Choose,  // Argument 2 ? argument 0 : argument 1.
  Load,    // A value of the op's type, leaf by leaf.
  Store,   // A value of the aux type, leaf by leaf; padding is not written.
  String,  // The address and length of the aux symbol's bytes.
  Phi,
  Argument,
  EntryMemory,
  StackPointer,
  NilCheck,  // panic(nil) if argument 0 is nil; otherwise argument 0.
  Call,      // The first `structure_index` arguments (none, if negative) are the code pointer and the context.
  ResultAddress,
  Panic,
  WriteBarrier,
  Control,  // A block that is not a two-way branch.
};

struct Parameter {
  std::string name;
  Operand operand;
};

// Go text, lowered on demand by Meanings.
struct MeaningText {
  SourceText body;          // An expression list, or a block with its braces.
  SourceText precondition;  // `requires(...)`; empty if there is none.
  SourceText specified;     // `specified(...)`: where it is false, the result is unspecified.
};

// `emit(form 0x8b 3)`: which of the encoder's forms writes the op, and the numbers to give it.
struct Encoding {
  std::string form;
  std::vector<int64_t> operands;
};

struct OpInfo {
  static constexpr int many_successors = -1;

  // Passes read these for every value, so they are together, and first.
  Structure structure = Structure::None;
  int structure_index = -1;
  AuxKind aux = AuxKind::None;
  bool is_block = false;
  int successors = 2;
  bool variadic = false;          // The last parameter stands for any number of arguments.
  bool commutative = false;       // In its first two arguments.
  bool has_effect = false;        // Runs even if nothing uses it, exactly where it stands.
  bool has_precondition = false;  // May not be run on a path that did not run it.
  bool pseudo = false;            // A generic op that outlives lowering.
  bool rematerialize = false;     // Cheaper to compute again than to spill; it reads no register but SP or SB.
  bool clobbers_flags = false;
  bool faults_on_nil = false;  // Touches memory at argument 0 plus aux_int before it does anything else.

  RegisterConstraints registers;

  std::string name;
  SourcePosition position;
  std::vector<Parameter> parameters;
  std::vector<Operand> results;  // None for a void op or a block; two make a tuple.
  std::optional<Parameter> aux_int;
  std::string aux_name;
  MeaningText meaning;
  Encoding encoding;

  bool is_call() const { return structure == Structure::Call; }
};

class OpTable {
 public:
  // The ops of `base`, if there is one, with their numbers unchanged, and then those of `files`.
  OpTable(const OpTable* base, std::span<const SourceFile> files);
  ~OpTable();

  const OpInfo& operator[](Op op) const { return *ops_[static_cast<size_t>(op)]; }
  size_t size() const { return ops_.size(); }

  // Every op and block kind of that name: a machine op may share a generic op's name, with other arguments.
  std::span<const Op> find(std::string_view name) const;

  std::span<const RegisterInfo> registers() const { return registers_; }
  Register find_register(std::string_view name) const;  // Or no_register.
  // Register and class names, separated by spaces; a leading `-` takes one away. Raises InputError on others.
  RegisterMask register_mask(std::string_view names, const SourcePosition& position = {}) const;

  // The `func`, `type` and `const` entries, for meanings and rules to use.
  std::span<const SourceText> declarations() const { return declarations_; }

 private:
  friend class OpTableReader;
  struct Index;

  std::vector<const OpInfo*> ops_;
  std::deque<OpInfo> own_ops_;
  std::vector<RegisterInfo> registers_;
  std::vector<SourceText> declarations_;
  std::unique_ptr<Index> index_;
};

const OpTable& generic_ops();

}  // namespace assay
