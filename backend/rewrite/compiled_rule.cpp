// Compiles one rule for one target.
#include "backend/rewrite/compiled_rule.h"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>

#include "backend/ir/signature.h"
#include "backend/lang/term_arithmetic.h"

namespace assay {
namespace {

bool takes_memory(const OpInfo& op) { return !op.parameters.empty() && op.parameters.back().operand == Operand::Mem; }
bool gives_memory(const OpInfo& op) { return !op.results.empty() && op.results.back() == Operand::Mem; }
bool must_be_unique(Op op) { return op == Op::SP || op == Op::SB || op == Op::InitMem; }
bool is_integer_constant(Op op) {
  return op == Op::Const8 || op == Op::Const16 || op == Op::Const32 || op == Op::Const64;
}

class RuleCompiler {
 public:
  RuleCompiler(CompiledRule& compiled, const OpTable& ops, const Machine& machine)
      : compiled_(compiled), rule_(compiled.rule), ops_(ops), context_{.machine = machine} {}

  void compile(bool is_optional, bool is_trusted) {
    if (std::max(rule_.match.size(), rule_.result.size()) > max_rule_nodes) {
      reject(fmt::format("a side of a rule may have at most {} values", max_rule_nodes));
    }
    specialise(is_trusted);
    const auto is_false = [&](Term term) { return graph_.is_constant(term, 0); };
    const bool may_crash = crashes_ != Term::None && !is_false(crashes_);
    if (!may_crash && std::ranges::any_of(conditions_, is_false)) {
      add({MatchStep::Kind::Fail});
      return;
    }
    compile_structure();
    add({MatchStep::Kind::Gather});
    if (may_crash) add_program(MatchStep::Kind::Crash, crashes_);
    for (const Term condition : conditions_) compile_condition(condition);
    add({MatchStep::Kind::Succeed});
    compile_result();
    if (is_optional && !rule_.result_block) find_older_memories();
  }

 private:
  [[noreturn]] void reject(std::string_view cause) const { throw InputError(rule_.position, cause); }

  void add(MatchStep step) {
    step.may_change |= past_phi_;
    compiled_.match.push_back(step);
  }

  // Answers the queries that the target alone decides, and reads a matched value's fields from its cells.
  Term answer(std::string_view name, unsigned width, std::span<const Term> operands) {
    if (operands.size() == 1 && graph_[operands[0]].kind == TermKind::Input && graph_[operands[0]].immediate % 4 == 0) {
      const unsigned node = graph_[operands[0]].immediate / 4;
      const auto cell = [&](MatchField field) { return graph_.input(64, match_input(node, field)); };
      if (name == "Value.Type") return cell(MatchField::Type);
      if (name == "Value.AuxInt") return cell(MatchField::AuxInt);
      if (name == "Value.Aux") return cell(MatchField::Aux);
    }
    const QueryFunction query = find_query(name);
    if (query == nullptr) reject(fmt::format("the compiler cannot answer {}", name));
    if (!name.starts_with("Config.") && !name.starts_with("Type")) return Term::None;
    std::array<uint64_t, 4> values{};
    for (size_t i = 0; i < operands.size(); ++i) {
      if (!graph_.is_constant(operands[i])) return Term::None;
      values[i] = graph_[operands[i]].immediate;
    }
    // A derived type belongs to a module, so here the answer is nil.
    const uint64_t value = query(context_, values.data());
    const bool is_derived = value == 0 && (name.starts_with("Types.") || name == "Type.PtrTo");
    return is_derived ? Term::None : graph_.constant(width, value);
  }

  void specialise(bool is_trusted) {
    std::vector<Term> roots;
    roots.reserve(4 * rule_.result.size() + rule_.conditions.size() + 1);
    for (const ResultNode& node : rule_.result)
      roots.insert(roots.end(), {node.value, node.type, node.aux_int, node.aux});
    roots.insert(roots.end(), rule_.conditions.begin(), rule_.conditions.end());
    roots.push_back(is_trusted ? Term::None : rule_.crashes);
    terms_ = graph_.import(rule_.graph, roots, [&](const TermNode& node, std::span<const Term> operands) {
      return node.kind == TermKind::Query ? answer(rule_.graph.query_name(node), node.width, operands) : Term::None;
    });
    conditions_ = std::span(terms_).subspan(4 * rule_.result.size(), rule_.conditions.size());
    crashes_ = terms_.back();
  }

