// Groups the failures of one cause, and reduces and saves a case for each group.
#pragma once

#include <filesystem>
#include <functional>
#include <mutex>

#include "fuzz/campaign/examiner.h"

namespace assay {

struct TriageOptions {
  std::filesystem::path out = "assay-out";
  std::vector<std::string> rule_paths;             // For the replay command.
  std::function<void(const Finding&)> on_finding;  // Called once for each group, by one thread at a time.
};

std::string replay_command(const std::string& case_path, const std::string& target,
                           std::span<const std::string> rule_paths);

// Threads share it.
class Triage {
 public:
  explicit Triage(TriageOptions options) : options_(std::move(options)) {}

  // Failures are grouped by their cause and `group`. The first of a group stands for it, so those of one group must be
  // reported in a fixed order, and not at once. It is reduced if there is an examiner. `order` decides the order of
  // findings().
  void report(Diagnosis diagnosis, const std::string& group, uint64_t order, Examiner* examiner);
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
