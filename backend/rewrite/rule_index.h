// What a RuleBook holds: its rules, by set and by root op.
#pragma once

#include "backend/rewrite/candidates.h"
#include "backend/rewrite/constant_folder.h"
#include "backend/rewrite/once.h"
#include "backend/rewrite/rule_book.h"

namespace assay {

struct RuleTable {
  // What a Rewriter needs of an op, in one byte, since it looks for every value.
  enum class Root : uint8_t { NoRules, Plain, HasTypeAux };

  explicit RuleTable(size_t op_count) : roots(op_count), rules(op_count), candidates(op_count) {}

  std::vector<Root> roots;
  std::vector<std::vector<uint32_t>> rules;
  std::vector<Once<CandidateList>> candidates;
};

// The built-in rules for an op are compiled when a value first needs them.
class RuleIndex {
 public:
  // There is a group for each RuleSet, and one for the user's rules alone.
  static constexpr size_t user_group = static_cast<size_t>(RuleSet::Late) + 1;
  static constexpr size_t group_count = user_group + 1;

  RuleIndex(const Target& target, std::span<const SourceFile> user_rules);

  const Machine& machine() const { return machine_; }
  size_t size() const { return rules_.size(); }
  const Rule& rule(size_t number) const { return *rules_[number]; }
  bool is_optional(size_t number) const { return optional_[number]; }
  size_t user_count() const { return user_count_; }
  const RuleTable* group(size_t number) const { return groups_[number].get(); }  // Null if it has no rules.
  const ConstantFolder& folder() const { return folder_; }

  const CandidateList& candidates(const RuleTable& group, Op root) const;

 private:
  void add(std::span<const Rule> rules, RuleSet set, bool is_optional);
  void add_to_group(std::unique_ptr<RuleTable>& group, uint32_t number) const;

  const OpTable& ops_;
  Machine machine_;
  std::vector<std::vector<Rule>> own_rules_;  // Those that other targets do not share.
  std::vector<const Rule*> rules_;            // The user's are first.
  size_t user_count_ = 0;
  std::vector<bool> optional_;
  std::array<std::unique_ptr<RuleTable>, group_count> groups_;
  ConstantFolder folder_;
};

}  // namespace assay
