// Turns each generic op into the Go that means the same.
#include "fuzz/go/value_writer.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "backend/ir/module.h"
#include "fuzz/go/op_spelling.h"

namespace assay {
namespace {

Type with_sign(Type type, bool is_signed) {
  if (type->is_word_sized()) return is_signed ? types::int_ : types::uintptr;
  return types::integer(type->size.wide, is_signed);
}

// Go checks the base of &p.f and &p[i] for nil, which FieldPtr and PtrIndex do not.
bool is_never_nil(const Value* p) {
  return p->op == Op::Addr || p->op == Op::LocalAddr || p->op == Op::NilCheck || p->op == Op::SelectNAddr;
}

std::string panic_statement(PanicKind kind) {
  return fmt::format("panic(failure(\"{}\"))", panic_names[static_cast<size_t>(kind)]);
}

template <class Float, class Bits>
std::string float_constant(Bits bits) {
  const auto value = std::bit_cast<Float>(bits);
  // Go has no constants for these.
  if (!std::isfinite(value) || (value == 0 && bits != 0)) {
    return fmt::format("math.Float{}frombits({:#x})", 8 * sizeof bits, bits);
  }
  return fmt::format("float{}({})", 8 * sizeof bits, value);
}

}  // namespace

std::string ValueWriter::variable(const Value* v, size_t member) {
  return v->type->is_tuple() ? fmt::format("v{}r{}", v->label, member) : fmt::format("v{}", v->label);
}

std::vector<Type> ValueWriter::variable_types(const Value* v) {
  if (!v->type->is_tuple()) return {v->type};
  // What Go gives may differ in signedness from the tuple's own members.
  const OpInfo& info = generic_ops()[v->op];
  std::span<const Field> fields = v->type->fields;
  if (info.is_call()) fields = (info.aux == AuxKind::Symbol ? v->symbol()->type : v->aux_type())->results;
  const bool from_pattern = info.structure == Structure::None && !v->type->gives_memory();
  std::vector<Type> members;
  for (const Field& field : fields) {
    if (field.type->is_memory()) continue;
    members.push_back(from_pattern && field.type->is_integer() ? with_sign(field.type, false) : field.type);
  }
  return members;
}

void ValueWriter::unsupported(const Value* v) const {
  throw InputError(fmt::format("{}: v{} ({}) cannot be written in Go", f_.symbol->name, v->label, f_.info(v).name));
}

std::string ValueWriter::read_member(const Value* v, size_t member) {
  std::string name = variable(v, member);
  read_.insert(name);
  if (v->block != block_) shared_[v->id] = true;
  return name;
}

std::string ValueWriter::read(const Value* v, Type as) {
  if (v->op == Op::SP || v->op == Op::SB || v->op == Op::MakeResult) unsupported(v);
  // It reads the same memory as what takes it, so it needs no copy.
  if (!v->type->fits_ssa) return at(v->arg(0), as);
  return names_.cast(read_member(v, 0), v->type, as);
}

void ValueWriter::write(const Value* v, std::vector<GoStatement>& statements) {
  const auto run = [&](std::string text) {
    if (!text.empty()) statements.push_back({nullptr, std::move(text)});
  };
  const OpInfo& info = f_.info(v);
  switch (v->op) {
    case Op::SP:
    case Op::SB:
    case Op::MakeResult:
    case Op::InlMark: return;
    case Op::Store:
      if (v->aux_type()->size.wide == 0) return;
      return run(at(v->arg(0), v->aux_type()) + " = " + read(v->arg(1), v->aux_type()));
    case Op::Zero:
    case Op::Move:
    case Op::ZeroValue:
    case Op::MoveValue: return run(bulk(v));
    case Op::KeepAlive: return run("runtime.KeepAlive(" + read(v->arg(0)) + ")");
    case Op::Panic: return run(panic_statement(static_cast<PanicKind>(v->aux_int)));
    case Op::PanicBounds: return run(panic_statement(v->aux_int <= 1 ? PanicKind::Index : PanicKind::Slice));
    case Op::NilCheck: {
      const Type type = v->arg(0)->type;
      const bool typed = type->is(TypeKind::Pointer) && type->element->size.narrow != 0;
      run("_ = *" + read(v->arg(0), typed ? type : types::byte_pointer));
      break;
    }
    case Op::CondSelect:
      statements.push_back({v, read(v->arg(1), v->type)});
      run(fmt::format("if {} {{ {} = {} }}", read(v->arg(2)), variable(v), read(v->arg(0), v->type)));
      return;
    default: break;
  }
  if (!v->type->fits_ssa || (v->type->is_memory() && !info.has_effect)) return;
  std::string text = info.is_call() ? call(v, statements) : expression(v);
  const bool gives_data = !v->type->is_memory() && !variable_types(v).empty();
  statements.push_back({gives_data ? v : nullptr, std::move(text)});
}

std::string ValueWriter::expression(const Value* v) {
  switch (v->op) {
    case Op::Arg: return names_.cast(names_.symbol(v->symbol()), v->symbol()->type, v->type);
    case Op::GetClosurePtr: return names_.cast("closureContext", types::unsafe_pointer, v->type);
    case Op::Copy:
    case Op::NilCheck:
    case Op::Convert:
      if (v->type->is_tuple()) unsupported(v);
      return read(v->arg(0), v->type);
    case Op::ConstString: return go_quote(v->symbol()->initial.text);
    case Op::ConstNil:
    case Op::ConstSlice:
    case Op::ConstInterface:
    case Op::Empty: return names_.zero(v->type);
    case Op::Load:
    case Op::Dereference: return v->type->size.wide == 0 ? names_.zero(v->type) : at(v->arg(0), v->type);
    case Op::SizeOf:
      return names_.cast(fmt::format("unsafe.Sizeof({})", names_.zero(v->aux_type())), types::uintptr, v->type);
    case Op::EqPtr:
    case Op::NeqPtr: {
      const Type type = v->arg(0)->type->is(TypeKind::Pointer) ? v->arg(0)->type : types::unsafe_pointer;
      return read(v->arg(0), type) + (v->op == Op::EqPtr ? " == " : " != ") + read(v->arg(1), type);
    }
    case Op::IsNonNil:
      if (v->arg(0)->op == Op::SlicePtrUnchecked) return read(v->arg(0)->arg(0)) + " != nil";
      return read(v->arg(0)) + (v->arg(0)->type->is_pointer() ? " != nil" : " != 0");
    case Op::Addr:
    case Op::LocalAddr:
    case Op::SelectNAddr:
    case Op::OffPtr:
    case Op::FieldPtr:
    case Op::AddPtr:
    case Op::SubPtr:
    case Op::PtrIndex: return address(v);
    default: break;
  }
  const OpInfo& info = f_.info(v);
  if (info.structure == Structure::Make) return aggregate(v);
  if (info.structure == Structure::Part) return part(v);
  return info.name.starts_with("Const") ? constant(v) : from_pattern(v);
}

std::string ValueWriter::constant(const Value* v) {
  const Type type = v->type;
  if (type->is_bool()) return v->aux_int != 0 ? "true" : "false";
  if (type == types::float32) return float_constant<float>(static_cast<uint32_t>(v->aux_int));
  if (type == types::float64) return float_constant<double>(static_cast<uint64_t>(v->aux_int));
  if (!type->is_integer() || v->aux_int != sign_extend(v->aux_int, type->size.narrow)) {
    return names_.cast(fmt::format("word({})", v->aux_int), types::int_, type);
  }
  if (type->is_signed() || v->aux_int >= 0) return fmt::format("{}({})", names_.type(type), v->aux_int);
  return fmt::format("^{}({})", names_.type(type), ~v->aux_int);
}

std::string ValueWriter::from_pattern(const Value* v) {
  const OpInfo& info = f_.info(v);
  const std::string_view pattern = go_pattern(info.name);
  if (pattern.empty()) unsupported(v);
  const size_t digits = info.name.find_first_of("123456789");
  const int bits = digits == std::string::npos ? 0 : std::stoi(info.name.substr(digits));
  const Type cell = bits != 0                    ? types::integer(bits / 8, false)
                    : v->op == Op::AtomicLoadPtr ? types::unsafe_pointer
                                                 : types::uintptr;
  const auto number_type = [](const Value* x) { return x->type->is_pointer() ? types::uintptr : x->type; };

  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '#') {
      text += bits != 0 ? std::to_string(bits) : "ptr";
    } else if (pattern[i] != '$') {
      text += pattern[i];
    } else {
      const char form = pattern[++i];
      const Value* x = v->arg((form >= 'a' ? pattern[++i] : form) - '0');
      text += read(x, form == 's' || form == 'u' ? with_sign(x->type, form == 's')
                      : form == 'p'              ? f_.module->types.pointer_to(cell)
                                                 : number_type(form == 'a' ? v->arg(0) : x));
    }
  }
  if (v->type->is_memory()) return text;
  const std::vector<Type> results = variable_types(v);
  if (results.size() == 2 || results[0]->is_bool()) return text;
  if (v->op == Op::AtomicLoadPtr) return names_.cast(text, cell, results[0]);
  if (results[0]->is_pointer()) return names_.cast("uintptr(" + text + ")", types::uintptr, results[0]);
  const bool has_first_type =
      (pattern.starts_with("$0 ") || pattern.substr(1) == "$0") && results[0] == v->arg(0)->type;
  return has_first_type ? text : fmt::format("{}({})", names_.type(results[0]), text);
}

