// Turns failures into findings: blames each, groups those of one cause, and saves a case for each group.
#pragma once

#include <filesystem>
#include <functional>
#include <mutex>

#include "fuzz/campaign/checker.h"

namespace assay {

struct TriageOptions {
  std::filesystem::path out = "assay-out";
  std::vector<std::string> rule_paths;             // For the replay command.
  std::function<void(const Finding&)> on_finding;  // Called once for each group, by one thread at a time.
};

// Threads share it.
class Triage {
 public:
  explicit Triage(TriageOptions options) : options_(std::move(options)) {}

  // Failures are grouped by their cause and `group`. `order` decides the order of findings().
  void report(const Failure& failure, const std::string& origin, const std::string& group, uint64_t order);
  std::vector<Finding> findings() const;
  size_t size() const;

 private:
  struct Group {
    uint64_t order;
    Finding finding;
  };

  void save(Finding& finding) const;

  TriageOptions options_;
  mutable std::mutex mutex_;
  std::map<std::string, Group> groups_;
};

}  // namespace assay
