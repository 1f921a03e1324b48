// Replays inputs with libFuzzer's program, reads how they end, and shrinks them.
#include "fuzz/engines/driver/engine_replay.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "backend/source/child_process.h"
#include "backend/target/target.h"
#include "fuzz/engines/program.h"
#include "fuzz/exec/user_command.h"
#include "fuzz/reduce/reducer.h"
#include "reports/replay_command.h"

namespace assay {
namespace {

constexpr std::string_view cause_prefix = "in the fuzz target ";
constexpr const char* fuzz_target_tool = "fuzz target";
constexpr const char* folder_tool = "engines";
constexpr int hang_seconds = 20;
constexpr int max_replays = 150;  // For one reduction.

// The rest of the last line that starts with the marker.
std::string last_line_after(std::string_view marker, const std::string& log) {
  const std::string lines = "\n" + log;
  const size_t at = lines.rfind("\n" + std::string(marker));
  if (at == std::string::npos) return "";
  const size_t start = at + 1 + marker.size();
  return lines.substr(start, lines.find('\n', start) - start);
}

// A failure's own words come before its particulars; a sanitizer's are mixed with paths and numbers.
std::string gist_of(const std::string& failure, const std::string& summary) {
  if (!failure.empty()) return failure.substr(0, failure.find(':'));
  if (summary.find("stack-overflow") != std::string::npos) return "stack overflow";  // Where is a matter of chance.
  std::vector<std::string> words = absl::StrSplit(summary, ' ', absl::SkipEmpty());
  std::erase_if(
      words, [](const std::string& word) { return word.find('/') != std::string::npos || std::isdigit(word[0]) != 0; });
  return absl::StrJoin(words, " ");
}

Finding read_log(const std::string& input, const std::string& log, FuzzTarget target) {
  const std::string failure = last_line_after(failure_marker, log), summary = last_line_after("SUMMARY: ", log);
  const std::string place = last_line_after(pass_marker, log);
  const std::string extension = target == FuzzTarget::Rules ? ".rules" : ".ssa";
  Finding finding{.kind = failure.starts_with("miscompile")         ? Finding::Kind::Miscompile
                          : summary.ends_with("libFuzzer: timeout") ? Finding::Kind::Hang
                                                                    : Finding::Kind::Crash,
                  .target = place.substr(0, place.find(' ')),
                  .pass = place.substr(place.find(' ') + 1),
                  .detail = !failure.empty()   ? failure
                            : !summary.empty() ? summary
                                               : "the program died",
                  .case_name = "case" + extension,
                  .case_text = input,
                  .attachments = {{"original" + extension, input}, {"log.txt", log}}};
  finding.cause = fmt::format("{}{}: {}{}", cause_prefix, name_of(target), gist_of(failure, summary),
                              finding.pass.empty() ? "" : fmt::format(" in \"{}\"", finding.pass));
  return finding;
}

std::optional<Finding> replay(const std::string& input, EngineSettings settings, const std::filesystem::path& folder) {
  const MemoryFile file(input);
  const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), file.descriptor());
  settings.traces = true;
  settings.finds.clear();
  const CommandResult result = run_command({folder / "libfuzzer", fmt::format("-timeout={}", hang_seconds), path},
                                           settings.to_environment(), 2 * hang_seconds);
  if (result.succeeded) return {};
  if (last_line_after("Running: ", result.output).empty())
    throw InputError("the fuzz target does not start: " + result.output);
  return read_log(input, result.output, settings.fuzz_target);
}

size_t values_in(const std::string& text) {
  const std::unique_ptr<Module> program = read_program(text);
  return program != nullptr ? count_values(*program) : 0;
}

// In runs of half the lines, then a quarter, and so on.
void drop_lines(const std::string& text, const std::function<bool(const std::string&)>& still_fails) {
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  int replays = 0;
  for (std::ptrdiff_t run = std::ssize(lines) / 2; run != 0; run /= 2) {
    for (std::ptrdiff_t first = 0; first + run <= std::ssize(lines) && replays++ < max_replays;) {
      std::vector<std::string> rest = lines;
      rest.erase(rest.begin() + first, rest.begin() + first + run);
      if (still_fails(absl::StrJoin(rest, "\n"))) {
        lines = std::move(rest);
      } else {
        first += run;
      }
    }
  }
}

void shrink(Finding& finding, EngineSettings settings) {
  if (finding.kind == Finding::Kind::Hang) return;  // Each step would take as long as the limit.
  if (!finding.target.empty()) settings.targets = {finding.target};
  const auto fails_alike = [&](const std::string& text) {
    const std::optional<Finding> again = replay(text, settings, engine_folder());
    if (!again || again->cause != finding.cause) return false;
    finding.case_text = text;
    finding.detail = again->detail;
    finding.attachments["log.txt"] = again->attachments.at("log.txt");
    return true;
  };
  // The reducer reads and interprets the case in this process, which is safe only if a pass is to blame.
  if (!finding.pass.empty()) {
    finding.original_values = values_in(finding.case_text);
    reduce(finding.case_text, find_target(finding.target), [&](const Module&, const std::string& text) {
      return TestAnswer{fails_alike(text), max_effort(finding.original_values) / max_replays};
    });
    finding.values = values_in(finding.case_text);
    return;
  }
  drop_lines(finding.case_text, fails_alike);
}

}  // namespace

std::optional<Suspect> examine_alone(const Death& death, bool has_died, const EngineSettings& settings) {
  if (std::optional<Finding> found = replay(death.input, settings, engine_folder()))
    return Suspect{0, std::move(*found), [settings](Finding& finding) { shrink(finding, settings); }};
  if (!has_died || death.timed_out) return {};  // A busy machine is enough for that.
  Finding finding = read_log(death.input, death.log, settings.fuzz_target);
  finding.detail += "; but the input alone does not do that again";
  return Suspect{0, std::move(finding)};
}

bool is_engine_only(const Finding& finding) { return finding.cause.starts_with(cause_prefix); }

ToolVersions engine_tools(FuzzTarget target) {
  return {{fuzz_target_tool, std::string(name_of(target))}, {folder_tool, engine_folder()}};
}

namespace {

EngineSettings settings_for(const Finding& finding, const ToolVersions& tools,
                            const std::vector<std::string>& rule_paths) {
  if (!tools.contains(fuzz_target_tool) || !tools.contains(folder_tool))
    throw InputError("its fuzz target is not known");
  EngineSettings settings{.fuzz_target = find_fuzz_target(tools.at(fuzz_target_tool)), .rule_paths = rule_paths};
  if (!finding.target.empty()) settings.targets = {finding.target};
  return settings;
}

}  // namespace

std::string engine_replay_command(const Finding& finding, const ToolVersions& tools,
                                  const std::vector<std::string>& rule_paths) {
  const EngineSettings settings = settings_for(finding, tools, rule_paths);
  std::string command;
  for (const std::string& variable : settings.to_environment()) {
    if (std::ranges::count(EngineSettings().to_environment(), variable) == 0)
      command += shell_assignment(variable) + " ";
  }
  return command + shell_word(tools.at(folder_tool) + "/libfuzzer") + " " + shell_word(finding.case_path);
}

// With the programs that found it, which may have sanitizers.
bool still_fails_in_engine(const Finding& finding, const ToolVersions& tools,
                           const std::vector<std::string>& rule_paths) {
  const EngineSettings settings = settings_for(finding, tools, rule_paths);
  const std::filesystem::path folder = tools.at(folder_tool);
  return replay(finding.case_text, settings, std::filesystem::exists(folder) ? folder : engine_folder()).has_value();
}

}  // namespace assay
