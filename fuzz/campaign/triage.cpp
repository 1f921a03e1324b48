// Groups, reduces and saves failures.
#include "fuzz/campaign/triage.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <openssl/sha.h>

#include "backend/source/output.h"

namespace assay {
namespace {

std::string shell_word(const std::string& text) {
  const bool plain = std::ranges::all_of(
      text, [](unsigned char c) { return std::isalnum(c) != 0 || std::strchr("_./+,=:@-", c) != nullptr; });
  if (plain) return text.starts_with('-') ? "./" + text : text;
  return (text.starts_with('-') ? "./'" : "'") + absl::StrReplaceAll(text, {{"'", "'\\''"}}) + "'";
}

std::string short_digest(const std::string& text) {
  unsigned char digest[SHA_DIGEST_LENGTH];
  SHA1(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest);
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest), 5});
}

// A rule is one cause on every target. A pass may be wrong in its own way on each.
std::string cause_of(const Finding& finding) {
  if (finding.rule) return fmt::format("{}:{}", finding.rule->file, finding.rule->line);
  if (finding.kind == Finding::Kind::Expectation) return finding.origin;
  return fmt::format("{} {} {}", kind_name(finding.kind), finding.pass, finding.target);
}

}  // namespace

std::string replay_command(const std::string& case_path, const std::string& target,
                           std::span<const std::string> rule_paths) {
  std::string command = fmt::format("assay check {} --targets {}", shell_word(case_path), target);
  for (const std::string& path : rule_paths) command += " --rules " + shell_word(path);
  return command;
}

void Triage::report(Diagnosis diagnosis, const std::string& group, uint64_t order, Examiner* examiner) {
  Finding& finding = diagnosis.finding;
  const std::string key = group + cause_of(finding);
  std::unique_lock lock(mutex_);
  if (const auto known = groups_.find(key); known != groups_.end()) {
    ++known->second.finding.occurrences;
    return;
  }
  lock.unlock();
  if (examiner != nullptr) examiner->reduce(diagnosis);
  lock.lock();
  save(finding);
  if (options_.on_finding) options_.on_finding(finding);
  groups_.emplace(key, Group{order, std::move(finding)});
}

void Triage::save(Finding& finding) const {
  finding.case_path = options_.out / "findings" / short_digest(finding.case_text) / "case.ssa";
  finding.replay = replay_command(finding.case_path, finding.target, options_.rule_paths);
  write_file(finding.case_path, finding.case_text);
}

std::vector<Finding> Triage::findings() const {
  const std::scoped_lock lock(mutex_);
  std::multimap<uint64_t, const Finding*> ordered;
  for (const auto& [key, group] : groups_) ordered.emplace(group.order, &group.finding);
  std::vector<Finding> findings;
  for (const auto& [order, finding] : ordered) findings.push_back(*finding);
  return findings;
}

size_t Triage::size() const {
  const std::scoped_lock lock(mutex_);
  return groups_.size();
}

}  // namespace assay