std::string ValueWriter::aggregate(const Value* v) {
  const Type type = v->type;
  const bool has_header = type->is(TypeKind::String) || type->is(TypeKind::Slice);
  std::string parts;
  for (size_t i = 0; i < v->arg_count(); ++i) {
    Type part = type->fields[i].type;
    if (part->is_memory()) continue;
    if (has_header) part = i == 0 ? types::unsafe_pointer : types::int_;
    if (type->is(TypeKind::Interface)) part = i == 0 ? types::uintptr : types::byte_pointer;
    parts += (parts.empty() ? "" : ", ") + read(v->arg(i), part);
  }
  if (type->is_tuple()) return parts;
  if (type->is(TypeKind::Complex)) return "complex(" + parts + ")";
  if (!has_header) return fmt::format("{}{{{}}}", names_.type(type), parts);
  return fmt::format("*(*{})(unsafe.Pointer(&{}Header{{{}}}))", names_.type(type),
                     type->is(TypeKind::String) ? "string" : "slice", parts);
}

std::string ValueWriter::part(const Value* v) {
  const Value* whole = v->arg(0);
  const int fixed_index = f_.info(v).structure_index;
  const size_t index = fixed_index >= 0 ? fixed_index : v->aux_int;
  const Type type = whole->type->fields[index].type;
  if (whole->type->is_tuple()) {
    if (whole->op == Op::MakeResult || whole->type->fields[0].type->is_memory()) unsupported(v);
    return names_.cast(read_member(whole, index), variable_types(whole)[index], v->type);
  }
  const std::string operand = read(whole);
  switch (whole->type->kind) {
    case TypeKind::Complex: return fmt::format("{}({})", index == 0 ? "real" : "imag", operand);
    case TypeKind::String:
    case TypeKind::Slice:
      if (index == 0) return names_.reinterpret(operand, whole->type, names_.type(v->type));
      return names_.cast(fmt::format("{}({})", index == 1 ? "len" : "cap", operand), types::int_, v->type);
    case TypeKind::Interface:
      return names_.cast(fmt::format("{}.F{}", operand, index), index == 0 ? types::uintptr : types::byte_pointer,
                         v->type);
    case TypeKind::Array: return names_.cast(operand + "[0]", type, v->type);
    default: return names_.cast(fmt::format("{}.F{}", operand, index), type, v->type);
  }
}

