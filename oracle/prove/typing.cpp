// Signatures, applied to types that may be open.
#include "oracle/prove/typing.h"

#include <fmt/core.h>

#include <algorithm>

namespace assay::proving {

SortSet Typing::value_sorts() const {
  SortSet sorts = sorts::values;
  if (scene_.conventions.decomposed) sorts &= ~from_to(Sort::Complex128, Sort::Array);
  if (scene_.conventions.lowering && scene_.word_bits == 32) sorts &= ~from_to(Sort::Int64, Sort::UInt64);
  return sorts;
}

SortSet Typing::operand_sorts(Operand operand, Op op, bool is_argument) const {
  const bool in_registers = scene_.conventions.in_registers();
  const bool machine_op = in_registers && (!is_generic(op) || scene_.theory.ops[op].pseudo);
  const SortSet own = scene_.sort_table.accepted(operand, machine_op);
  if (!in_registers || machine_op || !is_argument || (own & ~sorts::integral) != 0) return own;
  // A truncation is lowered to nothing, so the operand of a generic op may have become wider.
  const SortSet wider = scene_.sort_table.accepted(operand, true) & scene_.sort_table.where([&](Type type) {
    return operand == Operand::Integer ||
           8 * type->size(scene_.machine.word_size) >= operand_bits(operand, scene_.machine.word_size);
  });
  // On a 32-bit machine, Go leaves a 64-bit constant that counts a shift for the machine's rules.
  return scene_.conventions.go ? wider | own : wider;
}

void Typing::fail(const Application& value, std::string_view what) const {
  if (value.side == Side::Match) throw Split{};
  if (value.op == Op::Invalid) throw IllTyped{std::string(result_type_disagrees)};
  throw IllTyped{fmt::format("the new {} is ill typed: {}", scene_.theory.ops[value.op].name, what)};
}

void Typing::want(const Application& value, Cell type, SortSet sorts, std::string_view what) {
  if (value.side == Side::Match) return types_.narrow(type, sorts);
  constexpr SortSet plain = sorts::scalars | only(Sort::Flags);
  if (scene_.conventions.go && (sorts & plain) != 0) sorts |= plain;
  if (!types_.is(type, sorts)) fail(value, what);
}

void Typing::want_compatible(const Application& value, Cell a, Cell b) {
  constexpr std::string_view what = "its type does not agree with an argument's";
  if (types_.layout(a) == types_.layout(b)) return;
  if (scene_.conventions.in_registers()) {
    if (types_.is(a, sorts::integral)) return want(value, b, sorts::integral, what);
    if (value.side == Side::Result && types_.is(a, sorts::floats)) return want(value, b, sorts::floats, what);
  }
  if (value.side == Side::Match) return types_.make_compatible(a, b);
  constexpr SortSet plain = sorts::scalars | only(Sort::Flags);
  if (scene_.conventions.go && types_.is(a, plain)) return want(value, b, plain, what);
  if (!scene_.conventions.in_registers() && !scene_.conventions.go) {
    if (!types_.are_compatible(a, b)) fail(value, what);
    return;
  }
  // The members of tuples are as loosely typed as scalars.
  if (types_.is(a, only(Sort::Tuple)) && types_.is(b, only(Sort::Tuple))) {
    if (const int count = types_.settle_count(a); count != Case::many) {
      want_count(value, b, count);
      for (int i = 0; i < count; ++i) {
        want_compatible(value, want_part(value, a, scene_.number(i)), want_part(value, b, scene_.number(i)));
      }
      return;
    }
  }
  if (!types_.are_compatible(a, b)) fail(value, what);
}

void Typing::want_count(const Application& value, Cell aggregate, size_t count) {
  types_.representation(aggregate);
  if (value.side == Side::Match) return types_.set_count(aggregate, static_cast<int>(count));
  const int known = types_.settle_count(aggregate);
  if (known == Case::many && count > TypeTable::max_ssa_fields &&
      scene_.decide(scene_.logic.equal(types_.count(aggregate), count))) {
    throw Unmodelled{"a new aggregate with so many parts"};
  }
  if (known != static_cast<int>(count)) fail(value, "its type has another number of parts");
}

Cell Typing::want_part(const Application& value, Cell aggregate, Term index) {
  const std::optional<TypeModel::Part> part = types_.part(aggregate, index);
  if (!part) fail(value, "there is no such part");
  return part->type;
}

Term Typing::part_index(const Application& value) {
  const int index = scene_.theory.ops[value.op].structure_index;
  return index < 0 ? value.aux_int : scene_.number(index);
}

void Typing::check_replacement(Cell matched, Cell replacement) {
  want_compatible({.side = Side::Result}, matched, replacement);
}

void Typing::check(const Application& value) {
  const OpInfo& info = scene_.theory.ops[value.op];
  for (size_t i = 0; i < value.argument_types.size(); ++i) {
    const Operand operand = info.parameters[std::min(i, info.parameters.size() - 1)].operand;
    want(value, value.argument_types[i], operand_sorts(operand, value.op, true),
         value.side == Side::Match ? "" : fmt::format("argument {} must be {}", i, operand_name(operand)));
  }
  // Go gives the base of an address a type as wide as a register, though a machine op could take any.
  const auto base = std::ranges::find(info.parameters, Operand::Ptr, &Parameter::operand);
  if (scene_.conventions.is_go_machine() && value.side == Side::Match && base != info.parameters.end()) {
    types_.narrow(value.argument_types[base - info.parameters.begin()],
                  scene_.sort_table.accepted(Operand::Ptr, false));
  }
  constexpr std::string_view wrong_type = "it cannot have that type";
  // Go's lowered nil check keeps the type of the generic one, which differs between releases.
  if (scene_.conventions.go && info.structure == Structure::NilCheck && value.side == Side::Result) return;
  if (info.results.empty()) {
    want(value, value.type, only(Sort::Void), wrong_type);
  } else if (info.results.size() == 1) {
    want(value, value.type, operand_sorts(info.results[0], value.op, false), wrong_type);
  } else {
    want(value, value.type, only(Sort::Tuple), wrong_type);
    want_count(value, value.type, info.results.size());
    for (size_t i = 0; i < info.results.size(); ++i) {
      want(value, want_part(value, value.type, scene_.number(i)), operand_sorts(info.results[i], value.op, false),
           wrong_type);
    }
  }
  if (info.aux == AuxKind::Type && !info.is_call()) {
    const bool is_optional =
        !scene_.conventions.go && (!is_generic(value.op) || value.op == Op::Zero || value.op == Op::Move);
    const bool is_unread = scene_.conventions.go && value.side == Side::Result && info.structure != Structure::Store;
    want(value, types_.cell_of(value.aux), sorts::data | (is_optional || is_unread ? only(Sort::Nil) : 0),
         "it needs a {type}");
  }
  check_structure(value);
}

void Typing::check_structure(const Application& value) {
  const std::vector<Cell>& arguments = value.argument_types;
  switch (scene_.theory.ops[value.op].structure) {
    case Structure::Copy:
    case Structure::Phi:
      for (const Cell argument : arguments) want_compatible(value, value.type, argument);
      return;
    case Structure::Choose:
      want(value, value.type, sorts::data, "it chooses between data only");
      want_compatible(value, value.type, arguments[0]);
      return want_compatible(value, value.type, arguments[1]);
    case Structure::Make:
      if (value.op == Op::ArrayMake1 || !value.more_arguments) want_count(value, value.type, arguments.size());
      for (size_t i = 0; i < arguments.size(); ++i)
        want_compatible(value, want_part(value, value.type, scene_.number(i)), arguments[i]);
      return;
    case Structure::Part:
      if (value.op == Op::ArraySelect && !scene_.conventions.go) want_count(value, arguments[0], 1);
      return want_compatible(value, want_part(value, arguments[0], part_index(value)), value.type);
    case Structure::Load: return want(value, value.type, sorts::data, "it loads data only");
    case Structure::Store:
      if (value.side == Side::Match) types_.narrow(types_.cell_of(value.aux), value_sorts());
      return want_compatible(value, types_.cell_of(value.aux), arguments[1]);
    default: break;
  }
  if (value.op == Op::Empty || value.op == Op::Arg) want(value, value.type, sorts::data, "it gives data only");
  if (value.op == Op::PtrIndex)
    want(value, value.type, only(Sort::Pointer) | only(Sort::UnsafePointer), "its type must be a pointer");
  if (value.op == Op::FieldPtr) {
    want(value, types_.cell_of(value.aux), from_to(Sort::Complex128, Sort::Array), "it needs an aggregate");
    if (types_.is(types_.cell_of(value.aux), only(Sort::Array))) want_count(value, types_.cell_of(value.aux), 1);
    want_part(value, types_.cell_of(value.aux), value.aux_int);
  }
}

}  // namespace assay::proving
