// Sums tallies and rule counters into a report.
#include "fuzz/campaign/totals.h"

namespace assay {

Totals::Totals(const Subjects& subjects) {
  for (const Subject& subject : subjects) report_.checks_by_target[std::string(subject.target.name())] = 0;
}

double Totals::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Totals::add(uint64_t functions, const Tally& tally, const std::function<void(CheckReport&)>& then) {
  const std::scoped_lock lock(mutex_);
  report_.functions += functions;
  for (const Tally::Check& check : tally.checks) ++report_.checks_by_target[std::string(check.subject->target.name())];
  report_.runs.compared += tally.runs.compared;
  report_.runs.panicked += tally.runs.panicked;
  report_.runs.invalid += tally.runs.invalid;
  report_.runs.out_of_fuel += tally.runs.out_of_fuel;
  report_.seconds = seconds();
  if (then) then(report_);
}

void Totals::add_rule_counts(const Checker& checker) {
  const std::scoped_lock lock(mutex_);
  checker.for_each_rewriter([&](const Subject& subject, const Rewriter& rewriter) {
    for (size_t number = 0; number < rewriter.fired.size(); ++number) {
      const RuleReference rule = subject.reference_to(number);
      fired_[{rule.file, rule.line, rule.text}] += rewriter.fired[number];
    }
  });
}

CheckReport Totals::finish(std::vector<Finding> findings) {
  report_.seconds = seconds();
  report_.findings = std::move(findings);
  for (const auto& [rule, fired] : fired_)
    report_.rules.push_back({{std::get<0>(rule), std::get<1>(rule), std::get<2>(rule)}, fired});
  return std::move(report_);
}

}  // namespace assay
