// The engines' command lines, and what their output says.
#include "fuzz/engines/driver/engine_job.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/source/source.h"
#include "fuzz/engines/driver/engine_files.h"
#include "fuzz/engines/supervision.h"
#include "fuzz/exec/user_command.h"
#include "fuzz/gen/random.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

constexpr double no_time_limit = 1e18;
constexpr int hang_seconds = 10;
constexpr size_t kept_log_bytes = 8000;

uint64_t number_after(std::string_view label, const std::string& text) {
  const size_t at = text.rfind(label);
  if (at == std::string::npos) return 0;
  return std::strtoull(text.c_str() + text.find(':', at + label.size()) + 1, nullptr, 10);
}

CommandResult supervise(const EngineJob& job, const std::vector<std::string>& words,
                        std::vector<std::string> variables) {
  for (std::string& variable : job.settings.to_environment()) variables.push_back(std::move(variable));
  variables.push_back(fmt::format("{}={}", supervisor_variable, getpid()));
  return run_command(words, variables, no_time_limit, job.should_stop);
}

[[noreturn]] void fail(std::string_view program, const CommandResult& result) {
  throw InputError(fmt::format("{}\n{} failed", last_bytes(result.output, kept_log_bytes), program));
}

// Hands over what libFuzzer saved as it died, and says whether there was anything.
bool take_deaths(const EngineJob& job, const fs::path& artifacts, const std::string& log) {
  const std::vector<fs::path> files = files_in(artifacts);
  for (const fs::path& file : files) {
    const std::string input = read_if_there(file);
    for (const fs::path& entry : files_in(job.corpus)) {
      if (read_if_there(entry) == input) fs::remove(entry);
    }
    job.on_death({input, last_bytes(log, kept_log_bytes), file.filename().native().starts_with("timeout-")});
    fs::remove(file);
  }
  return !files.empty();
}

// With a count of 0, it only runs the corpus. The entropic schedule is off: with so many features, it takes half the
// time.
uint64_t run_libfuzzer(const EngineJob& job, uint64_t count) {
  const fs::path artifacts = job.scratch / fmt::format("artifacts{}", job.number);
  fs::create_directories(artifacts);
  Random random(job.seed, job.number);
  uint64_t done = 0;
  do {
    const uint64_t runs = std::min<uint64_t>(count - done, INT32_MAX);
    const CommandResult result =
        supervise(job,
                  {engine_folder() / "libfuzzer", fmt::format("-seed={}", random.between(1, INT32_MAX)),
                   fmt::format("-runs={}", runs), fmt::format("-max_len={}", job.settings.max_input_bytes()),
                   fmt::format("-timeout={}", hang_seconds), fmt::format("-report_slow_units={}", 2 * hang_seconds),
                   "-entropic=0", "-print_final_stats=1", "-print_funcs=0",
                   "-artifact_prefix=" + artifacts.native() + "/", job.corpus},
                  {});
    done += number_after("stat::number_of_executed_units", result.output) * (count != 0);
    if (take_deaths(job, artifacts, result.output)) continue;
    if (!result.succeeded && !job.should_stop()) fail("libFuzzer", result);
    if (count == 0) break;
  } while ((count == 0 || done < count) && !job.should_stop());
  return done;
}

uint64_t run_afl(const EngineJob& job, uint64_t count) {
  const fs::path programs = engine_folder();
  std::vector<std::string> words = {"afl-fuzz",
                                    "-i",
                                    job.corpus,
                                    "-o",
                                    job.afl_folder().parent_path(),
                                    "-S",
                                    job.afl_folder().filename(),
                                    "-s",
                                    std::to_string(Random(job.seed, job.number).between(1, INT32_MAX)),
                                    "-t",
                                    std::to_string(1000 * hang_seconds),
                                    "-G",
                                    std::to_string(job.settings.max_input_bytes())};
  if (count < INT32_MAX) words.insert(words.end(), {"-E", std::to_string(count)});
  words.insert(words.end(), {"--", programs / "afl"});
  // AFL++ would otherwise refuse a machine that is not tuned for it.
  std::vector<std::string> variables = {"AFL_SKIP_CPUFREQ=1",
                                        "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
                                        "AFL_NO_AFFINITY=1",
                                        "AFL_NO_UI=1",
                                        "AFL_NO_COLOR=1",
                                        "AFL_FAST_CAL=1",
                                        "AFL_SYNC_TIME=1",
                                        "AFL_NO_CRASH_README=1",
                                        "AFL_CUSTOM_MUTATOR_LIBRARY=" + (programs / "afl-mutator.so").native()};
  if (!is_parser(job.settings.fuzz_target)) variables.emplace_back("AFL_CUSTOM_MUTATOR_ONLY=1");
  const CommandResult result = supervise(job, words, variables);
  if (!result.succeeded && !job.should_stop()) fail("afl-fuzz", result);
  return number_after("execs_done", read_if_there(job.afl_folder() / "fuzzer_stats"));
}

}  // namespace

void EngineJob::screen_corpus() const { run_libfuzzer(*this, 0); }

uint64_t EngineJob::run(uint64_t count) const {
  if (count == 0 || should_stop()) return 0;
  return engine == Engine::Afl ? run_afl(*this, count) : run_libfuzzer(*this, count);
}

fs::path EngineJob::afl_folder() const { return scratch / "afl" / fmt::format("job{}", number); }

}  // namespace assay