  // Breadth first, so that the ops nearest the root are tested first. The index has chosen the root's order.
  void compile_structure() {
    std::vector<uint8_t> queue{0};
    std::bitset<max_rule_nodes> bound = 1;
    size_t choices = 0;
    for (size_t next = 0; next < queue.size(); ++next) {
      const uint8_t parent = queue[next];
      const MatchNode& node = rule_.match[parent];
      if (node.op == Op::Invalid) continue;
      if (node.args.size() > max_rule_nodes) reject("a value of a match has too many arguments");
      past_phi_ |= node.op == Op::Phi;
      if (ops_[node.op].variadic) {
        add({.kind = node.more_args ? MatchStep::Kind::AtLeast : MatchStep::Kind::Count,
             .node = parent,
             .operand = static_cast<uint16_t>(node.args.size())});
      }
      if (parent != 0 && order_matters(rule_, parent, ops_)) {
        if (++choices > max_rule_choices) {
          reject(fmt::format("a match may have at most {} commutative ops below its root", max_rule_choices));
        }
        add({.kind = MatchStep::Kind::Choose, .node = parent});
      }
      for (size_t i = 0; i < node.args.size(); ++i) {
        const auto child = static_cast<uint8_t>(node.args[i]);
        add({bound[child] ? MatchStep::Kind::Same : MatchStep::Kind::Bind, child, parent, static_cast<uint8_t>(i),
             static_cast<uint16_t>(rule_.match[child].op)});
        if (!bound[child]) queue.push_back(child);
        bound[child] = true;
      }
    }
  }

  void add_program(MatchStep::Kind kind, Term term) {
    const std::span<const Term> roots(&term, 1);
    const bool may_change = std::ranges::any_of(graph_.reachable(roots), [&](Term part) {
      if (graph_[part].kind != TermKind::Query) return false;
      const std::string_view name = graph_.query_name(graph_[part]);
      return name == "Value.Uses" || name == "Value.Args" || name == "canMergeLoad";
    });
    add({.kind = kind, .operand = static_cast<uint16_t>(compiled_.programs.size()), .may_change = may_change});
    compiled_.programs.emplace_back(graph_, roots);
  }

  // A test of the low bits of a cell against a constant needs no program.
  void compile_condition(Term condition) {
    if (graph_.is_constant(condition, 1)) return;
    Term tested = condition;
    const bool is_negated = graph_[tested].kind == TermKind::Not;
    if (is_negated) tested = graph_[tested].operands()[0];
    uint64_t bits = 1;
    if (const TermNode& test = graph_[tested]; test.kind == TermKind::Equal && graph_.is_constant(test.operands()[1])) {
      bits = graph_[test.operands()[1]].immediate;
      tested = test.operands()[0];
    }
    const uint64_t mask = low_bits(graph_.width(tested));
    if (graph_[tested].kind == TermKind::Extract && graph_[tested].immediate == 0)
      tested = graph_[tested].operands()[0];
    if (graph_[tested].kind != TermKind::Input) return add_program(MatchStep::Kind::Condition, condition);
    add({.kind = is_negated ? MatchStep::Kind::CellIsNot : MatchStep::Kind::CellIs,
         .operand = static_cast<uint16_t>(graph_[tested].immediate),
         .mask = mask,
         .bits = bits});
  }

  ResultField field(Term term) {
    if (term == Term::None) return {};
    const TermNode& node = graph_[term];
    if (node.kind == TermKind::Constant) return {.constant = node.immediate};
    if (node.kind == TermKind::Input) return {.cell = static_cast<uint16_t>(node.immediate)};
    outputs_.push_back(term);
    return {.cell = static_cast<uint16_t>(4 * rule_.match.size() + outputs_.size() - 1)};
  }