std::string ValueWriter::address(const Value* v) {
  const auto of = [&](const std::string& place, Type type) {
    return names_.cast("&" + place, f_.module->types.pointer_to(type), v->type);
  };
  const Value* base = v->arg(0);
  const Type pointee = base->type->is(TypeKind::Pointer) && is_never_nil(base) ? base->type->element : types::void_;
  switch (v->op) {
    case Op::Addr:
    case Op::LocalAddr:
      if (v->symbol()->in_runtime) unsupported(v);
      if (v->symbol()->kind != SymbolKind::Function) return of(names_.symbol(v->symbol()), v->symbol()->type);
      return names_.cast(names_.symbol(v->symbol()), v->symbol()->type, v->type);
    case Op::SelectNAddr: return of(read_member(base, v->aux_int), variable_types(base)[v->aux_int]);
    case Op::FieldPtr: {
      const Type type = v->aux_type();
      const ByWordSize offset = type->fields[v->aux_int].offset;
      if (type == pointee && type->is(TypeKind::Struct)) {
        return of(fmt::format("{}.F{}", read(base), v->aux_int), type->fields[v->aux_int].type);
      }
      if (offset.narrow == offset.wide) return offset_from(v, '+', std::to_string(offset.wide));
      if (!type->is(TypeKind::Struct)) return offset_from(v, '+', fmt::format("{}*wordSize", v->aux_int));
      return offset_from(v, '+', fmt::format("unsafe.Offsetof({}.F{})", names_.zero(type), v->aux_int));
    }
    case Op::OffPtr:
      if (v->aux_int == 0) return read(base, v->type);
      if (v->aux_int > 0 && v->aux_int <= INT32_MAX) return offset_from(v, '+', std::to_string(v->aux_int));
      return offset_from(v, '+', fmt::format("uintptr(word({}))", v->aux_int));
    case Op::PtrIndex: {
      const Value* index = v->arg(1);
      const Type element = v->type->element;
      if (pointee->is(TypeKind::Array) && pointee->element == element && index->op == Op::ConstW &&
          index->aux_int >= 0 && index->aux_int < pointee->length) {
        return of(fmt::format("{}[{}]", read(base), index->aux_int), element);
      }
      if (element == types::void_) return read(base, v->type);
      const std::string count = read(index, types::uintptr);
      return offset_from(v, '+', fmt::format("{}*unsafe.Sizeof({})", count, names_.zero(element)));
    }
    default: return offset_from(v, v->op == Op::AddPtr ? '+' : '-', read(v->arg(1), types::uintptr));
  }
}

