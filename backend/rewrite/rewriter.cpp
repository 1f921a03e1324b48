// Rewrites a function to a fixed point.
//
// A sweep settles each value after its operands: it applies the first rule that matches, settles the values that the
// rule made, and tries again until none matches. So one sweep does nearly everything, in linear time. Only a phi, or a
// value on which a rule failed for a reason that can change (a use count), is tried again afterwards; another sweep
// follows if a rule then applies.
#include <fmt/core.h>

#include <algorithm>

#include "backend/passes/pass.h"
#include "backend/rewrite/graph_editor.h"
#include "backend/rewrite/rule_index.h"

namespace assay {

struct Rewriter::State {
  // Rules that terminate stay far below both limits, which also grow with the function.
  static constexpr uint64_t base_generations = 1000;
  static constexpr uint64_t base_rewrites = 200'000;
  static constexpr uint64_t rewrites_for_each_value = 200;

  struct Mark {
    uint32_t sweep = 0;       // The last that reached the value.
    uint32_t generation = 0;  // How many rewrites, one of the result of another, led to the value.
  };
  struct Frame {
    Value* value;
    uint32_t next_arg;
  };

  State(Rewriter& rewriter, const RuleIndex& rule_index) : owner(rewriter), index(rule_index), match(index.machine()) {}

  void run(Function& function, size_t group_number) {
    group = index.group(group_number);
    if (group == nullptr) return;
    f = &function;
    candidates_by_group[group_number].resize(group->roots.size());
    first_candidates = candidates_by_group[group_number].data();
    folds = group_number == static_cast<size_t>(RuleSet::Generic);
    rewrites = 0;
    rewrite_limit = base_rewrites + rewrites_for_each_value * f->value_limit();
    generation_limit = base_generations + f->value_limit();
    sweep_number = 0;
    marks.assign(f->value_limit(), {});
    order.assign(f->postorder().rbegin(), f->postorder().rend());
    stack.clear();
    editor.start(function);
    do {
      sweep();
    } while (retry());
    editor.finish();
  }

  void sweep() {
    ++sweep_number;
    phis.clear();
    doubtful.clear();
    for (Block* block : order) {
      for (size_t i = 0; i < block->values.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
        Value* v = block->values[i];
        if (!is_reached(v) && !editor.delete_if_unused(v)) settle(v);
      }
      settle(block->terminator);
    }
  }

  // Returns whether a rule applied.
  bool retry() {
    const uint64_t before = rewrites;
    for (std::vector<Value*>* list : {&phis, &doubtful}) {
      // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
      for (size_t i = 0, count = list->size(); i < count; ++i) settle((*list)[i]);
    }
    return rewrites != before;
  }

  bool is_reached(const Value* v) const { return marks[v->id].sweep == sweep_number; }

  void settle(Value* v) {
    marks[v->id].sweep = sweep_number;
    for (uint32_t next_arg = 0;;) {
      if (next_arg < v->arg_count()) {
        Value* arg = v->arg(next_arg);
        if (is_reached(arg)) {
          if (arg->op == Op::Copy) {
            editor.bypass_copy(v, next_arg);
          } else {
            ++next_arg;
          }
        } else if (v->op == Op::Phi) {
          ++next_arg;  // It comes round a loop.
        } else {
          stack.push_back({v, next_arg});
          v = arg;
          next_arg = 0;
          marks[v->id].sweep = sweep_number;
        }
      } else if (rewrite_once(v)) {
        next_arg = 0;
      } else if (stack.empty()) {
        return;
      } else {
        v = stack.back().value;
        next_arg = stack.back().next_arg;
        stack.pop_back();
      }
    }
  }

