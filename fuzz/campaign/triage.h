// Groups the failures of one cause, and reduces and saves a case for each group.
#pragma once

#include <mutex>
#include <set>

#include "fuzz/campaign/tester.h"

namespace assay {

struct TriageOptions {
  std::set<std::string> baseline;  // The causes that are known.
  // Both are called once for each group, by one thread at a time. A finding is announced even if saving it raises.
  std::function<void(Finding&)> save;
  std::function<void(const Finding&)> announce;
};

// Threads share it.
class Triage {
 public:
  explicit Triage(TriageOptions options) : options_(std::move(options)) {}

  // Announces one that another run saved. It stands for its cause unless a program with a lower number fails too, so
  // that shards which share a folder come to the same findings in whatever order they run.
  void adopt(Finding finding);
  // Failures are grouped by their cause and `group`. The first of a group stands for it, so those of one group must be
  // reported in a fixed order, and not at once. Returns the finding that stands for this one.
  const Finding& report(Suspect suspect, const std::string& group = "");
  std::vector<Finding> findings() const;  // In order of program.
  size_t size() const;

 private:
  const Finding* count_if_seen(const std::string& key, uint64_t program);
  Finding& add(const std::string& key, Finding finding);

  TriageOptions options_;
  mutable std::mutex mutex_;
  std::map<std::string, Finding> groups_;
};

}  // namespace assay
