// Sorts: the finitely many classes that all types fall into. Types of one sort differ only in their parts.
#pragma once

#include "backend/ir/type.h"
#include "backend/ops/op_table.h"

namespace assay::proving {

// In order of preference for a counterexample.
enum class Sort : uint8_t {
  Int64,
  UInt64,
  Int32,
  UInt32,
  Int16,
  UInt16,
  Int8,
  UInt8,
  Bool,
  Float64,
  Float32,
  Pointer,
  UnsafePointer,
  Func,
  Complex128,
  Complex64,
  String,
  Slice,
  Interface,
  Struct,
  Array,
  Tuple,
  Mem,
  Flags,
  Void,
  Nil,  // No type at all, such as the element of an int.
};
constexpr unsigned sort_count = static_cast<unsigned>(Sort::Nil) + 1;

using SortSet = uint32_t;
constexpr SortSet only(Sort sort) { return SortSet{1} << static_cast<unsigned>(sort); }
constexpr SortSet from_to(Sort first, Sort last) { return 2 * only(last) - only(first); }
constexpr Sort first_of(SortSet set) { return static_cast<Sort>(std::countr_zero(set)); }

namespace sorts {
constexpr SortSet floats = only(Sort::Float64) | only(Sort::Float32);
constexpr SortSet pointers = from_to(Sort::Pointer, Sort::Func);
constexpr SortSet integral = from_to(Sort::Int64, Sort::Bool) | pointers;  // What an integer register holds.
constexpr SortSet scalars = integral | floats;
constexpr SortSet declared = only(Sort::Struct) | only(Sort::Array);  // Their layout depends on their parts.
constexpr SortSet data = from_to(Sort::Int64, Sort::Array);           // What memory can hold.
constexpr SortSet values = from_to(Sort::Int64, Sort::Void);
}  // namespace sorts

Sort sort_of(Type type, unsigned word_size);

// Facts about the sorts at one word size, read off one real type of each.
class SortTable {
 public:
  static const SortTable& of(unsigned word_size);

  Type example(Sort sort) const { return examples_[static_cast<size_t>(sort)]; }
  // Those whose values may stand for a value of one of these: signedness is free, and a pointer is a word.
  SortSet compatible(SortSet set) const;
  SortSet accepted(Operand operand, bool machine_op) const {
    return accepted_[static_cast<size_t>(operand)][machine_op];
  }
  template <class Predicate>
  SortSet where(Predicate predicate) const {
    SortSet set = 0;
    for (unsigned i = 0; i + 1 < sort_count; ++i) set |= predicate(examples_[i]) ? SortSet{1} << i : 0;
    return set;
  }

 private:
  explicit SortTable(unsigned word_size);

  TypeTable types_;
  std::array<Type, sort_count> examples_{};
  std::array<SortSet, sort_count> compatible_{};
  std::array<std::array<SortSet, 2>, static_cast<size_t>(Operand::Tuple) + 1> accepted_{};
};

}  // namespace assay::proving
