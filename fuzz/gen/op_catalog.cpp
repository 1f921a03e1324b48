// Sorts the generic ops by signature, and reads their preconditions.
#include "fuzz/gen/op_catalog.h"

#include <algorithm>

#include "backend/ir/signature.h"

namespace assay {
namespace {

bool is_number_operand(Operand operand) { return operand <= Operand::Float64; }

Family family_of(const OpInfo& info) {
  const auto named = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return info.name.starts_with(prefix); });
  };
  if (named({"Add", "Sub", "Neg"}) && info.results.size() == 1) return Family::Additive;
  if (named({"Mul", "Div", "Mod"}) && info.results.size() == 1) return Family::Multiplicative;
  if (named({"And", "Or", "Xor", "Com", "Not"})) return Family::Bitwise;
  if (named({"Lsh", "Rsh", "Rotate"})) return Family::Shift;
  if (named({"Eq", "Neq", "Less", "Leq"})) return Family::Compare;
  if (named({"SignExt", "ZeroExt", "Cvt", "Cast"}) || (named({"Trunc"}) && info.name != "Trunc"))
    return Family::Convert;
  return Family::Other;
}

// The parts of `a && b && ...` that are outside parentheses.
std::vector<std::string_view> clauses(std::string_view text) {
  constexpr std::string_view conjunction = " && ";
  std::vector<std::string_view> parts;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(') ++depth;
    if (text[i] == ')') --depth;
    if (depth == 0 && text.substr(i).starts_with(conjunction)) {
      parts.push_back(text.substr(start, i - start));
      start = i + conjunction.size();
    }
  }
  if (start < text.size()) parts.push_back(text.substr(start));
  return parts;
}

std::optional<Guard> guard_for(std::string_view clause, const OpInfo& info) {
  using enum Guard::Kind;
  const std::string flag = info.aux_int ? info.aux_int->name : "";
  for (size_t i = 0; i < info.parameters.size(); ++i) {
    const std::string& name = info.parameters[i].name;
    const auto argument = static_cast<uint8_t>(i);
    if (clause == name + " != 0") return Guard{NonZero, argument};
    if (clause == name + " >= 0") return Guard{NonNegative, argument};
    if (clause == name + " <= 1") return Guard{AtMostOne, argument};
    if (i + 1 < info.parameters.size() && clause == name + " >= " + info.parameters[i + 1].name) {
      return Guard{AtLeastNext, argument};
    }
    if (clause.starts_with("!" + flag + " || uint64(" + name + ") < ")) return Guard{ShiftBound, argument};
    if (clause.starts_with("!(" + flag + " && ") && clause.ends_with(" && " + name + " == -1)")) {
      return Guard{NotMinusOne, argument};
    }
    if (clause.starts_with("fits[") && clause.ends_with("](" + name + ")")) return Guard{FitsResult, argument};
  }
  return std::nullopt;
}

bool read_guards(const OpInfo& info, std::vector<Guard>& guards) {
  for (const SourceText* condition : {&info.meaning.precondition, &info.meaning.specified}) {
    for (const std::string_view clause : clauses(condition->text)) {
      const std::optional<Guard> guard = guard_for(clause, info);
      if (!guard) return false;
      guards.push_back(*guard);
    }
  }
  const std::string& body = info.meaning.body.text;
  for (size_t i = 0; i < info.parameters.size(); ++i) {
    const auto& [name, operand] = info.parameters[i];
    if (operand != Operand::Float32 && operand != Operand::Float64) continue;
    const bool gives_sign = body.find("Copysign(") != std::string::npos && body.ends_with(" " + name + ")");
    if (gives_sign || body.find("bits(" + name + ")") != std::string::npos) {
      guards.push_back({Guard::Kind::ExactBits, static_cast<uint8_t>(i)});
    }
  }
  return true;
}

Type type_of(Operand operand) {
  if (operand == Operand::Integer) return nullptr;
  return operand == Operand::Ptr ? types::unsafe_pointer : default_type(operand);
}

