// One numbering for the rules of several subjects, which share the generic ones.
#pragma once

#include "fuzz/campaign/checker.h"

namespace assay {

// Immutable, so threads share it.
class RuleCensus {
 public:
  explicit RuleCensus(const Subjects& subjects);

  const std::vector<RuleReference>& rules() const { return rules_; }  // In order of file and line.
  size_t number_of(const Subject& subject, size_t rule) const { return numbers_.at(&subject)[rule]; }
  // Adds how often each rule has fired in the checker's whole life.
  void add_firings(const Checker& checker, std::vector<uint64_t>& fired) const;

 private:
  std::vector<RuleReference> rules_;
  std::map<const Subject*, std::vector<size_t>> numbers_;
};

}  // namespace assay
