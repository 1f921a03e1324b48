// A rule is known by its file, line and text.
#include "fuzz/campaign/rule_census.h"

namespace assay {

RuleCensus::RuleCensus(const Subjects& subjects) {
  std::map<RuleReference, std::vector<size_t*>> uses;
  for (const Subject& subject : subjects) {
    std::vector<size_t>& numbers = numbers_[&subject];
    numbers.resize(subject.rules.size());
    for (size_t rule = 0; rule < numbers.size(); ++rule) uses[subject.reference_to(rule)].push_back(&numbers[rule]);
  }
  for (const auto& [rule, numbers] : uses) {
    for (size_t* number : numbers) *number = rules_.size();
    rules_.push_back(rule);
  }
}

void RuleCensus::add_firings(const Checker& checker, std::vector<uint64_t>& fired) const {
  fired.resize(rules_.size());
  checker.for_each_rewriter([&](const Subject& subject, const Rewriter& rewriter) {
    const std::vector<size_t>& numbers = numbers_.at(&subject);
    for (size_t rule = 0; rule < numbers.size(); ++rule) fired[numbers[rule]] += rewriter.fired[rule];
  });
}

}  // namespace assay