std::optional<ScalarOp> describe(Op op, const OpInfo& info) {
  if (info.structure != Structure::None || info.is_block || info.pseudo || info.aux != AuxKind::None) return {};
  if (info.parameters.empty() || (info.aux_int && info.aux_int->operand != Operand::Bool)) return {};

  std::span<const Parameter> parameters = info.parameters;
  std::span<const Operand> results = info.results;
  const bool atomic = info.has_effect && parameters.front().operand == Operand::Ptr &&
                      parameters.back().operand == Operand::Mem && !results.empty() && results.back() == Operand::Mem;
  if (atomic) {
    parameters = parameters.subspan(1, parameters.size() - 2);
    results = results.first(results.size() - 1);
  }
  if (parameters.size() > ScalarOp::max_arguments || parameters.size() + results.size() == 0) return {};

  ScalarOp scalar{.op = op, .family = family_of(info), .has_flag = info.aux_int.has_value()};
  for (const Parameter& parameter : parameters) {
    if (!is_number_operand(parameter.operand)) return {};
    scalar.parameters.push_back(type_of(parameter.operand));
  }
  for (const Operand result : results) {
    if (!is_number_operand(result) && !(atomic && result == Operand::Ptr)) return {};
    scalar.results.push_back(type_of(result));
  }
  if (!read_guards(info, scalar.guards)) return {};
  if (atomic) {
    scalar.cell = parameters.empty() ? scalar.results[0] : scalar.parameters[0];
    // Wider than a 32-bit target's registers. The word-sized forms become these on the other targets.
    if (scalar.cell->size.narrow == 8) return {};
  }
  return scalar;
}

}  // namespace

OpCatalog::OpCatalog(const OpTable& ops) : by_op_(ops.size()) {
  for (size_t i = 0; i < ops.size(); ++i) {
    const auto op = static_cast<Op>(i);
    if (std::optional<ScalarOp> scalar = describe(op, ops[op])) ops_.push_back(std::move(*scalar));
  }
  for (const ScalarOp& scalar : ops_) {
    if (scalar.cell != nullptr) {
      atomics_.push_back(&scalar);
      continue;
    }
    by_op_[static_cast<size_t>(scalar.op)] = &scalar;
    for (size_t sort = 0; sort < number_sorts; ++sort) {
      if (scalar.parameters[0] == nullptr ? sort < integer_sorts : sort == index(scalar.parameters[0])) {
        by_sort_[sort][static_cast<size_t>(scalar.family)].push_back(&scalar);
      }
    }
  }
  find_sized_ops(ops);
}

void OpCatalog::find_sized_ops(const OpTable& ops) {
  const auto named = [&](const std::string& name) {
    const std::span<const Op> found = ops.find(name);
    return found.empty() ? Op::Invalid : found[0];
  };
  const BySort<std::string> sizes = {"8", "16", "32", "64", "W", "B", "32F", "64F"};
  // In the order of Stem: what comes before the size, and after it.
  constexpr std::pair<const char*, const char*> stems[] = {
      {"Add", ""},   {"Sub", ""},  {"Mul", ""}, {"And", ""},  {"Or", ""},   {"Xor", ""},
      {"Neg", ""},   {"Com", ""},  {"Eq", ""},  {"Neq", ""},  {"Less", ""}, {"Leq", ""},
      {"Less", "U"}, {"Leq", "U"}, {"Div", ""}, {"Div", "u"}, {"Mod", ""},  {"Mod", "u"}};
  for (size_t stem = 0; stem < stems_.size(); ++stem) {
    for (size_t sort = 0; sort < number_sorts; ++sort) {
      stems_[stem][sort] = named(stems[stem].first + sizes[sort] + stems[stem].second);
    }
  }
  for (size_t x = 0; x < integer_sorts; ++x) {
    for (size_t y = 0; y < integer_sorts; ++y) {
      shifts_[0][x][y] = named("Lsh" + sizes[x] + "x" + sizes[y]);
      shifts_[1][x][y] = named("Rsh" + sizes[x] + "x" + sizes[y]);
      shifts_[2][x][y] = named("Rsh" + sizes[x] + "Ux" + sizes[y]);
      const std::string pair = sizes[x] + "to" + sizes[y];
      const Op narrowing = x == y ? Op::Copy : named("Trunc" + pair);
      resizes_[0][x][y] = narrowing != Op::Invalid ? narrowing : named("ZeroExt" + pair);
      resizes_[1][x][y] = narrowing != Op::Invalid ? narrowing : named("SignExt" + pair);
    }
  }
}

const OpCatalog& op_catalog() {
  static const OpCatalog catalog(generic_ops());
  return catalog;
}

}  // namespace assay