  void compile_result() {
    compiled_.build.resize(rule_.result.size());
    for (size_t i = 0; i < rule_.result.size(); ++i) {
      const ResultNode& node = rule_.result[i];
      BuildStep& step = compiled_.build[i];
      if (node.kind == ResultNode::Kind::New) {
        compile_new_value(node, std::span(terms_).subspan(4 * i, 4), i + 1 == rule_.result.size(), step);
        continue;
      }
      step.kind = BuildStep::Kind::Existing;
      step.value = node.kind == ResultNode::Kind::Computed
                       ? field(terms_[4 * i])
                       : ResultField{.cell = static_cast<uint16_t>(match_input(node.matched, MatchField::Value))};
      if (step.value.cell == 0) reject("the result uses the value that it replaces");
    }
    if (!outputs_.empty()) compiled_.result_program.emplace(graph_, outputs_);

    const OpInfo &matched = ops_[rule_.match[0].op], &made = ops_[compiled_.build.back().op];
    if (matched.is_block != made.is_block || (made.is_block && matched.successors != made.successors)) {
      reject("a block must be replaced by a block with as many successors, and a value by a value");
    }
  }

  void compile_new_value(const ResultNode& node, std::span<const Term> terms, bool is_root, BuildStep& step) {
    step.op = node.op;
    step.args = node.args;
    step.type = field(terms[1]);
    step.aux_int = field(terms[2]);
    step.aux = field(terms[3]);
    if (must_be_unique(node.op) || (is_integer_constant(node.op) && !is_root)) step.kind = BuildStep::Kind::Shared;
    if (node.type != Term::None) return;
    const OpInfo& op = ops_[node.op];
    if (is_root) {
      step.typing = BuildStep::Typing::OfRoot;
    } else if (std::ranges::any_of(op.results, [](Operand result) { return default_type(result) == nullptr; })) {
      reject(fmt::format("{} needs a <type> in the result", op.name));
    } else if (op.results.size() == 1) {
      step.type.constant = reinterpret_cast<uint64_t>(default_type(op.results[0]));
    } else {
      step.typing = BuildStep::Typing::DefaultTuple;
    }
  }

  // Returns whether the result node is a memory that the match reads below its root, and only there.
  bool note_older_memory(const ResultNode& node, bool is_replaced) {
    if (node.kind != ResultNode::Kind::Matched) return false;
    for (size_t i = 0; i < rule_.match.size(); ++i) {
      const MatchNode& consumer = rule_.match[i];
      if (consumer.args.empty() || consumer.args.back() != node.matched || !takes_memory(ops_[consumer.op])) continue;
      if (i == 0) return false;
      compiled_.older_memories.push_back({static_cast<uint8_t>(node.matched), static_cast<uint8_t>(i), is_replaced});
      return true;
    }
    return false;
  }

  void find_older_memories() {
    note_older_memory(rule_.result.back(), true);
    for (size_t i = rule_.result.size(); i-- > 0;) {
      BuildStep& step = compiled_.build[i];
      if (step.kind != BuildStep::Kind::New) continue;
      const OpInfo& op = ops_[step.op];
      if (takes_memory(op) && note_older_memory(rule_.result[step.args.back()], gives_memory(op))) {
        step.reads_older_memory |= !gives_memory(op);
      }
      if (!step.reads_older_memory) continue;
      if (op.has_effect || op.has_precondition || op.is_block) compiled_.may_move_to_memory = false;
      for (const uint16_t arg : step.args) compiled_.build[arg].reads_older_memory = true;
    }
  }

  CompiledRule& compiled_;
  const Rule& rule_;
  const OpTable& ops_;
  QueryContext context_;
  TermGraph graph_;
  std::vector<Term> terms_;  // Four for each result node, then the conditions, then `crashes`.
  std::span<const Term> conditions_;
  Term crashes_ = Term::None;
  std::vector<Term> outputs_;
  bool past_phi_ = false;
};

}  // namespace

CompiledRule::CompiledRule(const Rule& source, const OpTable& ops, const Machine& machine, bool is_optional,
                           bool is_trusted)
    : rule(source) {
  match.reserve(source.match.size() + source.conditions.size() + 3);
  RuleCompiler(*this, ops, machine).compile(is_optional, is_trusted);
}

bool order_matters(const Rule& rule, size_t node, const OpTable& ops) {
  const std::vector<uint16_t>& args = rule.match[node].args;
  if (!ops[rule.match[node].op].commutative || args.empty()) return false;
  if (args.size() == 1) return true;
  const auto matches_anything = [&](uint16_t child) {
    size_t parents = 0;
    for (const MatchNode& other : rule.match) parents += std::ranges::count(other.args, child);
    return parents == 1 && rule.match[child].op == Op::Invalid;
  };
  return args[0] != args[1] && !(rule.conditions.empty() && matches_anything(args[0]) && matches_anything(args[1]));
}

}  // namespace assay