  [[gnu::always_inline]] bool rewrite_once(Value* v) {
    match.may_change = false;
    if (!(folds && ConstantFolder::may_fold(v) && fold(v)) && !apply_first_match(v)) {
      if (v->op == Op::Phi) {
        phis.push_back(v);
      } else if (match.may_change) {
        doubtful.push_back(v);
      }
      return false;
    }
    const uint32_t generation = ++marks[v->id].generation;
    while (marks.size() < f->value_limit()) marks.push_back({.generation = generation});
    if (++rewrites > rewrite_limit || generation > generation_limit) report_runaway(v);
    editor.delete_if_unused(v);  // It may have lost its effect.
    return true;
  }

  bool fold(Value* v) {
    ConstantFolder::Results constants;
    if (!index.folder().fold(v, constants, match.environment) || (owner.gate && !owner.gate(nullptr))) return false;
    editor.replace_by_constants(v, constants);
    return true;
  }

  bool apply_first_match(Value* v) {
    const auto op = static_cast<size_t>(v->op);
    if (group->roots[op] == RuleTable::Root::NoRules) return false;
    match.start(v, group->roots[op] == RuleTable::Root::HasTypeAux);
    const uint64_t key = Candidate::key_of(match);
    const Candidate*& first = first_candidates[op];
    if (first == nullptr) first = index.candidates(*group, v->op).first();
    for (const Candidate* candidate = first;; ++candidate) {
      if (!candidate->admits(key)) continue;
      const CompiledRule* rule = candidate->rule();
      if (rule == nullptr) return false;
      if (owner.disabled[rule->number] != 0 || !match.run(*rule, candidate->is_swapped())) continue;
      if (owner.gate && index.is_optional(rule->number) && !owner.gate(&index.rule(rule->number))) continue;
      if (owner.allowance == 0) return false;
      --owner.allowance;
      editor.apply(*rule, match);
      ++owner.fired[owner.last_applied = rule->number];
      recent[recent_count++ % recent.size()] = rule->number;
      return true;
    }
  }

  // The limits are far above the length of `recent`, so by now it holds only the rules that keep firing.
  [[noreturn]] void report_runaway(const Value* v) const {
    std::vector<uint32_t> numbers(recent.begin(), recent.end());
    std::ranges::sort(numbers);
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
    std::string message = "these rules go round in a cycle, or grow the function without end:";
    for (const uint32_t number : numbers) {
      const Rule& rule = index.rule(number);
      message += fmt::format("\n  {}:{}: {}", rule.position.file, rule.position.line, rule.text);
    }
    throw CompilerFault(message, v);
  }

  Rewriter& owner;
  const RuleIndex& index;
  Function* f = nullptr;
  const RuleTable* group = nullptr;
  bool folds = false;
  // By op: this thread's shortcut into the index.
  std::array<std::vector<const Candidate*>, RuleIndex::group_count> candidates_by_group;
  const Candidate** first_candidates = nullptr;

  uint32_t sweep_number = 0;
  std::vector<Mark> marks;  // By value id.
  std::vector<Block*> order;
  std::vector<Frame> stack;
  std::vector<Value*> phis, doubtful;

  uint64_t rewrites = 0, rewrite_limit = 0, generation_limit = 0;
  uint64_t recent_count = 0;
  std::array<uint32_t, 256> recent{};

  Match match;
  GraphEditor editor;
};

Rewriter::Rewriter(const RuleBook& book)
    : fired(book.size()), disabled(book.size()), state_(std::make_unique<State>(*this, *book.index_)) {}
Rewriter::~Rewriter() = default;

const ConstantFolder& Rewriter::folder() const { return state_->index.folder(); }
Environment& Rewriter::environment() { return state_->match.environment; }

void Rewriter::rewrite(Function& f, RuleSet set, std::string_view pass) {
  // Unreachable code may define a value in terms of itself, on which no rule need terminate.
  if (f.postorder().size() != f.blocks.size()) eliminate_dead_code(f);
  QueryContext& queries = state_->match.environment.queries;
  queries.types = &f.types();
  queries.pass = pass;
  // No built-in rule may take away a match before the user's rules have seen it.
  if (set == RuleSet::Generic) state_->run(f, RuleIndex::user_group);
  state_->run(f, static_cast<size_t>(set));
}

}  // namespace assay
