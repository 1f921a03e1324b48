// Reads rules, and keeps those that can be planted.
#include "fuzz/gen/rule_direction.h"

#include "backend/rewrite/rule_book.h"

namespace assay {

RuleDirection::RuleDirection(std::span<const SourceFile> user_rules) {
  const RuleReader reader(generic_ops());
  const auto read = [&](const SourceFile& file, std::deque<RulePattern>& patterns) {
    for (Rule& rule : reader.read(file)) {
      if (rule.unsupported.empty() && !patterns.emplace_back(std::move(rule)).can_be_planted()) patterns.pop_back();
    }
  };
  for (const RuleFile& file : builtin_rule_files()) {
    if (file.set == RuleSet::Generic || file.set == RuleSet::Division) read(file.source, built_in_);
  }
  for (const SourceFile& file : user_rules) read(file, user_);
}

const RulePattern& RuleDirection::choose(Random& random) const {
  const std::deque<RulePattern>& patterns = has_user_rules() && !random.one_in(4) ? user_ : built_in_;
  return patterns[random.below(patterns.size())];
}

}  // namespace assay
