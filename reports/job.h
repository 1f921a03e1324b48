// What a run of `fuzz`, `check`, `prove` or `validate` comes to, in the terms that JUnit, SARIF and the page share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace assay {

struct CheckReport;

// One rule, one step of a pipeline, one finding, or one target's checks.
struct JobItem {
  enum class Outcome : uint8_t { Passed, Failed, Known, Undecided };
  struct Listing {
    std::string title, text;
  };

  std::string group;  // A file, or a target.
  std::string name;
  Outcome outcome = Outcome::Passed;
  std::string verdict;   // One word: "refuted", "miscompile".
  std::string headline;  // One line.
  std::string detail;    // As the terminal shows it, with the counterexample.
  std::string identity;  // The same from run to run, though lines move.
  std::string file;      // What to point at.
  uint32_t line = 0;
  double seconds = 0;
  Listing before, after;  // Shown side by side.
};

struct JobTable {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
  bool is_folded = false;
};

struct JobPlot {
  struct Series {
    std::string label;
    std::vector<std::pair<double, double>> points;  // Seconds, and a value.
  };
  std::string title;
  std::vector<Series> series;
};

struct JobReport {
  std::string command;  // "assay prove"
  std::string summary;  // One line.
  std::vector<JobItem> items;
  std::vector<JobTable> tables;
  std::vector<JobPlot> plots;
};

JobReport to_job(const CheckReport& report, const std::string& command);
JobTable verdicts_by_group(const std::vector<JobItem>& items);

std::string to_junit(const JobReport& job);
std::string to_sarif(const JobReport& job, const std::string& version);
std::string to_html(const JobReport& job);

}  // namespace assay
