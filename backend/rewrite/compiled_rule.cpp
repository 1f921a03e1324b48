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

template <class T>
std::span<const T> copy_to(std::pmr::memory_resource& arena, const std::vector<T>& items) {
  if (items.empty()) return {};
  T* copy = static_cast<T*>(arena.allocate(items.size() * sizeof(T), alignof(T)));
  std::ranges::uninitialized_copy(items, std::span(copy, items.size()));
  return {copy, items.size()};
}

class RuleCompiler {
 public:
  RuleCompiler(CompiledRule& compiled, const OpTable& ops, const Machine& machine)
      : compiled_(compiled), rule_(compiled.rule), ops_(ops), context_{.machine = machine} {}

  void compile(const RuleOptions& options, std::pmr::memory_resource& arena) {
    if (std::max(rule_.match.size(), rule_.result.size()) > max_rule_nodes) {
      reject(fmt::format("a side of a rule may have at most {} values", max_rule_nodes));
    }
    specialise(options.is_trusted);
    const auto is_false = [&](Term term) { return graph_.is_constant(term, 0); };
    const bool may_crash = crashes_ != Term::None && !is_false(crashes_);
    if (!may_crash && std::ranges::any_of(conditions_, is_false)) {
      compiled_.filter.type_classes = 0;
      return;
    }
    compile_structure();
    if (may_crash) add_program(MatchStep::Kind::Crash, crashes_);
    for (const Term condition : conditions_) compile_condition(condition);
    if (may_crash) compiled_.filter = {};
    add({MatchStep::Kind::Succeed});
    compile_result();
    if (options.is_optional && !rule_.result_block) find_older_memories();
    compiled_.match = copy_to(arena, match_).data();
    compiled_.build = copy_to(arena, build_);
    compiled_.build_args = copy_to(arena, build_args_);
    compiled_.older_memories = copy_to(arena, older_memories_);
  }

 private:
  [[noreturn]] void reject(std::string_view cause) const { throw InputError(rule_.position, cause); }

  void add(MatchStep step) {
    step.may_change |= past_phi_;
    match_.push_back(step);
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
    compiled_.node_count = rule_.match.size();
    compiled_.root_args.fill(compiled_.node_count);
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
        if (parent == 0 && i < indexed_args && !bound[child]) {
          compiled_.root_args[i] = child;
        } else {
          add({bound[child] ? MatchStep::Kind::Same : MatchStep::Kind::Bind, child, parent, static_cast<uint8_t>(i),
               static_cast<uint16_t>(rule_.match[child].op)});
        }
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
    const Program& program = compiled_.programs.emplace_back(graph_, roots);
    if (kind != MatchStep::Kind::Condition) return;
    const MatchField field = ops_[rule_.match[0].op].aux == AuxKind::Type ? MatchField::Aux : MatchField::Type;
    const ClassVerdicts verdicts = decide_by_type_class(graph_, term, program, match_input(0, field), context_.machine);
    match_.back().mask = verdicts.always;
    compiled_.filter.type_classes &= ~verdicts.never;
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

    const std::optional<Parameter>& aux_int = ops_[rule_.match[0].op].aux_int;
    if (graph_[tested].immediate != match_input(0, MatchField::AuxInt) || !aux_int) return;
    const bool passes_zero = (bits == 0) != is_negated;
    const uint64_t all_bits = low_bits(operand_bits(aux_int->operand, 8));
    const bool passes_only_zero = passes_zero && mask >= all_bits && all_bits != 0 && (!is_negated || mask == 1);
    compiled_.filter.takes_zero_aux_int &= passes_zero;
    compiled_.filter.takes_other_aux_int &= !passes_only_zero;
  }

  void set_field(BuildStep& step, BuildStep::Field field, Term term) {
    if (term == Term::None) return;
    const TermNode& node = graph_[term];
    if (node.kind == TermKind::Constant) {
      step.constants[field] = node.immediate;
    } else if (node.kind == TermKind::Input) {
      step.cells[field] = node.immediate;
    } else {
      step.cells[field] = 4 * rule_.match.size() + outputs_.size();
      outputs_.push_back(term);
    }
  }

