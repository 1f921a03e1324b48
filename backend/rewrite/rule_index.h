// Finds the few rules that can match a value, from its op and the ops of its arguments.
#pragma once

#include "backend/rewrite/compiled_rule.h"
#include "backend/rewrite/constant_folder.h"
#include "backend/rewrite/once.h"
#include "backend/rewrite/rule_book.h"

namespace assay {

// The rules with one root op. Each argument's op selects a set of candidates, and the sets are intersected.
class Dispatch {
 public:
  struct Candidate {
    uint32_t rule;
    bool is_swapped;  // The root's first two arguments.
  };

  Dispatch(std::span<const uint32_t> numbers, std::span<const Rule> rules, const OpTable& ops);

  // Calls `attempt` on the candidates in order, until it returns true.
  template <class Attempt>
  bool any_candidate(const Value* v, Attempt&& attempt) const {
    std::array<const uint64_t*, indexed_args> sets{};
    for (size_t i = 0; i < arg_count_; ++i) {
      const size_t op = i < v->arg_count() ? static_cast<size_t>(v->arg(i)->op) : 0;
      sets[i] = &sets_[words_ * set_numbers_[op * arg_count_ + i]];
    }
    for (size_t word = 0; word < words_; ++word) {
      uint64_t bits = sets[0][word];
      for (size_t i = 1; i < arg_count_; ++i) bits &= sets[i][word];
      for (; bits != 0; bits &= bits - 1) {
        if (attempt(candidates_[64 * word + std::countr_zero(bits)])) return true;
      }
    }
    return false;
  }

 private:
  static constexpr size_t indexed_args = 3;

  size_t arg_count_ = 1;
  size_t words_ = 0;
  std::vector<uint16_t> set_numbers_;  // By op, then argument.
  std::vector<uint64_t> sets_;         // words_ each: a bit for each candidate.
  std::vector<Candidate> candidates_;
};

// A rule set, by root op.
struct RuleGroup {
  struct Root {
    std::vector<uint32_t> rules;
    Once<Dispatch> dispatch;
  };
  std::vector<std::unique_ptr<Root>> roots;  // Empty if the set is.
};

// What a RuleBook holds. A dispatch table or a built-in rule is compiled when a value first needs it.
class RuleIndex {
 public:
  RuleIndex(const Target& target, std::span<const SourceFile> user_rules);

  const Machine& machine() const { return machine_; }
  std::span<const Rule> rules() const { return rules_; }
  bool is_optional(size_t number) const { return optional_[number]; }
  const RuleGroup& group(RuleSet set) const { return groups_[static_cast<size_t>(set)]; }
  const RuleGroup& user_group() const { return user_group_; }
  const ConstantFolder& folder() const { return folder_; }

  const Dispatch& dispatch(const RuleGroup::Root& root) const {
    return root.dispatch.get([&] { return std::make_unique<Dispatch>(root.rules, rules_, ops_); });
  }
  const CompiledRule& compiled(size_t number) const {
    return compiled_[number].get([&] {
      return std::make_unique<CompiledRule>(rules_[number], ops_, machine_, optional_[number], number >= user_count_);
    });
  }

 private:
  void add(std::vector<Rule> rules, RuleSet set, bool is_optional);
  void add_to_group(RuleGroup& group, uint32_t number) const;

  const OpTable& ops_;
  Machine machine_;
  std::vector<Rule> rules_;  // The user's are first.
  size_t user_count_ = 0;
  std::vector<bool> optional_;
  std::vector<Once<CompiledRule>> compiled_;
  std::array<RuleGroup, static_cast<size_t>(RuleSet::Late) + 1> groups_;
  RuleGroup user_group_;
  ConstantFolder folder_;
};

}  // namespace assay
