// Functions are dumped a batch at a time, and shared out among threads. The report's order does not depend on them.
#include "fuzz/go/pass_blame.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>

#include "backend/source/output.h"
#include "backend/source/threads.h"
#include "fuzz/gen/generator.h"
#include "fuzz/go/pass_dumps.h"
#include "reports/replay_command.h"

namespace assay {
namespace {

constexpr size_t max_suggestions = 8;
constexpr uint32_t boundary_runs = 64;

[[noreturn]] void refuse_function(const std::string& name, const godump::PackageFacts& facts,
                                  const std::string& source) {
  std::vector<std::string> near;
  std::ranges::copy_if(facts.compiled, std::back_inserter(near), [&](const std::string& other) {
    return facts.declaration_of(other) != nullptr && other.find(name.substr(name.rfind('.') + 1)) != std::string::npos;
  });
  std::string hint;
  for (size_t i = 0; i < std::min(near.size(), max_suggestions); ++i) hint += (i == 0 ? "; it has " : ", ") + near[i];
  throw InputError(fmt::format("{} compiles no function {}{}", source, name, hint));
}

// The name of a generic function stands for each of its instances.
std::vector<std::string> chosen_functions(const godump::PackageFacts& facts, const GoValidation& options) {
  std::vector<std::string> chosen;
  const auto is_written = [&](const std::string& name) {
    const bool is_wrapper = name.find('[') != std::string::npos && name.find("go.shape") == std::string::npos;
    return facts.declaration_of(name) != nullptr && !is_wrapper;
  };
  if (options.functions.empty()) std::ranges::copy_if(facts.compiled, std::back_inserter(chosen), is_written);
  for (const std::string& name : options.functions) {
    const bool is_exact = facts.variables_of.contains(name);
    const auto is_meant = [&](const std::string& other) {
      return is_exact ? other == name : is_written(other) && facts.declaration_of(other) == facts.declaration_of(name);
    };
    if (std::ranges::none_of(facts.compiled, is_meant)) refuse_function(name, facts, options.source);
    for (const std::string& other : facts.compiled) {
      if (is_meant(other) && std::ranges::count(chosen, other) == 0) chosen.push_back(other);
    }
  }
  if (chosen.empty()) throw InputError(fmt::format("{} has no function to validate", options.source));
  return chosen;
}

void validate_on(const GoToolchain& go, const GoArch& arch, const GoValidation& options, ValidationReport& report) {
  const godump::GoTarget target(go.goroot(), arch.rule_set, arch.name);
  GoPassDumps dumps(go, arch, options.source, options.flags);
  const std::vector<std::string> functions = chosen_functions(dumps.facts(), options);
  const godump::DumpValidation validation{
      options.limits, [](const Function& f, std::vector<Run>& runs) { add_boundary_runs(f, 0, boundary_runs, runs); }};

  const size_t batch_size = go.release() >= 18 ? 128 : 1;  // Older ones dump only one function as it is built.
  std::vector<std::vector<StepRecord>> results(functions.size());
  for (size_t first = 0; first < functions.size(); first += batch_size) {
    const size_t count = std::min(batch_size, functions.size() - first);
    dumps.dump(std::span(functions).subspan(first, count));
    std::atomic<size_t> next = first;
    const auto take_turns = [&](unsigned thread) {
      for (size_t i = next++; i < first + count; i = next++) {
        if (thread == 0 && options.progress) options.progress(i, functions.size());
        const bool is_wrapped = std::ranges::count(dumps.facts().wrapped, functions[i]) != 0;
        if (!is_wrapped)
          results[i] = validate_dumps(target, dumps.facts(), functions[i], dumps.read(functions[i]), validation);
        if (!results[i].empty()) continue;
        results[i].push_back({.function = functions[i],
                              .target = std::string(arch.name),
                              .verdict = StepVerdict::Unsupported,
                              .reason = is_wrapped
                                            ? "the dumps of its ABI wrapper overwrite its own"
                                            : "the compiler dumps no function whose name has a comma or is very long"});
      }
    };
    run_threads(std::min<size_t>(options.jobs, count), take_turns, [&] { next = first + count; });
  }

  report.counts.functions += functions.size();
  for (std::vector<StepRecord>& steps : results) {
    for (StepRecord& step : steps) {
      step.file = options.source;
      if (is_fault(step.verdict)) {
        step.replay = fmt::format("assay validate --go {} {} --func {} --target {}", shell_word(go.goroot()),
                                  shell_word(options.source), shell_word(step.function), arch.name);
      }
      report.counts.add(report.steps.emplace_back(std::move(step)));
    }
  }
}

}  // namespace

ValidationReport validate_go(const std::string& goroot, std::span<const std::string> arches,
                             const GoValidation& options) {
  const GoToolchain go(goroot);
  godump::ByName<const GoArch*> known;
  for (const GoArch& arch : go_arches()) {
    if (go.compiles_for(arch)) known[std::string(arch.name)] = &arch;
  }
  std::vector<std::string> all, names(arches.begin(), arches.end());
  for (const auto& [name, arch] : known) all.push_back(name);
  if (names == std::vector<std::string>{"all"}) names = all;
  for (const std::string& name : names) {
    if (known.contains(name)) continue;
    throw InputError(
        fmt::format("`{}` is not a GOARCH of {} that Assay knows: {}", name, go.version(), absl::StrJoin(all, ", ")));
  }
  ValidationReport report;
  for (const std::string& name : names) {
    if (const GoArch* arch = std::exchange(known[name], nullptr)) validate_on(go, *arch, options, report);
  }
  return report;
}

std::string blame_go_pass(const GoPlatform& platform, const std::string& program, const GoFlags& flags) {
  ValidationReport report;
  try {
    const TemporaryFolder folder("assay-blame");
    write_file(folder.path() + "/case.go", program);
    validate_on(platform.toolchain, platform.arch, {.source = folder.path() + "/case.go", .flags = flags}, report);
  } catch (const InputError&) {
    return "";
  }
  const auto first = std::ranges::find(report.steps, StepVerdict::Refuted, &StepRecord::verdict);
  return first != report.steps.end() ? first->pass : "";
}

}  // namespace assay
