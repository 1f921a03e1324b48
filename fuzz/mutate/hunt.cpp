// The generator runs on the calling thread, and an engine under an `assay fuzz` of its own.
#include "fuzz/mutate/hunt.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <numeric>

#include "backend/source/output.h"
#include "backend/target/target.h"
#include "fuzz/campaign/backend_bench.h"
#include "fuzz/exec/user_command.h"
#include "fuzz/gen/solver_inputs.h"
#include "fuzz/mutate/cpu_meter.h"
#include "reports/replay_command.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t first_batch = 4;                             // Most mutants die in the first few programs.
constexpr std::string_view executions_key = "\"executions\":";  // In the report of a campaign that ran.

fs::path folder_of(const Mutant& mutant, const HuntOptions& options) {
  return options.folder / "mutants" / fmt::format("{}-{}", options.seed, mutant.number);
}

fs::path scratch_of(const HuntOptions& options) {
  return options.folder / "mutants" / fmt::format("engine-{}-{}", getpid(), gettid());
}

// After `assay`.
std::vector<std::string> fuzz_words(const Mutant& mutant, const HuntOptions& options) {
  std::vector<std::string> words = {"fuzz",
                                    "--rules",
                                    folder_of(mutant, options) / mutant.original.file,
                                    "--targets",
                                    absl::StrJoin(mutant.targets, ","),
                                    "--seed",
                                    std::to_string(options.seed),
                                    "--stop-on-finding"};
  if (!options.directed) words.emplace_back("--no-rule-direction");
  if (!options.engine.empty()) words.insert(words.end(), {"--engine", options.engine});
  return words;
}

// A fault that the backend has anyway kills no mutant.
bool fails_anyway(const Suspect& suspect, const FuzzSettings& settings, const RuleDirection* direction) {
  Subjects subjects;
  subjects.emplace_back(find_target(suspect.finding.target), std::span<const SourceFile>());
  const std::unique_ptr<TestBench> bench = make_backend_bench(settings, subjects, direction);
  return !bench->make_tester()->test({&suspect.program, 1}).failures.empty();
}

Hunt hunt_with_generator(const Mutant& mutant, const HuntOptions& options) {
  CpuMeter meter;
  const std::array files = {SourceFile{mutant.original.file, mutant.file_text}};
  const FuzzSettings settings{
      .seed = options.seed, .targets = mutant.targets, .directed = options.directed, .validate_one_in = 0};
  Subjects subjects;
  for (const Target* target : find_targets(mutant.targets)) subjects.emplace_back(*target, files);
  const auto direction =
      options.directed ? std::make_unique<RuleDirection>(files, options.asks_solver ? ask_solver : nullptr) : nullptr;
  const std::unique_ptr<TestBench> bench = make_backend_bench(settings, subjects, direction.get());
  const std::unique_ptr<Tester> tester = bench->make_tester();

  const std::vector<RuleReference> rules = bench->rules();
  const auto is_mutant = [&](const RuleReference& rule) {
    return rule.file == mutant.original.file && rule.text == mutant.text;
  };
  const size_t number = std::ranges::find_if(rules, is_mutant) - rules.begin();

  Hunt hunt{.firings = 0};
  std::vector<uint64_t> programs;
  while (hunt.seconds < options.seconds) {
    programs.resize(std::clamp(hunt.programs, first_batch, bench->batch_size()));
    std::iota(programs.begin(), programs.end(), hunt.programs);
    const BatchResult result = tester->test(programs);
    hunt.programs += programs.size();
    *hunt.firings += result.fired.at(number);
    hunt.seconds = meter.seconds();
    if (hunt.seconds > options.seconds) break;
    for (const std::function<Suspect()>& failure : result.failures) {
      const Suspect suspect = failure();
      if (!fails_anyway(suspect, settings, direction.get()))
        return {true, suspect.program + 1, hunt.seconds, hunt.firings};
    }
  }
  return hunt;
}

CommandResult run_engine(std::vector<std::string> words, const HuntOptions& options,
                         const std::function<bool()>& should_interrupt) {
  const fs::path scratch = scratch_of(options);
  words.insert(words.begin(), fs::read_symlink("/proc/self/exe"));
  words.insert(words.end(), {"--jobs", "1", "--json", "--time", "1000h", "--out", scratch});
  CommandResult result = run_command(words, {}, HUGE_VAL, should_interrupt);
  fs::remove_all(scratch);
  if (!result.timed_out && result.output.find(executions_key) == std::string::npos)
    throw InputError(fmt::format("`assay fuzz --engine {}` failed:\n{}", options.engine, result.output));
  return result;
}

Hunt hunt_with_engine(const Mutant& mutant, const HuntOptions& options) {
  CpuMeter meter;
  const CommandResult result =
      run_engine(fuzz_words(mutant, options), options, [&] { return meter.seconds() >= options.seconds; });
  const size_t at = result.output.find(executions_key);
  if (at == std::string::npos) return {false, 0, meter.seconds()};  // It did not stop when it was asked to.
  return {!result.succeeded, std::strtoull(&result.output[at + executions_key.size()], nullptr, 10), meter.seconds()};
}

}  // namespace

// The first run of an engine may have to build it, which no mutant should pay for.
void prepare_hunts(const HuntOptions& options) {
  if (options.engine.empty()) return;
  const CommandResult result = run_engine({"fuzz", "--engine", options.engine, "--count", "1"}, options, {});
  if (!result.succeeded) throw InputError("the engine finds a fault with no mutant at all:\n" + result.output);
}

Hunt hunt(const Mutant& mutant, const HuntOptions& options) {
  const fs::path folder = folder_of(mutant, options);
  write_file(folder / mutant.original.file, mutant.file_text);
  Hunt hunt = options.engine.empty() ? hunt_with_generator(mutant, options) : hunt_with_engine(mutant, options);
  if (hunt.killed) {
    fs::remove_all(folder);
    return hunt;
  }
  hunt.replay = "assay";
  for (const std::string& word : fuzz_words(mutant, options))
    hunt.replay += " " + (word.ends_with(".rules") ? shell_word(word) : word);
  return hunt;
}

}  // namespace assay
