// Keeps one finding for each cause.
#include "fuzz/campaign/triage.h"

namespace assay {

const Finding* Triage::count_if_seen(const std::string& key, uint64_t program) {
  const std::scoped_lock lock(mutex_);
  const auto seen = groups_.find(key);
  if (seen == groups_.end() || program < seen->second.order) return nullptr;
  ++seen->second.occurrences;
  return &seen->second;
}

Finding& Triage::add(const std::string& key, Finding finding) {
  if (options_.baseline.contains(finding.cause)) finding.status = Finding::Status::Known;
  return groups_[key] = std::move(finding);
}

void Triage::adopt(Finding finding) {
  const std::scoped_lock lock(mutex_);
  const std::string cause = finding.cause;
  const Finding& adopted = add(cause, std::move(finding));
  if (options_.announce) options_.announce(adopted);
}

const Finding& Triage::report(Suspect suspect, const std::string& group) {
  if (const Finding* seen = count_if_seen(group + suspect.finding.cause, suspect.program)) return *seen;
  if (suspect.reduce) suspect.reduce(suspect.finding);
  const std::string key = group + suspect.finding.cause;
  // One that was known by its likeness has no case, and so cannot take the place of a later program's.
  const uint64_t place = suspect.finding.case_text.empty() ? UINT64_MAX : suspect.program;
  if (const Finding* seen = count_if_seen(key, place)) return *seen;

  const std::scoped_lock lock(mutex_);
  Finding& finding = add(key, std::move(suspect.finding));
  finding.order = suspect.program;
  std::exception_ptr unsaved;
  try {
    if (options_.save) options_.save(finding);
  } catch (const std::exception&) {
    unsaved = std::current_exception();
    finding.case_path.clear();
  }
  if (options_.announce) options_.announce(finding);
  if (unsaved) std::rethrow_exception(unsaved);
  return finding;
}

std::vector<Finding> Triage::findings() const {
  const std::scoped_lock lock(mutex_);
  std::multimap<uint64_t, const Finding*> ordered;
  for (const auto& [key, finding] : groups_) ordered.emplace(finding.order, &finding);
  std::vector<Finding> findings;
  for (const auto& [order, finding] : ordered) findings.push_back(*finding);
  return findings;
}

size_t Triage::size() const {
  const std::scoped_lock lock(mutex_);
  return groups_.size();
}

}  // namespace assay
