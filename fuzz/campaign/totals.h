// Adds up what several threads' checkers did.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>

#include "fuzz/campaign/checker.h"

namespace assay {

class Totals {
 public:
  explicit Totals(const Subjects& subjects);

  double seconds() const;
  // Calls `then` with the report so far, while no other thread adds to it.
  void add(uint64_t functions, const Tally& tally, const std::function<void(CheckReport&)>& then = {});
  void add_rule_counts(const Checker& checker);
  CheckReport finish(std::vector<Finding> findings);

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  CheckReport report_;
  std::map<std::tuple<std::string, uint32_t, std::string>, uint64_t> fired_;  // Targets share the generic rules.
};

}  // namespace assay
