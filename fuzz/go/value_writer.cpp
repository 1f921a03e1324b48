// Turns each generic op into the Go that means the same.
#include "fuzz/go/value_writer.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/ir/module.h"
#include "fuzz/go/op_spelling.h"

namespace assay {
namespace {

using Kind = GoStatement::Kind;

constexpr int64_t max_constant_shift = 255;  // Some releases refuse a much larger one.

GoStatement panic_statement(PanicKind kind) {
  return {Kind::Leave, fmt::format("panic(\"{}\")", panic_names[static_cast<size_t>(kind)])};
}

int size_in_name(std::string_view name) {
  const size_t digits = name.find_first_of("123456789");
  return digits == std::string::npos ? 0 : std::stoi(std::string(name.substr(digits)));
}

// The operator of "$s0 < $s1"; empty if the pattern has another form.
std::string_view operator_of(std::string_view pattern) {
  const size_t first = pattern.find(' '), last = pattern.rfind(' ');
  if (!pattern.starts_with('$') || std::ranges::count(pattern, ' ') != 2 || pattern[last + 1] != '$') return {};
  return pattern.substr(first + 1, last - first - 1);
}

Type as_number(Type type) { return type->is_pointer() ? types::uintptr : type; }

}  // namespace

Type with_sign(Type integer, bool is_signed) {
  if (integer->is_integer() && integer->is_signed() == is_signed) return integer;
  if (integer->is_word_sized()) return is_signed ? types::int_ : types::uint;
  return types::integer(integer->size.wide, is_signed);
}

std::string ValueWriter::variable(const Value* v, size_t member) {
  std::string name = v->type->is_tuple() ? fmt::format("v{}r{}", v->label, member) : fmt::format("v{}", v->label);
  if (!variables_.contains(name)) variables_[name].type = names_.type(variable_types(v)[member]);
  return name;
}

// In order of member.
std::vector<Type> ValueWriter::variable_types(const Value* v) const {
  if (!v->type->is_tuple()) return {v->type};
  // What Go gives may differ in signedness from the tuple's own members.
  const OpInfo& info = f_.info(v);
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

GoStatements ValueWriter::constant_assignments() {
  GoStatements statements;
  for (const auto& [id, v] : named_constants_)
    statements.push_back(GoStatement::assign(variable(v), constant(v, v->type)));
  return statements;
}

void ValueWriter::unsupported(const Value* v) const {
  throw InputError(fmt::format("{}: v{} ({}) cannot be written in Go", f_.symbol->name, v->label, f_.info(v).name));
}

const Value* ValueWriter::source(const Value* v) const {
  while (is_alias(v) && plan_.is_inlined(v)) v = v->arg(0);
  return v;
}

GoExpression ValueWriter::read(const Value* v, Type as) {
  v = source(v);
  if (is_go_constant(v)) return constant(v, as);
  // It reads the same memory as what takes it, so it needs no copy.
  return v->type->fits_ssa ? operand(v, as) : at(v->arg(0), as);
}

// Its type is the value's own, or one that may stand for that.
GoExpression ValueWriter::operand(const Value* v) {
  v = source(v);
  if (v->op == Op::SP || v->op == Op::SB || v->op == Op::MakeResult) unsupported(v);
  if (is_go_constant(v)) {
    named_constants_[v->id] = v;
  } else if (plan_.is_inlined(v)) {
    return expression(v);
  }
  return {variable(v), v->type};
}

void ValueWriter::define(const Value* v, std::vector<GoExpression> values, GoStatements& statements) {
  GoStatement statement{.values = std::move(values)};
  const size_t count = v->type->is_memory() ? 0 : variable_types(v).size();
  for (size_t i = 0; i < count; ++i) statement.targets.push_back(variable(v, i));
  statements.push_back(count != 0 ? std::move(statement) : GoStatement{Kind::Effect, statement.values[0].text});
}

void ValueWriter::write(const Value* v, GoStatements& statements) {
  const OpInfo& info = f_.info(v);
  switch (v->op) {
    case Op::SP:
    case Op::SB:
    case Op::MakeResult:
    case Op::InlMark: return;
    case Op::Store:
    case Op::Zero:
    case Op::Move:
    case Op::ZeroValue:
    case Op::MoveValue: return write_memory(v, statements);
    case Op::NilCheck: write_memory(v, statements); break;
    case Op::KeepAlive:
      return statements.push_back({Kind::Effect, "runtime.KeepAlive(" + read(v->arg(0), v->arg(0)->type).text + ")"});
    case Op::Panic: return statements.push_back(panic_statement(static_cast<PanicKind>(v->aux_int)));
    case Op::PanicBounds:
      return statements.push_back(panic_statement(v->aux_int <= 1 ? PanicKind::Index : PanicKind::Slice));
    default: break;
  }
  if (info.is_call()) return call(v, statements);
  const bool is_effect = v->type->gives_memory() && info.has_effect;
  if (!is_effect && (v->type->is_memory() || !plan_.is_used(v) || plan_.is_inlined(v))) return;
  if (v->op == Op::CondSelect) {
    define(v, {read(v->arg(1), v->type)}, statements);
    statements.push_back({Kind::If, read(v->arg(2), types::bool_).text});
    return define(v, {read(v->arg(0), v->type)}, statements.back().body);
  }
  if (v->op == Op::MakeTuple) {
    const std::vector<Type> members = variable_types(v);
    std::vector<GoExpression> values;
    for (size_t i = 0; i < members.size(); ++i) values.push_back(read(v->arg(i), members[i]));
    return values.empty() ? unsupported(v) : define(v, std::move(values), statements);
  }
  const GoExpression value = expression(v);
  define(v, {value.type != nullptr ? names_.cast(value, variable_types(v)[0]) : value}, statements);
}

// One with no value, or with two, has no type.
GoExpression ValueWriter::expression(const Value* v) {
  switch (v->op) {
    case Op::Arg: return {names_.symbol(v->symbol()), v->symbol()->type};
    case Op::GetClosurePtr: return {"closureContext", types::unsafe_pointer};
    case Op::Copy:
    case Op::NilCheck:
    case Op::Convert:
      if (v->type->is_tuple()) unsupported(v);
      return operand(v->arg(0), v->type);
    case Op::Load:
    case Op::Dereference: return v->type->size.wide == 0 ? names_.zero(v->type) : at(v->arg(0), v->type);
    case Op::EqPtr:
    case Op::NeqPtr: {
      const Type type = v->arg(0)->type->is(TypeKind::Pointer) ? v->arg(0)->type : types::unsafe_pointer;
      return go_binary(operand(v->arg(0), type), v->op == Op::EqPtr ? "==" : "!=", read(v->arg(1), type));
    }
    case Op::IsNonNil: {
      const Value* p = v->arg(0);
      const GoExpression tested = operand(p->op == Op::SlicePtrUnchecked && plan_.is_inlined(p) ? p->arg(0) : p);
      return go_binary(tested, "!=", names_.zero(tested.type));
    }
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
  const Structure structure = f_.info(v).structure;
  if (structure == Structure::Make) return aggregate(v);
  return structure == Structure::Part ? part(v) : from_pattern(v);
}

GoExpression ValueWriter::constant(const Value* v, Type as) {
  if (v->op == Op::ConstString) return {go_quote(v->symbol()->initial.text), types::string};
  if (v->op == Op::SizeOf)
    return names_.cast({fmt::format("unsafe.Sizeof({})", names_.zero(v->aux_type()).text), types::uintptr}, as);
  if (as->is_aggregate() || (as->is_pointer() && v->aux_int == 0)) return names_.zero(as);
  if (as->is_pointer()) return names_.cast({fmt::format("word({})", v->aux_int), types::int_}, as);
  return names_.constant(as, v->aux_int);
}

// One operand may be a constant.
GoExpression ValueWriter::binary(const Value* v, std::string_view pattern) {
  const std::string_view name = operator_of(pattern);
  const std::array sides = {source(v->arg(0)), source(v->arg(1))};
  const bool is_shift = name == "<<" || name == ">>";
  const int64_t right = sides[1]->aux_int;
  const bool right_stays =
      is_go_constant(sides[1]) && (name == "/" || name == "%" ? right << 1 != 0 && right != INT32_MIN
                                   : is_shift                 ? right >= 0 && right <= max_constant_shift
                                                              : true);
  const std::array stays = {is_go_constant(sides[0]) && !is_go_constant(sides[1]), right_stays};
  std::array<GoExpression, 2> operands;
  for (size_t i = 0; i < 2; ++i) operands[i] = stays[i] ? GoExpression{.type = sides[i]->type} : operand(sides[i]);

  const auto wanted = [&](char form, Type type) {
    return form == 's' || form == 'u' ? with_sign(type, form == 's') : as_number(type);
  };
  const Type type = wanted(pattern[1], operands[stays[0] && !is_shift].type);
  for (size_t i = 0; i < 2; ++i) {
    const Type as = is_shift && i == 1 ? wanted('u', operands[1].type) : type;
    operands[i] = stays[i] ? constant(sides[i], as) : names_.cast(operands[i], as);
  }
  return go_binary(operands[0], name, operands[1]);
}

// Takes "$s0" or the like from the front of the pattern.
GoExpression ValueWriter::pattern_operand(const Value* v, std::string_view& pattern) {
  const char form = pattern[1];
  const size_t digit = form >= 'a' ? 2 : 1;
  const Value* x = v->arg(pattern[digit] - '0');
  pattern.remove_prefix(digit + 1);
  if (form == 'p') {
    const int bits = size_in_name(f_.info(v).name);
    const Type word = v->op == Op::AtomicLoadPtr ? types::unsafe_pointer : types::uintptr;
    return operand(x, f_.module->types.pointer_to(bits != 0 ? types::integer(bits / 8, false) : word));
  }
  const GoExpression value = operand(x);
  if (form == 'u' && v->type->gives_memory() && x->type->is_word_sized()) return names_.cast(value, types::uintptr);
  return names_.cast(value, form == 's' || form == 'u' ? with_sign(value.type, form == 's') : as_number(value.type));
}

GoExpression ValueWriter::from_pattern(const Value* v) {
  const std::string& name = f_.info(v).name;
  std::string_view pattern = go_pattern(name);
  if (pattern.empty()) unsupported(v);
  if (!operator_of(pattern).empty()) return binary(v, pattern);
  if (pattern.starts_with("float#($0 ")) {
    return {fmt::format("{}({})", v->type->name, binary(v, pattern.substr(7, pattern.size() - 8)).text), v->type};
  }
  if (pattern.size() == 3 && pattern[1] == '$') {
    const char sign = pattern[0];
    pattern.remove_prefix(1);
    return go_unary(sign, pattern_operand(v, pattern));
  }
  if (pattern.size() <= 3) return names_.cast(pattern_operand(v, pattern), as_number(v->type));

  const int bits = size_in_name(name);
  std::string text;
  while (!pattern.empty()) {
    if (pattern[0] != '$') {
      text += pattern[0] != '#' ? std::string(1, pattern[0]) : bits != 0 ? std::to_string(bits) : "ptr";
      pattern.remove_prefix(1);
      continue;
    }
    const GoExpression x = pattern_operand(v, pattern);
    const bool enclosed =
        (text.ends_with('(') || text.ends_with(", ")) && (pattern.starts_with(')') || pattern.starts_with(','));
    text += enclosed ? x.text : x.at_least(GoExpression::primary);
  }
  if (v->type->is_memory() || variable_types(v).size() == 2) return {text};
  if (v->op == Op::AtomicLoadPtr) return {text, types::unsafe_pointer};
  if (text.starts_with("number(")) return {text, types::uint8};
  if (text.starts_with("bits.")) {
    const bool counts = !text.starts_with("bits.R");  // Reverse, ReverseBytes and RotateLeft.
    return {text, counts ? types::int_ : types::integer(bits / 8, false)};
  }
  const Type result = as_number(variable_types(v)[0]);
  const bool has_type = result->is_bool() || (result == types::float64 && text.starts_with("math."));
  return {has_type ? text : fmt::format("{}({})", result->name, text), result};
}

GoExpression ValueWriter::aggregate(const Value* v) {
  const Type type = v->type;
  const bool has_header = type->is(TypeKind::String) || type->is(TypeKind::Slice);
  std::string parts;
  for (size_t i = 0; i < v->arg_count(); ++i) {
    Type part = type->fields[i].type;
    if (has_header) part = i == 0 ? types::unsafe_pointer : types::int_;
    if (type->is(TypeKind::Interface)) part = i == 0 ? types::uintptr : types::byte_pointer;
    parts += (i == 0 ? "" : ", ") +
             (type->is(TypeKind::Complex) ? operand(v->arg(i), part).text : read(v->arg(i), part).assigned());
  }
  if (type->is(TypeKind::Complex)) return {"complex(" + parts + ")", type};
  if (!has_header) return {fmt::format("{}{{{}}}", names_.type(type), parts), type, GoExpression::unary};
  return {fmt::format("*(*{})(unsafe.Pointer(&{}Header{{{}}}))", names_.type(type),
                      type->is(TypeKind::String) ? "string" : "slice", parts),
          type, GoExpression::unary};
}

GoExpression ValueWriter::part(const Value* v) {
  const Value* whole = v->arg(0);
  const int fixed_index = f_.info(v).structure_index;
  const size_t index = fixed_index >= 0 ? fixed_index : v->aux_int;
  const Type type = whole->type->fields[index].type;
  if (whole->type->is_tuple()) {
    if (whole->op == Op::MakeResult || whole->type->fields[0].type->is_memory()) unsupported(v);
    return {variable(whole, index), variable_types(whole)[index]};
  }
  const GoExpression of = operand(whole, whole->type);
  const std::string selected = fmt::format("{}.F{}", of.at_least(GoExpression::primary), index);
  switch (whole->type->kind) {
    case TypeKind::Complex: return {fmt::format("{}({})", index == 0 ? "real" : "imag", of.text), type};
    case TypeKind::String:
    case TypeKind::Slice:
      if (index == 0) return names_.reinterpret(of, v->type);
      return {fmt::format("{}({})", index == 1 ? "len" : "cap", of.text), types::int_};
    case TypeKind::Interface: return {selected, index == 0 ? types::uintptr : types::byte_pointer};
    case TypeKind::Array: return {of.at_least(GoExpression::primary) + "[0]", type};
    default: return {selected, type};
  }
}

void ValueWriter::call(const Value* v, GoStatements& statements) {
  const bool direct = v->op == Op::StaticLECall;
  if (direct && v->symbol()->panic) return statements.push_back(panic_statement(*v->symbol()->panic));
  if (f_.info(v).pseudo || (direct && v->symbol()->in_runtime)) unsupported(v);
  const Type signature = direct ? v->symbol()->type : v->aux_type();
  if (v->op == Op::ClosureLECall)
    statements.push_back(GoStatement::assign("closureContext", read(v->arg(1), types::unsafe_pointer)));
  std::string text =
      direct ? names_.symbol(v->symbol()) : operand(v->arg(0), signature).at_least(GoExpression::primary);
  text += '(';
  const size_t first = std::max(f_.info(v).structure_index, 0);
  for (size_t i = 0; i < signature->fields.size(); ++i)
    text += (i == 0 ? "" : ", ") + read(v->arg(first + i), signature->fields[i].type).assigned();
  define(v, {{text + ")"}}, statements);
}

}  // namespace assay
