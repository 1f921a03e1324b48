// Writes an engine's settings as environment variables, and reads them back.
#include "fuzz/engines/settings.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "backend/source/source.h"

namespace assay {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

FuzzTarget find_fuzz_target(std::string_view name) {
  const auto* found = std::ranges::find(fuzz_target_names, name);
  if (found != std::end(fuzz_target_names)) return static_cast<FuzzTarget>(found - fuzz_target_names);
  const std::vector<std::string> names(std::begin(fuzz_target_names), std::end(fuzz_target_names));
  throw InputError(fmt::format("there is no fuzz target `{}`; they are: {}", name, absl::StrJoin(names, ", ")));
}

EngineSettings EngineSettings::from_environment(std::string_view program_path) {
  EngineSettings settings;
  const std::string_view program = program_path.substr(program_path.rfind('/') + 1);
  if (std::ranges::count(fuzz_target_names, program) != 0) settings.fuzz_target = find_fuzz_target(program);
  if (const std::string name = variable("ASSAY_FUZZ_TARGET"); !name.empty())
    settings.fuzz_target = find_fuzz_target(name);
  settings.targets = absl::StrSplit(variable("ASSAY_FUZZ_ON"), ',', absl::SkipEmpty());
  settings.rule_paths = absl::StrSplit(variable("ASSAY_FUZZ_RULES"), '\n', absl::SkipEmpty());
  if (const std::string size = variable("ASSAY_FUZZ_SIZE"); !size.empty() && !absl::SimpleAtoi(size, &settings.size))
    throw InputError(fmt::format("ASSAY_FUZZ_SIZE: `{}` is not a number", size));
  settings.directed = variable("ASSAY_FUZZ_UNDIRECTED").empty();
  settings.traces = !variable("ASSAY_FUZZ_TRACE").empty();
  settings.finds = variable("ASSAY_FUZZ_FINDS");
  return settings;
}

std::vector<std::string> EngineSettings::to_environment() const {
  return {fmt::format("ASSAY_FUZZ_TARGET={}", name_of(fuzz_target)),
          "ASSAY_FUZZ_ON=" + absl::StrJoin(targets, ","),
          "ASSAY_FUZZ_RULES=" + absl::StrJoin(rule_paths, "\n"),
          fmt::format("ASSAY_FUZZ_SIZE={}", size),
          fmt::format("ASSAY_FUZZ_UNDIRECTED={}", directed ? "" : "1"),
          fmt::format("ASSAY_FUZZ_TRACE={}", traces ? "1" : ""),
          "ASSAY_FUZZ_FINDS=" + finds};
}

}  // namespace assay
