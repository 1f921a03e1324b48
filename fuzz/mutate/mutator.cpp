// Lists the edits of each kind that a rule's text allows, and draws one.
#include "fuzz/mutate/mutator.h"

#include <algorithm>
#include <cstdlib>

#include "backend/lang/lexer.h"
#include "backend/lang/rule_syntax.h"

namespace assay {
namespace {

using lang::Pattern;
using lang::Token;
using lang::TokenKind;
using Text = std::string_view;

constexpr std::pair<Text, Text> operator_swaps[] = {{"<", "<="}, {">", ">="},  {"==", "!="},  {"+", "-"},
                                                    {"&", "|"},  {"<<", ">>"}, {"min", "max"}};
constexpr std::pair<Text, Text> width_swaps[] = {{"8", "16"},     {"16", "32"},   {"32", "64"},
                                                 {"12", "16"},    {"20", "32"},   {"IsSigned", "IsUnsigned"},
                                                 {"uint", "int"}, {"UInt", "Int"}};

// The widths of a machine op's integers are those of its instruction, so one may stand for another.
bool has_same_shape(const OpInfo& a, const OpInfo& b, bool is_machine_op) {
  const auto sort = [&](Operand operand) {
    if (is_machine_op && (operand <= Operand::Integer || operand == Operand::Ptr)) return 0U;
    return operand <= Operand::UInt64 ? operand_bits(operand, 8) : 100 + static_cast<unsigned>(operand);
  };
  const auto parameter_sort = [&](const Parameter& parameter) { return sort(parameter.operand); };
  return a.name != b.name && a.is_block == b.is_block && a.aux == b.aux &&
         a.aux_int.has_value() == b.aux_int.has_value() && std::ranges::equal(a.results, b.results, {}, sort, sort) &&
         std::ranges::equal(a.parameters, b.parameters, {}, parameter_sort, parameter_sort);
}

size_t likeness(Text a, Text b) {
  return (std::ranges::mismatch(a, b).in1 - a.begin()) +
         (std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
}

class Mutator {
 public:
  Mutator(const Rule& rule, const OpTable& ops, Random& random)
      : rule_(rule), text_(rule.text), ops_(ops), random_(random) {}

  std::optional<MutatedText> draw() {
    std::pmr::monotonic_buffer_resource arena;
    const lang::RuleSyntax syntax = lang::parse_rule(text_, arena);
    visit(*syntax.match, false);
    if (syntax.condition != nullptr) visit_condition(whole(*syntax.match));
    visit(*syntax.result, true);

    std::vector<size_t> kinds;
    for (size_t kind = 0; kind < mutants_.size(); ++kind) {
      if (!mutants_[kind].empty()) kinds.push_back(kind);
    }
    if (kinds.empty()) return std::nullopt;
    const size_t kind = random_.among(kinds);
    return MutatedText{static_cast<Mutation>(kind), random_.among(mutants_[kind])};
  }

 private:
  size_t offset(Text part) const { return part.data() - text_.data(); }

  void replace(Mutation mutation, Text part, Text with) {
    if (part != with)
      mutants_[static_cast<size_t>(mutation)].push_back(std::string(text_).replace(offset(part), part.size(), with));
  }

  // From an opening bracket to its partner.
  Text bracketed(size_t open) const {
    lang::Lexer lexer(text_.substr(open), false);
    lexer.next();
    lexer.skip_brackets();
    return {text_.data() + open, lexer.position()};
  }

  // With its name, if it has one. Empty for Go code.
  Text whole(const Pattern& pattern) const {
    if (pattern.op.empty()) return pattern.name;
    const Text body = bracketed(text_.rfind('(', offset(pattern.op)));
    return pattern.name.empty() ? body : Text(pattern.name.data(), body.data() + body.size());
  }

  void visit(const Pattern& pattern, bool in_result) {
    if (pattern.op.empty()) {
      if (pattern.name.empty() || pattern.name.starts_with('_') || pattern.name == "...") return;
      if (in_result) return rename(pattern.name, value_names_);
      return value_names_.push_back(pattern.name);
    }
    if (!in_result && !pattern.name.empty()) value_names_.push_back(pattern.name);
    change_op(pattern);
    if (pattern.aux_int != nullptr) visit_aux_int(*pattern.aux_int, pattern.op, in_result);
    for (const Pattern* arg = pattern.args; arg != nullptr; arg = arg->next) {
      visit(*arg, in_result);
      const Text first = whole(*arg), second = arg->next != nullptr ? whole(*arg->next) : Text();
      if (!in_result || first.empty()) continue;
      if (pattern.arg_count == 1 && pattern.name.empty()) replace(Mutation::Omission, whole(pattern), first);
      if (second.empty()) continue;
      replace(Mutation::Operand, {first.data(), second.data() + second.size()},
              std::string(second) + " " + std::string(first));
    }
  }

  void rename(Text name, std::span<const Text> others) {
    if (std::ranges::count(others, name) == 0) return;
    for (const Text other : others) replace(Mutation::Operand, name, other);
  }

  // Of a few ops that would fit, the one whose name is the most alike, as a slip of the pen would be.
  void change_op(const Pattern& pattern) {
    const auto is_used = [&](Op op) {
      return std::ranges::count(rule_.match, op, &MatchNode::op) +
             std::ranges::count(rule_.result, op, &ResultNode::op);
    };
    const std::span<const Op> named = ops_.find(pattern.op);
    const auto op = std::ranges::find_if(named, is_used);
    if (op == named.end()) return;
    std::vector<Text> names;
    for (size_t i = 0; i < ops_.size(); ++i) {
      const auto other = static_cast<Op>(i);
      if (is_generic(other) == is_generic(*op) && has_same_shape(ops_[*op], ops_[other], !is_generic(other)))
        names.push_back(ops_[other].name);
    }
    if (names.empty()) return;
    Text best = random_.among(names);
    for (uint32_t more = random_.below(8); more != 0; --more) {
      const Text other = random_.among(names);
      if (likeness(other, pattern.op) > likeness(best, pattern.op)) best = other;
    }
    replace(Mutation::Op, pattern.op, best);
  }

  void visit_aux_int(const lang::Node& aux_int, Text op, bool in_result) {
    const Text brackets = bracketed(text_.find('[', offset(op)));
    const Text code = brackets.substr(1, brackets.size() - 2);
    const bool is_name = aux_int.kind == lang::NodeKind::Name && code != "true" && code != "false";
    if (!in_result && is_name && std::ranges::count(aux_names_, code) == 0) return aux_names_.push_back(code);
    if (!in_result) replace(Mutation::Condition, code, "_");
    if (in_result && code != "true" && code != "false")
      replace(Mutation::Constant, code, "(" + std::string(code) + random_.among({")+1", ")-1"}));
    visit_code(code);
  }

  // It lies between the match and the arrow, and starts with `&&`.
  void visit_condition(Text match) {
    const size_t start = offset(match) + match.size();
    const Text condition = text_.substr(start, text_.find("=>", start) - start);
    std::vector<const char*> parts;
    lang::Lexer lexer(condition, false);
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
      if (token.kind == TokenKind::AndAnd) parts.push_back(token.text.data());
      if (token.kind == TokenKind::OpenParen) lexer.skip_brackets();
    }
    parts.push_back(condition.data() + condition.size());
    for (size_t i = 1; i < parts.size(); ++i) replace(Mutation::Condition, {parts[i - 1], parts[i]}, "");
    visit_code(condition);
  }

  void visit_code(Text code) {
    lang::Lexer lexer(code, false);
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
      const Text word = token.text;
      if (token.kind == TokenKind::Number && word.find('.') == Text::npos) {
        const uint64_t number = std::strtoull(std::string(word).c_str(), nullptr, 0);
        for (const uint64_t other : {number + 1, number == 0 ? 2 : number - 1, 2 * number}) {
          if (other != number) replace(Mutation::Constant, word, std::to_string(other));
        }
      }
      if (word == "true" || word == "false") replace(Mutation::Constant, word, word == "true" ? "false" : "true");
      for (const auto& [a, b] : operator_swaps) {
        if (word == a || word == b) replace(Mutation::Operator, word, word == a ? b : a);
      }
      if (token.kind != TokenKind::Name) continue;
      rename(word, aux_names_);
      for (const auto& [a, b] : width_swaps) {
        const bool has_first = word.find(a) != Text::npos;
        const Text from = has_first ? a : b;
        if (const size_t at = word.find(from); at != Text::npos)
          replace(Mutation::Width, word.substr(at, from.size()), has_first ? b : a);
      }
    }
  }

  const Rule& rule_;
  const Text text_;
  const OpTable& ops_;
  Random& random_;
  std::vector<Text> value_names_, aux_names_;  // That the match binds.
  std::array<std::vector<std::string>, std::size(mutation_names)> mutants_;
};

}  // namespace

std::optional<MutatedText> mutate(const Rule& rule, const OpTable& ops, Random& random) {
  return Mutator(rule, ops, random).draw();
}

}  // namespace assay
