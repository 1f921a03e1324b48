// Blames, groups and saves failures.
#include "fuzz/campaign/triage.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <openssl/sha.h>

#include "backend/ir/text.h"
#include "backend/source/output.h"
#include "fuzz/campaign/blame.h"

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

size_t count_values(const Module& module) {
  size_t count = 0;
  for (const Function* f : module.functions()) {
    for (const Block* block : f->blocks) count += block->values.size();
  }
  return count;
}

// A rule is one cause on every target. A pass may be wrong in its own way on each.
std::string cause_of(const Finding& finding) {
  if (finding.rule) return fmt::format("{}:{}", finding.rule->file, finding.rule->line);
  if (finding.kind == Finding::Kind::Expectation) return finding.origin;
  return fmt::format("{} {} {}", kind_name(finding.kind), finding.pass, finding.target);
}

}  // namespace

void Triage::report(const Failure& failure, const std::string& origin, const std::string& group, uint64_t order) {
  const Subject& subject = *failure.subject;
  Finding finding{.kind = failure.kind,
                  .target = std::string(subject.target.name()),
                  .pass = failure.pass,
                  .origin = origin,
                  .detail = failure.detail,
                  .case_text = excerpt(*failure.function, {failure.run, failure.run != nullptr})};
  const std::unique_ptr<Module> alone = parse_module({"case.ssa", finding.case_text}, std::array{&subject.target});
  finding.values = finding.original_values = count_values(*alone);
  if (failure.kind != Finding::Kind::Expectation) {
    const Culprit culprit = Blamer(subject).blame(*alone, alone->runs.empty() ? nullptr : alone->runs.data());
    finding.pass = culprit.pass;
    if (culprit.rule) finding.rule = subject.reference_to(*culprit.rule);
    if (!culprit.broken_invariant.empty()) {
      finding.kind = Finding::Kind::Crash;
      finding.detail = culprit.broken_invariant;
    }
  }

  const std::string key = group + cause_of(finding);
  const std::scoped_lock lock(mutex_);
  if (const auto known = groups_.find(key); known != groups_.end()) {
    ++known->second.finding.occurrences;
    return;
  }
  save(finding);
  if (options_.on_finding) options_.on_finding(finding);
  groups_.emplace(key, Group{order, std::move(finding)});
}

void Triage::save(Finding& finding) const {
  finding.case_path = options_.out / "findings" / short_digest(finding.case_text) / "case.ssa";
  finding.replay = fmt::format("assay check {} --targets {}", shell_word(finding.case_path), finding.target);
  for (const std::string& path : options_.rule_paths) finding.replay += " --rules " + shell_word(path);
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
