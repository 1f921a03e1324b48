// The text and JSON of `assay prove`.
#include "oracle/prove/report.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "backend/source/output.h"
#include "reports/finding_json.h"
#include "reports/json_reader.h"
#include "reports/replay_command.h"

namespace assay {
namespace {

std::pair<std::string, std::string> identity(std::string_view file, std::string_view rule) {
  return {std::filesystem::path(file).filename(), std::string(rule)};
}

std::string_view verdict_name(const RuleReport& report) {
  return verdict_names[static_cast<size_t>(report.proof.verdict)];
}

std::array<size_t, std::size(verdict_names)> count_verdicts(std::span<const RuleReport> reports) {
  std::array<size_t, std::size(verdict_names)> counts{};
  for (const RuleReport& report : reports) ++counts[static_cast<size_t>(report.proof.verdict)];
  return counts;
}

// The runs of reports that are about one file.
std::vector<std::span<const RuleReport>> by_file(std::span<const RuleReport> reports) {
  std::vector<std::span<const RuleReport>> files;
  while (!reports.empty()) {
    const auto is_other = [&](const RuleReport& report) {
      return report.rule->position.file != reports[0].rule->position.file;
    };
    files.push_back(reports.first(std::ranges::find_if(reports, is_other) - reports.begin()));
    reports = reports.subspan(files.back().size());
  }
  return files;
}

// Such a file is reported once, and not rule by rule.
bool is_all_unsupported(std::span<const RuleReport> file) {
  return file.size() > 1 && std::ranges::all_of(file, [&](const RuleReport& report) {
           return report.proof.verdict == Verdict::Unsupported && report.proof.reason == file[0].proof.reason &&
                  report.proof.reason.starts_with("the ops of");
         });
}

std::string table_of_files(std::span<const RuleReport> reports) {
  std::string text = fmt::format("{:<24}{:>6}", "file", "rules");
  for (const std::string_view verdict : verdict_names) text += fmt::format("  {}", verdict);
  for (const std::span<const RuleReport> file : by_file(reports)) {
    text += fmt::format("\n{:<24}{:>6}", std::filesystem::path(file[0].rule->position.file).filename().string(),
                        file.size());
    const auto counts = count_verdicts(file);
    for (size_t i = 0; i < counts.size(); ++i) text += fmt::format("{:>{}}", counts[i], verdict_names[i].size() + 2);
  }
  return text + "\n";
}

Json counts_to_json(std::span<const RuleReport> reports) {
  Json object = Json::object();
  const auto counts = count_verdicts(reports);
  for (size_t i = 0; i < counts.size(); ++i) object[std::string(verdict_names[i])] = counts[i];
  return object;
}

std::string indented(std::string_view lines) {
  std::string text;
  for (const char c : lines) text += text.empty() || text.back() == '\n' ? std::string("  ") + c : std::string(1, c);
  return text;
}

std::string rules_path(const std::string& case_path) {
  return std::filesystem::path(case_path).replace_extension(".rules");
}

std::string replay_command(const RuleReport& report, const std::string& case_path) {
  return assay::replay_command(case_path, report.proof.case_target, std::array{rules_path(case_path)});
}

bool has_fault(const Proof& proof) { return proof.verdict == Verdict::Refuted || !proof.crash.empty(); }

bool is_plainly_proved(const RuleReport& report) {
  return report.proof.verdict == Verdict::Proved && report.proof.crash.empty() && report.shadowed_by.empty();
}

std::string describe(const RuleReport& report, const std::string& case_path, const Baseline& baseline) {
  const Proof& proof = report.proof;
  const bool is_known_fault = has_fault(proof) && !baseline.has_new_fault(report);
  std::string text = fmt::format("{}:{}: {}{}{}{}\n    {}\n", report.rule->position.file, report.rule->position.line,
                                 verdict_name(report), is_known_fault ? " (in the baseline)" : "",
                                 proof.reason.empty() ? "" : ": ", proof.reason, report.rule->text);
  if (proof.verdict == Verdict::Refuted && !report.digest.empty()) text += fmt::format("  digest: {}\n", report.digest);
  if (!proof.holds_for.empty()) text += fmt::format("  holds for: {}\n", proof.holds_for);
  for (const std::string& contract : proof.contracts) text += fmt::format("  leans on: {}\n", contract);
  for (const uint32_t line : report.shadowed_by)
    text += fmt::format("  never fires: the rule at line {} comes first\n", line);
  text += indented(proof.counterexample);
  if (!case_path.empty()) text += fmt::format("  replay: {}\n", replay_command(report, case_path));
  if (!report.in_go.outcome.empty()) text += fmt::format("  {}\n", report.in_go.outcome);
  if (!report.in_go.program.empty())
    text += fmt::format("  program: {}\n", report.in_go.is_confirmed ? report.in_go.replay : report.in_go.program);
  if (!proof.crash.empty()) text += "  can crash the compiler, on this " + indented(proof.crash).substr(2);
  return text;
}

std::string summary_of(std::span<const RuleReport> reports) {
  const auto shadowed =
      std::ranges::count_if(reports, [](const RuleReport& report) { return !report.shadowed_by.empty(); });
  const auto crashing =
      std::ranges::count_if(reports, [](const RuleReport& report) { return !report.proof.crash.empty(); });
  std::string text = fmt::format("{} rule{}:", reports.size(), reports.size() == 1 ? "" : "s");
  const auto counts = count_verdicts(reports);
  for (size_t i = 0; i < counts.size(); ++i) {
    if (i == 0 || counts[i] != 0) text += fmt::format("{} {} {}", i == 0 ? "" : ",", counts[i], verdict_names[i]);
  }
  const auto confirmed =
      std::ranges::count_if(reports, [](const RuleReport& report) { return report.in_go.is_confirmed; });
  if (confirmed != 0) text += fmt::format("; {} confirmed in Go", confirmed);
  if (shadowed != 0) text += fmt::format("; {} shadowed", shadowed);
  if (crashing != 0) text += fmt::format("; {} can crash the compiler", crashing);
  return text;
}

}  // namespace

bool is_undecided(Verdict verdict) { return verdict == Verdict::Unknown || verdict == Verdict::Unsupported; }

Baseline::Baseline(const SourceFile& json) {
  read_json(json, "the output of `assay prove --json`", [&](const Json& run) {
    for (const Json& entry : run.at("rules").get_ref<const Json::array_t&>()) {
      const auto rule = identity(entry.at("file").get<std::string>(), entry.at("rule").get<std::string>());
      if (entry.at("verdict") == "refuted") refuted_.insert(rule);
      if (entry.contains("crash")) crashing_.insert(rule);
    }
  });
}

bool Baseline::has_new_fault(const RuleReport& report) const {
  const auto rule = identity(report.rule->position.file, report.rule->text);
  return (report.proof.verdict == Verdict::Refuted && !refuted_.contains(rule)) ||
         (!report.proof.crash.empty() && !crashing_.contains(rule));
}

std::vector<std::string> write_cases(std::span<const RuleReport> reports, const std::filesystem::path& folder) {
  std::vector<std::string> paths;
  for (const RuleReport& report : reports) {
    const std::string& path = paths.emplace_back(report.proof.case_text.empty() ? "" : folder / (report.name + ".ssa"));
    if (path.empty()) continue;
    write_file(path, fmt::format("// A counterexample to {}\n{}", report.rule->text, report.proof.case_text));
    write_file(rules_path(path), report.rule->text + "\n");
  }
  return paths;
}

std::string reports_to_text(std::span<const RuleReport> reports, std::span<const std::string> cases,
                            const Baseline& baseline, bool everything) {
  std::string text;
  std::set<std::string_view> unsupported_files;
  for (const std::span<const RuleReport> file : by_file(reports)) {
    if (!is_all_unsupported(file)) continue;
    unsupported_files.insert(file[0].rule->position.file);
    text += fmt::format("{}: unsupported: {}\n", file[0].rule->position.file, file[0].proof.reason);
  }
  for (size_t i = 0; i < reports.size(); ++i) {
    const RuleReport& report = reports[i];
    if (unsupported_files.contains(report.rule->position.file)) continue;
    if (!everything && is_plainly_proved(report)) continue;
    text += describe(report, cases[i], baseline);
  }
  if (!reports.empty() && !reports[0].digest.empty()) text += table_of_files(reports);
  return text + summary_of(reports) + "\n";
}

JobReport reports_to_job(std::span<const RuleReport> reports, std::span<const std::string> cases,
                         const Baseline& baseline) {
  using Outcome = JobItem::Outcome;
  JobReport job{"assay prove", summary_of(reports)};
  for (size_t i = 0; i < reports.size(); ++i) {
    const RuleReport& report = reports[i];
    const SourcePosition& place = report.rule->position;
    const bool only_crashes = !report.proof.crash.empty() && report.proof.verdict != Verdict::Refuted;
    const Outcome outcome = baseline.has_new_fault(report)       ? Outcome::Failed
                            : has_fault(report.proof)            ? Outcome::Known
                            : is_undecided(report.proof.verdict) ? Outcome::Undecided
                                                                 : Outcome::Passed;
    const auto [file_name, text] = identity(place.file, report.rule->text);
    job.items.push_back({.group = std::string(place.file),
                         .name = text,
                         .outcome = outcome,
                         .verdict = std::string(only_crashes ? "crash" : verdict_name(report)),
                         .headline = fmt::format("{}:{}: {}", file_name, place.line,
                                                 only_crashes ? "can crash the compiler" : report.proof.reason),
                         .detail = is_plainly_proved(report) ? "" : describe(report, cases[i], baseline),
                         .identity = file_name + ": " + text,
                         .file = std::string(place.file),
                         .line = place.line,
                         .seconds = report.seconds});
  }
  job.tables.push_back(verdicts_by_group(job.items));
  return job;
}

std::string reports_to_json(std::span<const RuleReport> reports, std::span<const std::string> cases) {
  Json run{{"rules", Json::array()}, {"files", Json::array()}, {"counts", counts_to_json(reports)}};
  for (size_t i = 0; i < reports.size(); ++i) {
    const RuleReport& report = reports[i];
    Json entry{{"file", report.rule->position.file},
               {"line", report.rule->position.line},
               {"rule", report.rule->text},
               {"verdict", verdict_name(report)},
               {"seconds", std::round(report.seconds * 1e4) / 1e4}};
    const auto add = [&](const char* key, const auto& value) {
      if (!value.empty()) entry[key] = value;
    };
    add("reason", report.proof.reason);
    add("digest", report.digest);
    add("holds_for", report.proof.holds_for);
    add("contracts", report.proof.contracts);
    add("counterexample", report.proof.counterexample);
    add("case", cases[i]);
    add("replay", cases[i].empty() ? "" : replay_command(report, cases[i]));
    if (!report.in_go.outcome.empty()) entry["confirmed"] = report.in_go.is_confirmed;
    add("confirmation", report.in_go.outcome);
    add("program", report.in_go.program);
    add("program_replay", report.in_go.replay);
    add("shadowed_by", report.shadowed_by);
    add("crash", report.proof.crash);
    run["rules"].push_back(std::move(entry));
  }
  for (const std::span<const RuleReport> file : by_file(reports)) {
    run["files"].push_back({{"file", file[0].rule->position.file}, {"counts", counts_to_json(file)}});
  }
  return to_text(run, -1);
}

}  // namespace assay