std::string ValueWriter::offset_from(const Value* v, char sign, const std::string& bytes) {
  const std::string sum = fmt::format("unsafe.Pointer({} {} {})", read(v->arg(0), types::uintptr), sign, bytes);
  return names_.cast(sum, types::unsafe_pointer, v->type);
}

std::string ValueWriter::at(const Value* pointer, Type type) {
  return "*" + read(pointer, f_.module->types.pointer_to(type));
}

std::string ValueWriter::bulk(const Value* v) {
  Type type = v->aux_type();
  if ((v->op == Op::Zero || v->op == Op::Move) &&
      (type == nullptr || type->size.narrow != v->aux_int || type->size.wide != v->aux_int)) {
    type = f_.module->types.array_of(types::uint8, v->aux_int);
  }
  if (type->size.wide == 0) return "";
  const std::string target = at(v->arg(0), type);
  return target + " = " + (v->op == Op::Zero || v->op == Op::ZeroValue ? names_.zero(type) : at(v->arg(1), type));
}

std::string ValueWriter::call(const Value* v, std::vector<GoStatement>& statements) {
  const bool direct = v->op == Op::StaticLECall;
  if (direct && v->symbol()->panic) return panic_statement(*v->symbol()->panic);
  if (f_.info(v).pseudo || (direct && v->symbol()->in_runtime)) unsupported(v);
  const Type signature = direct ? v->symbol()->type : v->aux_type();
  if (v->op == Op::ClosureLECall) {
    statements.push_back({nullptr, "closureContext = " + read(v->arg(1), types::unsafe_pointer)});
  }
  std::string text = (direct ? names_.symbol(v->symbol()) : read(v->arg(0), signature)) + "(";
  const size_t first = std::max(f_.info(v).structure_index, 0);
  for (size_t i = 0; i < signature->fields.size(); ++i) {
    text += (i == 0 ? "" : ", ") + read(v->arg(first + i), signature->fields[i].type);
  }
  return text + ")";
}

}  // namespace assay
