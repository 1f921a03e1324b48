// The checks are numbered, and cut into stretches of equal length. The seed chooses one check of each stretch.
#include "fuzz/campaign/validation_sample.h"

#include <algorithm>
#include <cmath>

#include "fuzz/campaign/file_validation.h"
#include "fuzz/gen/random.h"

namespace assay {
namespace {

constexpr uint32_t max_usual_size = 1000;  // A larger function can hold up its batch for many seconds.

// A campaign does better to go on to another function than to wait for a hard proof.
constexpr ValidationLimits limits{
    .solver_effort = 100'000, .search_effort = 1'000'000, .open_lemmas = 2, .work = 1'000'000};

// About a fifth of a campaign's time. The time of a proof grows faster with the size than that of a check.
uint32_t usual_one_in(uint32_t size) {
  const double ratio = std::max(1.0, size / 100.0);
  return size > max_usual_size ? 0 : static_cast<uint32_t>(300 * ratio * std::sqrt(ratio));
}

}  // namespace

ValidationSample::ValidationSample(const FuzzSettings& settings, const Subjects& subjects)
    : seed_(settings.seed), one_in_(settings.validate_one_in.value_or(usual_one_in(settings.size))) {
  for (const Subject& subject : subjects) subjects_.push_back(&subject);
  std::ranges::sort(subjects_, {}, [](const Subject* subject) { return subject->target.name(); });
}

// That of the first stretch is of the first program, so that the shortest campaign has one.
bool ValidationSample::is_chosen(uint64_t check) const {
  if (one_in_ == 0) return false;
  const uint64_t stretch = check / one_in_;
  const uint64_t choices = stretch == 0 ? std::min<uint64_t>(one_in_, subjects_.size()) : one_in_;
  return Random(~seed_, stretch).below(choices) == check % one_in_;
}

ValidationSample::Result ValidationSample::validate(uint64_t program, const Function& f, StepCounts& counts) {
  Result result;
  for (size_t i = 0; i < subjects_.size(); ++i) {
    if (!is_chosen(program * subjects_.size() + i)) continue;
    const Subject& subject = *subjects_[i];
    PipelineValidator& validator =
        validators_.try_emplace(&subject, subject.target, subject.rules, limits).first->second;
    const PipelineValidator::Tests tests = tests_for(f);
    ++counts.functions;
    for (auto& [record, run] : validator.validate_passes(f, std::ref(tests))) {
      counts.add(record);
      result.has_fault |= is_fault(record.verdict);
      if (!result.counterexample) result.counterexample = std::move(run);
    }
  }
  return result;
}

}  // namespace assay
