// Looks beside the running program.
#include "fuzz/engines/driver/engine_programs.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>

#include "backend/source/child_process.h"
#include "fuzz/exec/process.h"
#include "fuzz/exec/user_command.h"
#include "reports/replay_command.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

constexpr const char* folder_variable = "ASSAY_ENGINES";
constexpr double max_build_seconds = 3600;
constexpr size_t build_log_bytes = 2000;

fs::path own_path() { return fs::read_symlink("/proc/self/exe"); }

// Empty if the running program is installed, or the engines' programs were named.
fs::path build_folder() {
  const fs::path folder = own_path().parent_path();
  return std::getenv(folder_variable) == nullptr && fs::exists(folder / "CMakeCache.txt") ? folder : fs::path();
}

std::vector<fs::path> programs_of(Engine engine) {
  const fs::path folder = engine_folder();
  if (engine == Engine::LibFuzzer) return {folder / "libfuzzer"};
  return {folder / "libfuzzer", folder / "afl", folder / "afl-mutator.so"};
}

// A program that is older than `assay` may hold another compiler than the one that the user means to test.
bool needs_building(Engine engine) {
  return !build_folder().empty() && std::ranges::any_of(programs_of(engine), [](const fs::path& program) {
    return !fs::exists(program) || fs::last_write_time(program) < fs::last_write_time(own_path());
  });
}

// Empty if nothing is, but for a build.
std::string what_is_missing(Engine engine) {
  if (engine == Engine::Afl && find_program("afl-fuzz").empty())
    return "afl-fuzz is not on the PATH: install the package afl++";
  for (const fs::path& program : programs_of(engine)) {
    if (build_folder().empty() && !fs::exists(program))
      return fmt::format("{} is missing: build the target `engines` before installing", program.native());
  }
  return "";
}

void build(Engine engine, const std::function<void(const std::string&)>& note) {
  const fs::path folder = build_folder();
  const Descriptor lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC), "open");
  flock(lock.number(), LOCK_EX);  // Another job may be building them.
  if (!needs_building(engine)) return;
  const std::string target = fmt::format("assay_{}", name_of(engine));
  const std::string command = fmt::format("cmake --build {} --target {}", shell_word(folder), target);
  note(fs::exists(programs_of(engine)[0]) ? "bringing the engine's programs up to date: " + command
                                          : "building the engine's programs, once, in a minute or two: " + command);
  const CommandResult result = run_command({"cmake", "--build", folder, "--target", target}, {}, max_build_seconds);
  if (!result.succeeded) {
    throw InputError(fmt::format("{}\n`{}` failed; it needs clang and the packages that ci/setup installs",
                                 last_bytes(result.output, build_log_bytes), command));
  }
  for (const fs::path& program : programs_of(engine)) fs::last_write_time(program, fs::file_time_type::clock::now());
}

}  // namespace

Engine find_engine(std::string_view name) {
  const auto* found = std::ranges::find(engine_names, name);
  if (found != std::end(engine_names)) return static_cast<Engine>(found - engine_names);
  throw InputError(fmt::format("there is no engine `{}`; they are: {}, {}", name, engine_names[0], engine_names[1]));
}

fs::path engine_folder() {
  if (const char* named = std::getenv(folder_variable)) return fs::absolute(named);
  const fs::path build = build_folder();
  return (build.empty() ? own_path().parent_path().parent_path() : build) / "libexec" / "assay";
}

void prepare_engine(Engine engine, const std::function<void(const std::string&)>& note) {
  if (const std::string missing = what_is_missing(engine); !missing.empty()) throw InputError(missing);
  if (needs_building(engine)) build(engine, note);
}

std::string describe_readiness(Engine engine) {
  if (const std::string missing = what_is_missing(engine); !missing.empty()) return "optional; " + missing;
  return needs_building(engine) ? "will be built when it is next used" : "ok, in " + engine_folder().native();
}

}  // namespace assay
