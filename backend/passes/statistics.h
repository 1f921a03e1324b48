// Time and counts for each pass, summed over the functions that one compiler is given.
#pragma once

#include <chrono>

#include "backend/passes/compiler.h"

namespace assay {

class PassStatistics {
 public:
  // Around each pass. Encoding is measured as the pass after the last.
  void start(const Rewriter& rewriter);
  void stop(size_t pass, const Function& f, const Rewriter& rewriter);

  void add(const PassStatistics& other);
  std::string to_table() const;  // Tab-separated, with a heading.

 private:
  struct Row {
    std::chrono::nanoseconds time{};
    uint64_t functions = 0, values = 0, blocks = 0, rewrites = 0;
  };

  std::vector<Row> rows_ = std::vector<Row>(pipeline().size() + 1);
  std::chrono::steady_clock::time_point started_;
  uint64_t allowance_ = 0;
};

}  // namespace assay
