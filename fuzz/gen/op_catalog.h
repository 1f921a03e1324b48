// The generic op table as the generator needs it: ops by signature, each with the guards that make it safe to run.
#pragma once

#include <array>
#include <vector>

#include "backend/ir/type.h"
#include "backend/ops/op_table.h"

namespace assay {

// Values of one scalar sort may stand for each other as operands.
enum class Sort : uint8_t { Int8, Int16, Int32, Int64, Word, Bool, Float32, Float64, Pointer, Aggregate };
inline constexpr size_t integer_sorts = 5, number_sorts = 8, sort_count = 10;
inline Sort sort_of(Type type);
inline bool is_number(Type type) { return sort_of(type) < Sort::Pointer; }  // Or a bool.
inline bool is_reference(Type type) { return type->is(TypeKind::Pointer) || type->is(TypeKind::Slice); }
inline bool has_fixed_size(Type type) { return type->size.narrow == type->size.wide; }  // On every target.

// Ops that optimisers combine with each other.
enum class Family : uint8_t { Additive, Multiplicative, Bitwise, Shift, Compare, Convert, Other };
inline constexpr size_t family_count = 7;

// What an argument must be for an op's result to be defined, read from its `requires`, `specified` and meaning.
struct Guard {
  enum class Kind : uint8_t {
    NonZero,
    NonNegative,
    AtMostOne,
    AtLeastNext,  // Unsigned, no less than the next argument.
    ShiftBound,   // If the aux is set: less than the width of argument 0.
    NotMinusOne,  // If the aux is set.
    FitsResult,   // A float in the range of the result's type.
    ExactBits,    // A float that is not a NaN made by arithmetic.
  };

  Kind kind;
  uint8_t argument;
};

// An op from numbers and bools to one or two of them, or an atomic op, which also takes an address and memory.
struct ScalarOp {
  static constexpr size_t max_arguments = 4;

  Op op;
  Family family;
  bool has_flag = false;         // A bool aux, which promises more.
  std::vector<Type> parameters;  // Null for an integer of any width.
  std::vector<Type> results;
  std::vector<Guard> guards;
  Type cell = nullptr;  // What an atomic op's address points to; unsafe.Pointer stands for any pointer.
};

// The ops that idioms and guards are made of, without their sizes.
enum class Stem : uint8_t {
  Add,
  Sub,
  Mul,
  And,
  Or,
  Xor,
  Neg,
  Com,
  Eq,
  Neq,
  Less,
  Leq,
  LessU,
  LeqU,
  Div,
  DivU,
  Mod,
  ModU
};
enum class Shift : uint8_t { Left, Right, RightUnsigned };

class OpCatalog {
 public:
  // An op whose precondition has a form that no Guard stands for is left out, which the tests report.
  explicit OpCatalog(const OpTable& ops);

  // Those whose first parameter is of that sort.
  std::span<const ScalarOp* const> taking(Sort sort, Family family) const {
    return by_sort_[static_cast<size_t>(sort)][static_cast<size_t>(family)];
  }
  std::span<const ScalarOp* const> atomics() const { return atomics_; }
  const ScalarOp* find(Op op) const { return by_op_[static_cast<size_t>(op)]; }  // Null if it is not a scalar op.

  Op sized(Stem stem, Type type) const { return stems_[static_cast<size_t>(stem)][index(type)]; }
  Op shift(Shift shift, Type type, Type count) const {
    return shifts_[static_cast<size_t>(shift)][index(type)][index(count)];
  }
  // Between integers, extending as `from` says. Copy if they are of one sort.
  Op resize(Type from, Type to) const { return resizes_[from->is_signed() ? 1 : 0][index(from)][index(to)]; }

 private:
  template <class T>
  using BySort = std::array<T, number_sorts>;

  static size_t index(Type type) { return static_cast<size_t>(sort_of(type)); }
  void find_sized_ops(const OpTable& ops);

  std::vector<ScalarOp> ops_;
  std::vector<const ScalarOp*> by_op_;
  std::vector<const ScalarOp*> atomics_;
  BySort<std::array<std::vector<const ScalarOp*>, family_count>> by_sort_;
  std::array<BySort<Op>, static_cast<size_t>(Stem::ModU) + 1> stems_{};
  std::array<BySort<BySort<Op>>, 3> shifts_{};
  std::array<BySort<BySort<Op>>, 2> resizes_{};
};

const OpCatalog& op_catalog();  // Of generic_ops().

inline Sort sort_of(Type type) {
  switch (type->kind) {
    case TypeKind::Bool: return Sort::Bool;
    case TypeKind::Signed:
    case TypeKind::Unsigned:
      if (!has_fixed_size(type)) return Sort::Word;
      return type->size.wide == 8 ? Sort::Int64 : static_cast<Sort>(type->size.wide / 2);
    case TypeKind::Float: return type->size.wide == 4 ? Sort::Float32 : Sort::Float64;
    case TypeKind::Pointer: return Sort::Pointer;
    default: return Sort::Aggregate;
  }
}

}  // namespace assay
