// A job as JUnit XML: a suite for each group. What is known or undecided is skipped.
#include <fmt/core.h>

#include <map>

#include "reports/job.h"
#include "reports/templates.h"

namespace assay {
namespace {

using Outcome = JobItem::Outcome;

bool is_skipped(const JobItem& item) { return item.outcome == Outcome::Known || item.outcome == Outcome::Undecided; }

TemplateData totals(const std::string& name, const std::vector<const JobItem*>& items) {
  size_t failures = 0, skipped = 0;
  double seconds = 0;
  for (const JobItem* item : items) {
    failures += item->outcome == Outcome::Failed;
    skipped += is_skipped(*item);
    seconds += item->seconds;
  }
  return kainjow::mustache::object{{"name", name},
                                   {"tests", std::to_string(items.size())},
                                   {"failures", std::to_string(failures)},
                                   {"skipped", std::to_string(skipped)},
                                   {"time", fmt::format("{:.3f}", seconds)}};
}

TemplateData test_case(const JobItem& item) {
  return kainjow::mustache::object{{"class", item.group},
                                   {"name", item.name},
                                   {"time", fmt::format("{:.3f}", item.seconds)},
                                   {"file", item.file.empty() ? TemplateData(false) : item.file},
                                   {"line", std::to_string(item.line)},
                                   {"failed", item.outcome == Outcome::Failed},
                                   {"open", is_skipped(item)},
                                   {"verdict", item.verdict},
                                   {"headline", item.headline},
                                   {"detail", item.detail}};
}

}  // namespace

std::string to_junit(const JobReport& job) {
  std::vector<const JobItem*> all;
  std::map<std::string, std::vector<const JobItem*>> groups;
  for (const JobItem& item : job.items) groups[item.group].push_back(all.emplace_back(&item));
  kainjow::mustache::list suites;
  for (const auto& [group, items] : groups) {
    kainjow::mustache::list cases;
    for (const JobItem* item : items) cases.push_back(test_case(*item));
    suites.emplace_back(totals(group, items)).set("cases", cases);
  }
  TemplateData root = totals(job.command, all);
  root.set("suites", suites);
  return render("job_junit.xml", root);
}

}  // namespace assay
