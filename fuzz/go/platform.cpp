// The `go` command is run once for each GOARCH, for the standard packages.
#include "fuzz/go/platform.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <filesystem>

#include "backend/source/output.h"
#include "fuzz/exec/guest.h"
#include "fuzz/exec/process.h"
#include "fuzz/go/go_file.h"
#include "reports/replay_command.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t tool_seconds = GoToolchain::tool_seconds;
// With preemption by signals, programs for 386 crash under QEMU.
constexpr std::string_view no_preemption = "GODEBUG=asyncpreemptoff=1";
constexpr const char* faulting_program = R"(package main

var nowhere *int

func main() {
	println("started")
	defer func() { recover() }()
	*nowhere = 1
}
)";

}  // namespace

GoPlatform::GoPlatform(const GoToolchain& go, const GoArch& go_arch)
    : toolchain(go), arch(go_arch), target(model_of(go_arch)) {
  if (!go.compiles_for(arch))
    throw InputError(fmt::format("{} does not compile for linux/{}", go.version(), arch.name));
  const bool may_run_natively = arch.name == "386" && host_target_name() == "amd64";  // If the kernel allows it.
  if (!may_run_natively) emulator_ = find_emulator(target);
  variables_ = go_tuning_variables();
  variables_.insert(variables_.begin(), fmt::format("GOARCH={}", arch.name));
  // Older releases would default to software floats.
  if (arch.name == "arm" && std::getenv("GOARM") == nullptr) variables_.emplace_back("GOARM=7");
  const auto require = [&](const CommandResult& result, std::string_view what) {
    if (result.succeeded) return;
    throw InputError(
        fmt::format("{} cannot {} for {}: {}", go.version(), what, arch.name, result.output.substr(0, 1000)));
  };

  const std::string folder = go.new_folder();
  write_file(folder + "/harness.go", embedded_go_file("harness.go"));
  write_file(folder + "/driver.go", embedded_go_file("driver.go"));
  const CommandResult listed = go.run(folder,
                                      {go.go_command(), "list", "-export", "-deps", "-f",
                                       "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}", "math",
                                       "math/bits", "reflect", "strconv", "sync/atomic", "syscall"},
                                      variables_, tool_seconds);
  require(listed, "build its standard packages");
  for (const absl::string_view line : absl::StrSplit(listed.output, '\n')) {
    if (line.substr(0, 12) == "packagefile ") packages_ += std::string(line) + "\n";
  }
  write_file(folder + "/importcfg", packages_);
  require(go.run(folder,
                 {go.tool("compile"), "-p", "harness", "-importcfg", "importcfg", "-dwarf=false", "-pack", "-o",
                  "harness.a", "harness.go", "driver.go"},
                 variables_, tool_seconds),
          "compile the harness");
  packages_ += fmt::format("packagefile harness={}/harness.a\n", folder);

  GoBuild probe(*this);
  require(probe.compile("main", faulting_program, {}), "compile a small program");
  require(probe.link(), "link a small program");
  CommandResult ran = probe.run({}, tool_seconds);
  const auto has_started = [&] { return ran.output.find("started\n") != std::string::npos; };
  if (may_run_natively && !has_started()) {
    emulator_ = find_emulator(target);
    ran = probe.run({}, tool_seconds);
  }
  if (!has_started()) require({.output = ran.output}, "run a small program");
  survives_faults_ = ran.succeeded;
}

std::string GoPlatform::run_command_for(const std::string& path, const GoFlags& flags) const {
  std::string command = arch.name == "386" && !emulator_.empty() ? std::string(no_preemption) + " " : "";
  for (const std::string& variable : variables_) command += shell_assignment(variable) + " ";
  command += shell_word(toolchain.go_command()) + " run ";
  if (!flags.empty()) command += fmt::format("-gcflags='{}' ", absl::StrJoin(flags, " "));
  if (!emulator_.empty()) command += "-exec " + shell_word(fs::path(emulator_).filename()) + " ";
  return command + shell_word(path);
}

GoBuild::GoBuild(const GoPlatform& platform)
    : platform_(platform), folder_(platform.toolchain.new_folder()), packages_(platform.packages_) {
  write_file(folder_ + "/importcfg", packages_);
}

GoBuild::~GoBuild() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

CommandResult GoBuild::compile(const std::string& package, const std::string& source, const GoFlags& flags) {
  write_file(fmt::format("{}/{}.go", folder_, package), source);
  std::vector<std::string> words = {platform_.toolchain.tool("compile"),
                                    "-p",
                                    package,
                                    "-importcfg",
                                    "importcfg",
                                    "-complete",
                                    "-dwarf=false",
                                    "-e",
                                    "-pack",
                                    "-o",
                                    package + ".a"};
  words.push_back("-trimpath=" + folder_);
  words.insert(words.end(), flags.begin(), flags.end());
  words.push_back(package + ".go");
  std::vector<std::string> variables = platform_.variables_;
  variables.insert(variables.end(), {"GOMAXPROCS=1", "GOGC=1000"});
  // Far more than any compiler that is not stuck takes.
  const CommandResult result = platform_.toolchain.run(folder_, words, variables, 20 + source.size() / 10'000);
  if (result.succeeded)
    write_file(folder_ + "/importcfg", packages_ += fmt::format("packagefile {0}={0}.a\n", package));
  return result;
}

CommandResult GoBuild::link() {
  std::vector<std::string> variables = platform_.variables_;
  variables.insert(variables.end(), {"GOMAXPROCS=1", "GOGC=off"});
  return platform_.toolchain.run(
      folder_, {platform_.toolchain.tool("link"), "-importcfg", "importcfg", "-s", "-w", "-o", "main", "main.a"},
      variables, tool_seconds);
}

CommandResult GoBuild::run(std::vector<std::string> variables, uint64_t seconds) const {
  std::vector<std::string> words = {"./main"};
  if (!platform_.emulator_.empty()) words.insert(words.begin(), fs::absolute(platform_.emulator_));
  // The second thread is for the harness's watchdog.
  variables.insert(variables.end(), {"GOMAXPROCS=2", "GOGC=off", "GOTRACEBACK=none", std::string(no_preemption)});
  return platform_.toolchain.run(folder_, words, variables, seconds);
}

}  // namespace assay
