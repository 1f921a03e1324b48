// Types. A type is the same on every target; its layout, which is Go's, is kept for both word sizes.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace assay {

struct TypeInfo;
using Type = const TypeInfo*;  // Interned: equal types are equal pointers.

enum class TypeKind : uint8_t {
  Void,
  Mem,
  Flags,
  Bool,
  Signed,
  Unsigned,
  Float,
  Pointer,  // unsafe.Pointer has the element void.
  Func,     // A signature; as a value, a pointer.
  Complex,
  String,
  Slice,
  Interface,
  Struct,
  Array,
  Tuple,
};

// A number of bytes on 32-bit and on 64-bit targets.
struct ByWordSize {
  int64_t narrow = 0;
  int64_t wide = 0;
  constexpr int64_t operator()(unsigned word_size) const { return word_size == 4 ? narrow : wide; }
};

struct Field {
  std::string_view name;
  Type type;
  ByWordSize offset;
};

struct TypeInfo {
  TypeKind kind;
  std::string_view name;  // Of a built-in type or a declared struct; otherwise empty.
  ByWordSize size;        // t->size(word_size)
  ByWordSize alignment;
  Type element = nullptr;  // Of a pointer, slice or array.
  int64_t length = 0;      // Of an array.
  // The parts of a complex, string, slice, interface, struct, tuple or one-element array; a func's parameters.
  std::span<const Field> fields;
  std::span<const Field> results;  // Of a func.
  uint32_t leaf_count = 1;         // Meaningful if fits_ssa.
  bool fits_ssa = true;            // Whether a value may have this type. Others live in memory.
  bool has_pointers = false;

  bool is(TypeKind k) const { return kind == k; }
  bool is_memory() const { return kind == TypeKind::Mem; }
  bool is_flags() const { return kind == TypeKind::Flags; }
  bool is_bool() const { return kind == TypeKind::Bool; }
  bool is_signed() const { return kind == TypeKind::Signed; }
  bool is_integer() const { return kind == TypeKind::Signed || kind == TypeKind::Unsigned; }
  bool is_float() const { return kind == TypeKind::Float; }
  bool is_pointer() const { return kind == TypeKind::Pointer || kind == TypeKind::Func; }
  bool is_tuple() const { return kind == TypeKind::Tuple; }
  bool is_scalar() const { return kind >= TypeKind::Bool && kind <= TypeKind::Func; }
  bool is_aggregate() const { return kind >= TypeKind::Complex; }
  bool is_word_sized() const { return is_scalar() && size.narrow != size.wide; }
  // Memory, or a tuple that ends in memory.
  bool gives_memory() const {
    return is_memory() || (is_tuple() && !fields.empty() && fields.back().type->is_memory());
  }
};

namespace types {
inline constexpr size_t builtin_count = 23;
extern const TypeInfo builtin[builtin_count];
inline constexpr Type void_ = builtin + 0, mem = builtin + 1, flags = builtin + 2, bool_ = builtin + 3;
inline constexpr Type int8 = builtin + 4, int16 = builtin + 5, int32 = builtin + 6, int64 = builtin + 7;
inline constexpr Type uint8 = builtin + 8, uint16 = builtin + 9, uint32 = builtin + 10, uint64 = builtin + 11;
inline constexpr Type int_ = builtin + 12, uint = builtin + 13, uintptr = builtin + 14;
inline constexpr Type float32 = builtin + 15, float64 = builtin + 16, complex64 = builtin + 17,
                      complex128 = builtin + 18;
inline constexpr Type string = builtin + 19, interface = builtin + 20, unsafe_pointer = builtin + 21;
inline constexpr Type byte_pointer = builtin + 22;

Type find(std::string_view name);  // A built-in type by its Go name, or null.
Type integer(int64_t size, bool is_signed);
}  // namespace types

// Makes and owns derived types. Safe to share between threads.
class TypeTable {
 public:
  static constexpr size_t max_ssa_fields = 4;
  static constexpr uint32_t max_ssa_leaves = 256;
  static constexpr int64_t max_size = int64_t{1} << 30;  // A larger type raises InputError.

  TypeTable();
  ~TypeTable();
  void clear();  // Forgets every type that it made.

  Type pointer_to(Type element);
  Type slice_of(Type element);
  Type array_of(Type element, int64_t length);
  Type tuple_of(std::span<const Type> members);
  Type tuple_of(Type first, Type second) { return tuple_of(std::array{first, second}); }
  // Names are copied, and offsets computed. A func type does not keep its parameters' names.
  Type struct_of(std::span<const Field> fields);
  Type func_of(std::span<const Type> parameters, std::span<const Type> results);
  // A named struct is made in two steps, so that its fields can point to it.
  Type declare_struct(std::string_view name);
  void define_struct(Type declared, std::span<const Field> fields);

 private:
  struct Storage;
  std::unique_ptr<Storage> storage_;
};

std::string definition_to_string(Type type);  // Of a struct, named or not.
std::string to_string(Type type);             // Go's spelling; a tuple is its members, separated by commas.

// Calls visit(leaf_type, offset) for each scalar, memory or flags inside the type, in order.
template <class Visit>
void for_each_leaf(Type type, unsigned word_size, Visit&& visit, int64_t offset = 0) {
  if (type->is(TypeKind::Array)) {
    const int64_t step = type->element->size(word_size);
    for (int64_t i = 0; step != 0 && i < type->length; ++i) {
      for_each_leaf(type->element, word_size, visit, offset + i * step);
    }
  } else if (type->is_aggregate()) {
    for (const Field& field : type->fields) {
      if (field.type->leaf_count != 0) for_each_leaf(field.type, word_size, visit, offset + field.offset(word_size));
    }
  } else if (type != types::void_) {
    visit(type, offset);
  }
}

}  // namespace assay
