// The built-in types, and the layout and interning of the others.
#include "backend/ir/type.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "backend/ir/alignment.h"
#include "backend/ir/arena.h"
#include "backend/ir/crash_guard.h"
#include "backend/source/name_map.h"
#include "backend/source/source.h"

namespace assay {
namespace types {
namespace {

constexpr ByWordSize word{4, 8};

constexpr TypeInfo unsized(TypeKind kind, std::string_view name, uint32_t leaves) {
  return {.kind = kind, .name = name, .alignment = {1, 1}, .leaf_count = leaves};
}

constexpr TypeInfo number(TypeKind kind, std::string_view name, int64_t size) {
  return {.kind = kind, .name = name, .size = {size, size}, .alignment = {std::min<int64_t>(size, 4), size}};
}

constexpr TypeInfo word_sized(TypeKind kind, std::string_view name, Type element = nullptr) {
  return {.kind = kind,
          .name = name,
          .size = word,
          .alignment = word,
          .element = element,
          .has_pointers = element != nullptr};
}

constexpr TypeInfo pair(TypeKind kind, std::string_view name, std::span<const Field> fields) {
  const ByWordSize half = fields[1].offset;
  return {.kind = kind,
          .name = name,
          .size = {2 * half.narrow, 2 * half.wide},
          .alignment = {4, half.wide},
          .fields = fields,
          .leaf_count = 2,
          .has_pointers = kind != TypeKind::Complex};
}

constexpr Field complex64_fields[] = {{"real", float32, {}}, {"imag", float32, {4, 4}}};
constexpr Field complex128_fields[] = {{"real", float64, {}}, {"imag", float64, {8, 8}}};
constexpr Field string_fields[] = {{"ptr", byte_pointer, {}}, {"len", int_, word}};
constexpr Field interface_fields[] = {{"itab", uintptr, {}}, {"data", byte_pointer, word}};

}  // namespace

using enum TypeKind;
constinit const TypeInfo builtin[builtin_count] = {
    unsized(Void, "void", 0),
    unsized(Mem, "mem", 1),
    unsized(Flags, "flags", 1),
    number(Bool, "bool", 1),
    number(Signed, "int8", 1),
    number(Signed, "int16", 2),
    number(Signed, "int32", 4),
    number(Signed, "int64", 8),
    number(Unsigned, "uint8", 1),
    number(Unsigned, "uint16", 2),
    number(Unsigned, "uint32", 4),
    number(Unsigned, "uint64", 8),
    word_sized(Signed, "int"),
    word_sized(Unsigned, "uint"),
    word_sized(Unsigned, "uintptr"),
    number(Float, "float32", 4),
    number(Float, "float64", 8),
    pair(Complex, "complex64", complex64_fields),
    pair(Complex, "complex128", complex128_fields),
    pair(String, "string", string_fields),
    pair(Interface, "interface{}", interface_fields),
    word_sized(Pointer, "unsafe.Pointer", void_),
    word_sized(Pointer, "*uint8", uint8),
};

Type find(std::string_view name) {
  static const NameMap<Type> by_name = [] {
    NameMap<Type> names{{"byte", uint8}, {"rune", int32}, {"any", interface}};
    for (const TypeInfo& type : builtin) names[type.name] = &type;
    return names;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

Type integer(int64_t size, bool is_signed) {
  return (is_signed ? int8 : uint8) + std::countr_zero(static_cast<uint64_t>(size));
}

}  // namespace types

namespace {

void check_size(int64_t size) {
  if (size > TypeTable::max_size) throw InputError("the type is larger than the limit of 1 GiB");
}

// Go's layout, with its byte of padding after a last field of size zero, whose address must stay inside the struct.
void lay_out(TypeInfo& type, std::span<Field> fields) {
  for (const auto member : {&ByWordSize::narrow, &ByWordSize::wide}) {
    int64_t size = 0;
    int64_t alignment = 1;
    for (Field& field : fields) {
      alignment = std::max(alignment, field.type->alignment.*member);
      field.offset.*member = align_up(size, field.type->alignment.*member);
      size = field.offset.*member + field.type->size.*member;
    }
    if (type.is(TypeKind::Struct) && size != 0 && fields.back().type->size.*member == 0) ++size;
    type.size.*member = align_up(size, alignment);
    type.alignment.*member = alignment;
  }
  type.fields = fields;
  type.leaf_count = 0;
  type.fits_ssa = type.is_tuple() || fields.size() <= TypeTable::max_ssa_fields;
  for (const Field& field : fields) {
    type.leaf_count = std::min<uint64_t>(uint64_t{type.leaf_count} + field.type->leaf_count, TypeTable::max_size);
    type.fits_ssa &= field.type->fits_ssa || type.is_tuple();
    type.has_pointers |= field.type->has_pointers;
  }
  if (type.is_tuple()) return;
  type.fits_ssa &= type.leaf_count <= TypeTable::max_ssa_leaves;
  check_size(type.size.wide);
}

// A type's kind, then whatever tells it from others of that kind.
class TypeKey {
 public:
  explicit TypeKey(TypeKind kind) { add(static_cast<uint64_t>(kind)); }

  TypeKey& add(uint64_t word) {
    words_.push_back(word);
    hash_ = (hash_ ^ hash_ >> 32 ^ word) * 0x9e3779b97f4a7c15;
    return *this;
  }
  TypeKey& add(Type type) { return add(reinterpret_cast<uintptr_t>(type)); }
  TypeKey& add(std::span<const Type> list) {
    for (const Type type : list) add(type);
    return add(list.size());
  }

  TypeKind kind() const { return static_cast<TypeKind>(words_[0]); }
  absl::Span<const uint64_t> words() const { return words_; }
  size_t short_hash(unsigned bits) const { return hash_ >> (64 - bits); }

 private:
  absl::InlinedVector<uint64_t, 32> words_;
  uint64_t hash_ = 0;
};

}  // namespace

struct TypeTable::Storage {
  static constexpr unsigned recent_bits = 9;

  struct Entry {
    absl::Span<const uint64_t> key;
    TypeInfo type;
  };

  template <class Fill>
  Type intern(const TypeKey& key, const Fill& fill) {
    std::atomic<const Entry*>& slot = recent[key.short_hash(recent_bits)];
    if (const Entry* entry = slot.load(std::memory_order_acquire); entry != nullptr && entry->key == key.words())
      return &entry->type;
    const Uninterrupted in_lock;
    const std::scoped_lock lock(mutex);
    auto found = interned.find(key.words());
    if (found == interned.end()) {
      const std::span<uint64_t> words = arena.array<uint64_t>(key.words().size());
      std::ranges::copy(key.words(), words.begin());
      auto* entry = arena.make<Entry>(Entry{{words.data(), words.size()}, {.kind = key.kind()}});
      fill(entry->type);
      found = interned.emplace(entry->key, entry).first;
    }
    slot.store(found->second, std::memory_order_release);
    return &found->second->type;
  }

  std::string_view copy(std::string_view text) {
    const std::span<char> bytes = arena.array<char>(text.size());
    std::ranges::copy(text, bytes.begin());
    return {bytes.data(), bytes.size()};
  }

  std::span<Field> copy(std::span<const Field> fields) {
    const std::span<Field> copies = arena.array<Field>(fields.size());
    for (size_t i = 0; i < fields.size(); ++i) copies[i] = {copy(fields[i].name), fields[i].type, {}};
    return copies;
  }

  std::span<Field> unnamed(std::span<const Type> members) {
    const std::span<Field> fields = arena.array<Field>(members.size());
    for (size_t i = 0; i < members.size(); ++i) fields[i].type = members[i];
    return fields;
  }

  std::mutex mutex;
  Arena arena;
  absl::flat_hash_map<absl::Span<const uint64_t>, const Entry*> interned;
  std::array<std::atomic<const Entry*>, size_t{1} << recent_bits> recent{};  // Spares threads the lock.
};

TypeTable::TypeTable() : storage_(std::make_unique<Storage>()) {}
TypeTable::~TypeTable() = default;

void TypeTable::clear() {
  storage_->interned.clear();
  for (auto& slot : storage_->recent) slot.store(nullptr, std::memory_order_relaxed);
  storage_->arena.reset();
}

Type TypeTable::pointer_to(Type element) {
  if (element == types::uint8) return types::byte_pointer;
  if (element == types::void_) return types::unsafe_pointer;
  return storage_->intern(TypeKey(TypeKind::Pointer).add(element),
                          [&](TypeInfo& type) { type = types::word_sized(TypeKind::Pointer, "", element); });
}

Type TypeTable::slice_of(Type element) {
  const Field fields[] = {{"ptr", pointer_to(element), {}}, {"len", types::int_, {}}, {"cap", types::int_, {}}};
  return storage_->intern(TypeKey(TypeKind::Slice).add(element), [&](TypeInfo& type) {
    type.element = element;
    lay_out(type, storage_->copy(fields));
  });
}

Type TypeTable::array_of(Type element, int64_t length) {
  check_size(length);
  check_size(length * element->size.wide);
  return storage_->intern(TypeKey(TypeKind::Array).add(element).add(length), [&](TypeInfo& type) {
    type.element = element;
    type.length = length;
    type.size = {length * element->size.narrow, length * element->size.wide};
    type.alignment = element->alignment;
    type.leaf_count = std::min(length * element->leaf_count, max_size);
    type.fits_ssa = length == 0 || (length == 1 && element->fits_ssa);
    type.has_pointers = length != 0 && element->has_pointers;
    if (length == 1) type.fields = storage_->copy(std::array{Field{"0", element, {}}});
  });
}

Type TypeTable::tuple_of(std::span<const Type> members) {
  return storage_->intern(TypeKey(TypeKind::Tuple).add(members),
                          [&](TypeInfo& type) { lay_out(type, storage_->unnamed(members)); });
}

Type TypeTable::struct_of(std::span<const Field> fields) {
  TypeKey key(TypeKind::Struct);
  for (const Field& field : fields) {
    key.add(field.type).add(field.name.size());
    for (const char c : field.name) key.add(c);
  }
  return storage_->intern(key, [&](TypeInfo& type) { lay_out(type, storage_->copy(fields)); });
}

Type TypeTable::func_of(std::span<const Type> parameters, std::span<const Type> results) {
  return storage_->intern(TypeKey(TypeKind::Func).add(parameters).add(results), [&](TypeInfo& type) {
    type = types::word_sized(TypeKind::Func, "", types::void_);
    type.fields = storage_->unnamed(parameters);
    type.results = storage_->unnamed(results);
  });
}

Type TypeTable::declare_struct(std::string_view name) {
  const std::scoped_lock lock(storage_->mutex);
  return storage_->arena.make<TypeInfo>(
      TypeInfo{.kind = TypeKind::Struct, .name = storage_->copy(name), .alignment = {1, 1}, .leaf_count = 0});
}

void TypeTable::define_struct(Type declared, std::span<const Field> fields) {
  const std::scoped_lock lock(storage_->mutex);
  lay_out(*const_cast<TypeInfo*>(declared), storage_->copy(fields));
}

namespace {

std::string list_to_string(std::span<const Field> fields, std::string_view separator) {
  std::string text;
  for (const Field& field : fields) {
    if (!text.empty()) text += separator;
    if (!field.name.empty()) (text += field.name) += ' ';
    text += to_string(field.type);
  }
  return text;
}

}  // namespace

std::string definition_to_string(Type type) {
  return type->fields.empty() ? "struct {}" : fmt::format("struct {{ {} }}", list_to_string(type->fields, "; "));
}

std::string to_string(Type type) {
  if (!type->name.empty()) return std::string(type->name);
  switch (type->kind) {
    case TypeKind::Pointer: return "*" + to_string(type->element);
    case TypeKind::Slice: return "[]" + to_string(type->element);
    case TypeKind::Array: return fmt::format("[{}]{}", type->length, to_string(type->element));
    case TypeKind::Struct: return definition_to_string(type);
    case TypeKind::Func:
      return fmt::format("func({}) ({})", list_to_string(type->fields, ", "), list_to_string(type->results, ", "));
    default: return list_to_string(type->fields, ",");
  }
}

}  // namespace assay