  void compile_result() {
    build_.resize(rule_.result.size());
    for (size_t i = 0; i < rule_.result.size(); ++i) {
      const ResultNode& node = rule_.result[i];
      BuildStep& step = build_[i];
      if (node.kind == ResultNode::Kind::New) {
        compile_new_value(node, std::span(terms_).subspan(4 * i, 4), i + 1 == rule_.result.size(), step);
        continue;
      }
      step.kind = BuildStep::Kind::Existing;
      const bool is_matched = node.kind == ResultNode::Kind::Matched;
      set_field(step, BuildStep::Handle,
                is_matched ? graph_.input(64, match_input(node.matched, MatchField::Value)) : terms_[4 * i]);
      if (step.cells[BuildStep::Handle] == 0) reject("the result uses the value that it replaces");
    }
    const ResultNode& root = rule_.result.back();
    const auto matched_node = [&](uint16_t arg) {
      return rule_.result[arg].kind == ResultNode::Kind::Matched ? int{rule_.result[arg].matched} : -1;
    };
    compiled_.keeps_args = build_.back().kind == BuildStep::Kind::New && !rule_.result_block &&
                           !rule_.match[0].more_args &&
                           std::ranges::equal(root.args, rule_.match[0].args, {}, matched_node);
    compiled_.has_result_program = !outputs_.empty();
    if (compiled_.has_result_program) compiled_.programs.emplace_back(graph_, outputs_);

    const OpInfo &matched = ops_[rule_.match[0].op], &made = ops_[build_.back().op];
    if (matched.is_block != made.is_block || (made.is_block && matched.successors != made.successors)) {
      reject("a block must be replaced by a block with as many successors, and a value by a value");
    }
  }

  void compile_new_value(const ResultNode& node, std::span<const Term> terms, bool is_root, BuildStep& step) {
    step.op = node.op;
    if (node.args.size() > max_rule_nodes) reject("a value of a result has too many arguments");
    step.first_arg = build_args_.size();
    step.arg_count = node.args.size();
    build_args_.insert(build_args_.end(), node.args.begin(), node.args.end());
    set_field(step, BuildStep::Handle, terms[1]);
    set_field(step, BuildStep::AuxInt, terms[2]);
    set_field(step, BuildStep::Aux, terms[3]);
    if (must_be_unique(node.op) || (is_integer_constant(node.op) && !is_root)) step.kind = BuildStep::Kind::Shared;
    if (node.type != Term::None) return;
    const OpInfo& op = ops_[node.op];
    if (is_root) {
      step.cells[BuildStep::Handle] = match_input(0, MatchField::Type);
    } else if (std::ranges::any_of(op.results, [](Operand result) { return default_type(result) == nullptr; })) {
      reject(fmt::format("{} needs a <type> in the result", op.name));
    } else if (op.results.size() == 1) {
      step.constants[BuildStep::Handle] = reinterpret_cast<uint64_t>(default_type(op.results[0]));
    } else {
      step.is_default_tuple = true;
    }
  }

  // Returns whether the result node is a memory that the match reads below its root, and only there.
  bool note_older_memory(const ResultNode& node, bool is_replaced) {
    if (node.kind != ResultNode::Kind::Matched) return false;
    for (size_t i = 0; i < rule_.match.size(); ++i) {
      const MatchNode& consumer = rule_.match[i];
      if (consumer.args.empty() || consumer.args.back() != node.matched || !takes_memory(ops_[consumer.op])) continue;
      if (i == 0) return false;
      older_memories_.push_back({static_cast<uint8_t>(node.matched), static_cast<uint8_t>(i), is_replaced});
      return true;
    }
    return false;
  }

  void find_older_memories() {
    note_older_memory(rule_.result.back(), true);
    for (size_t i = rule_.result.size(); i-- > 0;) {
      BuildStep& step = build_[i];
      if (step.kind != BuildStep::Kind::New) continue;
      const OpInfo& op = ops_[step.op];
      if (takes_memory(op) && note_older_memory(rule_.result[rule_.result[i].args.back()], gives_memory(op))) {
        step.reads_older_memory |= !gives_memory(op);
      }
      if (!step.reads_older_memory) continue;
      if (op.has_effect || op.has_precondition || op.is_block) compiled_.may_move_to_memory = false;
      for (const uint16_t arg : rule_.result[i].args) build_[arg].reads_older_memory = true;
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
  std::vector<MatchStep> match_;
  std::vector<BuildStep> build_;
  std::vector<uint8_t> build_args_;
  std::vector<OlderMemory> older_memories_;
  bool past_phi_ = false;
};

}  // namespace

CompiledRule::CompiledRule(const Rule& source, const RuleOptions& options, const OpTable& ops, const Machine& machine,
                           std::pmr::memory_resource& arena)
    : number(options.number),
      result_block(source.result_block.value_or(0)),
      swaps_successors(source.swaps_successors),
      rule(source) {
  RuleCompiler(*this, ops, machine).compile(options, arena);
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
