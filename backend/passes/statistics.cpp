// Measures passes.
#include "backend/passes/statistics.h"

#include <fmt/core.h>

namespace assay {

void PassStatistics::start(const Rewriter& rewriter) {
  allowance_ = rewriter.allowance;
  started_ = std::chrono::steady_clock::now();
}

void PassStatistics::stop(size_t pass, const Function& f, const Rewriter& rewriter) {
  Row& row = rows_[pass];
  row.time += std::chrono::steady_clock::now() - started_;
  ++row.functions;
  for (const Block* block : f.blocks) row.values += block->values.size();
  row.blocks += f.blocks.size();
  row.rewrites += allowance_ - rewriter.allowance;
}

void PassStatistics::add(const PassStatistics& other) {
  for (size_t i = 0; i < rows_.size(); ++i) {
    rows_[i].time += other.rows_[i].time;
    for (const auto count : {&Row::functions, &Row::values, &Row::blocks, &Row::rewrites})
      rows_[i].*count += other.rows_[i].*count;
  }
}

std::string PassStatistics::to_table() const {
  std::string table = "pass\tmicroseconds\tvalues\tblocks\trewrites\n";
  for (size_t i = 0; i < rows_.size(); ++i) {
    const Row& row = rows_[i];
    if (row.functions == 0) continue;
    table +=
        fmt::format("{}\t{:.1f}\t{}\t{}\t{}\n", i < pipeline().size() ? pipeline()[i].name : "emit",
                    std::chrono::duration<double, std::micro>(row.time).count(), row.values, row.blocks, row.rewrites);
  }
  return table;
}

}  // namespace assay
