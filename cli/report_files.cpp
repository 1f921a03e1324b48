// Writes JUnit, SARIF and HTML.
#include "cli/report_files.h"

#include "backend/source/output.h"
#include "fuzz/folder/build_identity.h"

namespace assay {

void ReportFiles::declare(Options& options) {
  options.path("--junit", junit_, PathUse::Output, "Also write the report to this file, as JUnit XML");
  options.path("--sarif", sarif_, PathUse::Output, "Also write the report to this file, as SARIF");
  options.path("--html", html_, PathUse::Output, "Also write the report to this file, as one self-contained page");
}

void ReportFiles::write(const std::function<JobReport()>& make) const {
  if (junit_.empty() && sarif_.empty() && html_.empty()) return;
  JobReport job = make();
  if (job.items.empty()) {
    const std::string text = "the job did no work";
    job.items.push_back({.group = "job",
                         .name = "work",
                         .outcome = JobItem::Outcome::Failed,
                         .verdict = "idle",
                         .headline = text,
                         .identity = text});
  }
  if (!junit_.empty()) write_file(junit_, to_junit(job));
  if (!sarif_.empty()) write_file(sarif_, to_sarif(job, assay_version()));
  if (!html_.empty()) write_file(html_, to_html(job));
}

}  // namespace assay
