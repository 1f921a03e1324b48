// The table of queries: one line for each question that host.go declares.
#include "backend/lang/queries.h"

#include "backend/lang/value_facts.h"

namespace assay {
namespace {

using Context = const QueryContext&;
using Node = const Value*;
using Name = const Symbol*;

template <class T>
T from_bits(uint64_t bits) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
uint64_t to_bits(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<uint64_t>(value);
  } else {
    return static_cast<uint64_t>(value);
  }
}

// Turns a typed answer into a QueryFunction, which gives 0 if any handle is nil.
template <class Answer, class Result, class... Parameters>
constexpr QueryFunction adapt(Result (Answer::*)(Context, Parameters...) const) {
  return [](Context context, const uint64_t* operands) {
    return [&]<size_t... i>(std::index_sequence<i...>) -> uint64_t {
      if (((std::is_pointer_v<Parameters> && operands[i] == 0) || ...)) return 0;
      return to_bits(Answer()(context, from_bits<Parameters>(operands[i])...));
    }(std::index_sequence_for<Parameters...>());
  };
}

template <class Answer>
constexpr QueryFunction answer(Answer) {
  return adapt<Answer>(&Answer::operator());
}

template <TypeKind kind>
uint64_t has_kind(Context, const uint64_t* operands) {
  return operands[0] != 0 && from_bits<Type>(operands[0])->is(kind);
}

template <const Type& type>
uint64_t builtin(Context, const uint64_t*) {
  return to_bits(type);
}

template <const Type& element>
uint64_t pointer_to(Context context, const uint64_t*) {
  return context.types == nullptr ? 0 : to_bits(context.types->pointer_to(element));
}

bool has_field(Type type, uint64_t index) { return type->is_aggregate() && index < type->fields.size(); }

struct Query {
  std::string_view name;
  QueryFunction function;
};

const Query queries[] = {
    {"Value.Op", answer([](Context, Node v) { return v->op; })},
    {"Value.Type", answer([](Context, Node v) { return v->type; })},
    {"Value.AuxInt", answer([](Context, Node v) { return v->aux_int; })},
    {"Value.Aux", answer([](Context, Node v) { return v->aux; })},
    {"Value.Uses", answer([](Context, Node v) { return v->uses; })},
    {"Value.Block", answer([](Context, Node v) { return v->block; })},
    {"Value.Args", answer([](Context, Node v, uint64_t i) { return i < v->arg_count() ? v->arg(i) : nullptr; })},
    {"Value.ArgCount", answer([](Context, Node v) { return v->arg_count(); })},

    {"Config.PtrSize", answer([](Context c) { return c.machine.word_size; })},
    {"Config.RegSize", answer([](Context c) { return c.machine.word_size; })},
    {"Config.BigEndian", answer([](Context c) { return c.machine.big_endian; })},
    {"Config.unalignedOK", answer([](Context c) { return c.machine.unaligned_access; })},
    {"Config.arch", answer([](Context c) { return string_handle(c.machine.arch); })},

    {"Types.Bool", builtin<types::bool_>},
    {"Types.Int8", builtin<types::int8>},
    {"Types.Int16", builtin<types::int16>},
    {"Types.Int32", builtin<types::int32>},
    {"Types.Int64", builtin<types::int64>},
    {"Types.UInt8", builtin<types::uint8>},
    {"Types.UInt16", builtin<types::uint16>},
    {"Types.UInt32", builtin<types::uint32>},
    {"Types.UInt64", builtin<types::uint64>},
    {"Types.Int", builtin<types::int_>},
    {"Types.UInt", builtin<types::uint>},
    {"Types.Uintptr", builtin<types::uintptr>},
    {"Types.Float32", builtin<types::float32>},
    {"Types.Float64", builtin<types::float64>},
    {"Types.String", builtin<types::string>},
    {"Types.BytePtr", builtin<types::byte_pointer>},
    {"Types.Mem", builtin<types::mem>},
    {"Types.Flags", builtin<types::flags>},
    {"Types.Void", builtin<types::void_>},
    {"Types.Int32Ptr", pointer_to<types::int32>},
    {"Types.UInt32Ptr", pointer_to<types::uint32>},
    {"Types.IntPtr", pointer_to<types::int_>},
    {"Types.UintptrPtr", pointer_to<types::uintptr>},
    {"Types.Float32Ptr", pointer_to<types::float32>},
    {"Types.Float64Ptr", pointer_to<types::float64>},
    {"Types.BytePtrPtr", pointer_to<types::byte_pointer>},

    {"Type.Size", answer([](Context c, Type t) { return t->size(c.machine.word_size); })},
    {"Type.Alignment", answer([](Context c, Type t) { return t->alignment(c.machine.word_size); })},
    {"Type.IsBoolean", has_kind<TypeKind::Bool>},
    {"Type.IsInteger", answer([](Context, Type t) { return t->is_integer(); })},
    {"Type.IsSigned", has_kind<TypeKind::Signed>},
    {"Type.IsUnsigned", has_kind<TypeKind::Unsigned>},
    {"Type.IsFloat", has_kind<TypeKind::Float>},
    {"Type.IsComplex", has_kind<TypeKind::Complex>},
    {"Type.IsPtr", answer([](Context, Type t) { return t->is(TypeKind::Pointer) && t->element != types::void_; })},
    {"Type.IsPtrShaped", answer([](Context, Type t) { return t->is_pointer(); })},
    {"Type.IsString", has_kind<TypeKind::String>},
    {"Type.IsSlice", has_kind<TypeKind::Slice>},
    {"Type.IsInterface", has_kind<TypeKind::Interface>},
    {"Type.IsStruct", has_kind<TypeKind::Struct>},
    {"Type.IsArray", has_kind<TypeKind::Array>},
    {"Type.IsTuple", has_kind<TypeKind::Tuple>},
    {"Type.IsMemory", has_kind<TypeKind::Mem>},
    {"Type.IsFlags", has_kind<TypeKind::Flags>},
    {"Type.HasPointers", answer([](Context, Type t) { return t->has_pointers; })},
    {"Type.Elem", answer([](Context, Type t) { return t->element; })},
    {"Type.PtrTo", answer([](Context c, Type t) { return c.types == nullptr ? nullptr : c.types->pointer_to(t); })},
    {"Type.NumElem", answer([](Context, Type t) { return t->length; })},
    {"Type.NumFields", answer([](Context, Type t) { return t->is_aggregate() ? t->fields.size() : 0; })},
    {"Type.FieldType",
     answer([](Context, Type t, uint64_t i) { return has_field(t, i) ? t->fields[i].type : nullptr; })},
    {"Type.FieldOff", answer([](Context c, Type t, uint64_t i) {
       return has_field(t, i) ? t->fields[i].offset(c.machine.word_size) : 0;
     })},
    {"CanSSA", answer([](Context, Type t) { return t->fits_ssa; })},
    {"newTuple",
     answer([](Context c, Type t, Type u) { return c.types == nullptr ? nullptr : c.types->tuple_of(t, u); })},

    {"passName", answer([](Context c) { return string_handle(c.pass); })},
    {"isSamePtr", answer([](Context, Node p, Node q) { return is_same_pointer(p, q); })},
    {"disjoint", answer([](Context c, Node p, int64_t n, Node q, int64_t m) {
       return are_disjoint(p, n, q, m, c.machine.word_size);
     })},
    {"isNonNegative", answer([](Context, Node x) { return is_non_negative(x); })},
    {"canMergeLoad", answer([](Context, Node target, Node load) { return can_merge_load(target, load); })},
    {"symOnStack", answer([](Context, Name s) { return s->on_stack(); })},
    {"symSize", answer([](Context c, uint64_t handle) -> int64_t {
       const Name s = from_bits<Name>(handle);
       return s == nullptr || s->type == nullptr ? 0 : s->type->size(c.machine.word_size);
     })},
    {"symAlignment", answer([](Context c, uint64_t handle) -> int64_t {
       const Name s = from_bits<Name>(handle);
       if (s == nullptr) return 8;
       if (s->kind == SymbolKind::Function || s->type == nullptr) return 1;
       return std::max<int64_t>(s->type->alignment(c.machine.word_size), 1);
     })},
    {"isReadOnly", answer([](Context c, Name s, int64_t offset, int64_t size) {
       return read_only_bits(s, offset, size, c.machine).has_value();
     })},
    {"readOnlyBits", answer([](Context c, Name s, int64_t offset, int64_t size) {
       return read_only_bits(s, offset, size, c.machine).value_or(0);
     })},
};

}  // namespace

QueryFunction find_query(std::string_view name) {
  for (const Query& query : queries) {
    if (query.name == name) return query.function;
  }
  return nullptr;
}

}  // namespace assay
