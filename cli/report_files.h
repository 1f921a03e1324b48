// The options that write a job's report to files.
#pragma once

#include <functional>

#include "cli/options.h"
#include "reports/job.h"

namespace assay {

class ReportFiles {
 public:
  void declare(Options& options);
  // Makes the report only if a file was asked for. One with no items is written as a failure.
  void write(const std::function<JobReport()>& make) const;

 private:
  std::string junit_, sarif_, html_;
};

}  // namespace assay
