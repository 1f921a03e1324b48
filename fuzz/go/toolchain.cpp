// Finds a Go tree's tools, and runs them. The `go` command is run once for each GOARCH, for the standard packages.
#include "fuzz/go/toolchain.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <filesystem>
#include <limits>

#include "backend/source/output.h"
#include "fuzz/exec/guest.h"
#include "fuzz/exec/process.h"
#include "fuzz/go/go_file.h"
#include "reports/replay_command.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

constexpr GoArch arches[] = {
    {"amd64", "AMD64", "qemu-x86_64", "amd64", true},
    {"arm64", "ARM64", "qemu-aarch64", "arm64", true},
    {"riscv64", "RISCV64", "qemu-riscv64", "riscv64", false},
    {"s390x", "S390X", "qemu-s390x", "s390x", true},
    {"arm", "ARM", "qemu-arm", "arm", false},
    {"mips", "MIPS", "qemu-mips", "mips", false},
    {"386", "386", "qemu-i386", "arm", true},
    {"ppc64le", "PPC64", "qemu-ppc64le", "arm64", true},
    {"ppc64", "PPC64", "qemu-ppc64", "s390x", true},
    {"mips64", "MIPS64", "qemu-mips64", "s390x", false},
    {"mips64le", "MIPS64", "qemu-mips64el", "arm64", false},
    {"mipsle", "MIPS", "qemu-mipsel", "arm", false},
    {"loong64", "LOONG64", "qemu-loongarch64", "arm64", false},
};

// They choose what the compiler may emit, so the user's own values hold, and are part of a replay.
constexpr const char* tuning_variables[] = {"GO386",    "GOAMD64", "GOARM",     "GOARM64",     "GOMIPS",
                                            "GOMIPS64", "GOPPC64", "GORISCV64", "GOEXPERIMENT"};
constexpr uint64_t tool_seconds = 600;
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

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string find_tools(const std::string& goroot) {
  std::error_code error;
  for (fs::directory_iterator entry(goroot + "/pkg/tool", error), end; !error && entry != end; entry.increment(error)) {
    if (exists(entry->path() / "compile") && exists(entry->path() / "link")) return entry->path();
  }
  return "";
}

// A checkout of Go's repository has VERSION.cache, once it is built.
std::string read_version(const std::string& goroot) {
  const std::string path =
      goroot + (exists(goroot + "/VERSION.cache") && !exists(goroot + "/VERSION") ? "/VERSION.cache" : "/VERSION");
  if (!exists(path)) throw InputError(fmt::format("{} is not a Go tree: it has no file VERSION", goroot));
  SourceStore store;
  const std::string_view text = store.read(path).text;
  const size_t start = text.find("go1.");
  if (start == std::string_view::npos) throw InputError({path, 1, 1}, "expected a release, such as go1.26.3");
  return std::string(text.substr(start, text.find_first_of(" \t\n", start) - start));
}

}  // namespace

Target model_of(const GoArch& arch) {
  Target target = find_target(arch.model);
  target.machine.arch = arch.name;
  target.machine.unaligned_access = arch.unaligned_access;
  target.emulator = arch.emulator;
  return target;
}

std::span<const GoArch> go_arches() { return arches; }

bool GoToolchain::is_built(const std::string& goroot) {
  return exists(goroot + "/bin/go") && !find_tools(goroot).empty();
}

GoToolchain::GoToolchain(const std::string& goroot)
    : goroot_(fs::absolute(goroot)), version_(read_version(goroot)), tools_(find_tools(goroot_)), folder_("assay-go") {
  std::from_chars(version_.data() + 4, version_.data() + version_.size(), release_);
  if (release_ < oldest_release) {
    throw InputError({goroot + "/VERSION", 1, 1},
                     fmt::format("this is {}, but Assay fuzzes Go 1.{} and later", version_, oldest_release));
  }
  if (!is_built(goroot_)) {
    throw InputError(
        fmt::format("{} has no toolchain (bin/go, and compile and link in pkg/tool): run src/make.bash there", goroot));
  }
  write_file(folder_.path() + "/go/telemetry/mode", "off");
}

bool GoToolchain::compiles_for(const GoArch& arch) const {
  return exists(fmt::format("{}/src/syscall/zsysnum_linux_{}.go", goroot_, arch.name));
}

std::vector<std::string> GoToolchain::optional_passes() const {
  const std::string path = goroot_ + "/src/cmd/compile/internal/ssa/compile.go";
  std::vector<std::string> passes;
  if (!exists(path)) return passes;
  SourceStore store;
  const std::string text(store.read(path).text);
  const std::string opening = "\t{name: \"";
  for (size_t at = text.find(opening); at != std::string::npos; at = text.find(opening, at + 1)) {
    const std::string entry = text.substr(at + opening.size(), text.find('}', at) - at - opening.size());
    const auto says = [&](const char* words) { return entry.find(words) != std::string::npos; };
    if (!says("required: true") && !says("disabled:") && !says("deadcode") && !says("copyelim") && !says("phielim"))
      passes.push_back(entry.substr(0, entry.find('"')));
  }
  return passes;
}

std::string GoToolchain::formatted(const std::string& source) const {
  const std::string folder = new_folder();
  write_file(folder + "/case.go", source);
  const CommandResult result = run(folder, {goroot_ + "/bin/gofmt", "case.go"}, {}, tool_seconds);
  return result.succeeded ? result.output : source;
}

std::string GoToolchain::new_folder() const { return fmt::format("{}/{}", folder_.path(), folders_made_++); }

CommandResult GoToolchain::run(const std::string& folder, const std::vector<std::string>& words,
                               std::vector<std::string> variables, uint64_t seconds) const {
  std::vector<std::string> command = {
      "/bin/sh", "-c", R"(ulimit -c 0; ulimit -t "$1"; cd "$2" && shift 2 && exec "$@")", "sh", std::to_string(seconds),
      folder};
  command.insert(command.end(), words.begin(), words.end());
  variables.insert(variables.end(), {"GOROOT=" + goroot_, "GOOS=linux", "CGO_ENABLED=0", "GOFLAGS=", "GOENV=off",
                                     "GO111MODULE=off", "GOPROXY=off", "GOTOOLCHAIN=local",
                                     "GOSSAFUNC=", "GOTMPDIR=" + folder_.path(), "XDG_CONFIG_HOME=" + folder_.path()});
  // With no limit on the clock, only an interruption cuts it short. A campaign then still finishes its batch.
  for (;;) {
    CommandResult result = run_command(command, variables, std::numeric_limits<double>::infinity());
    if (!result.timed_out) return result;
  }
}

GoPlatform::GoPlatform(const GoToolchain& go, const GoArch& go_arch)
    : toolchain(go), arch(go_arch), target(model_of(go_arch)) {
  if (!go.compiles_for(arch))
    throw InputError(fmt::format("{} does not compile for linux/{}", go.version(), arch.name));
  const bool may_run_natively = arch.name == "386" && host_target_name() == "amd64";  // If the kernel allows it.
  if (!may_run_natively) emulator_ = find_emulator(target);
  variables_.push_back(fmt::format("GOARCH={}", arch.name));
  for (const std::string name : tuning_variables) {
    const char* value = std::getenv(name.c_str());
    // Older releases would default to software floats.
    if (value == nullptr && name == "GOARM" && arch.name == "arm") value = "7";
    if (value != nullptr) variables_.push_back(name + "=" + value);
  }
  const auto require = [&](const CommandResult& result, std::string_view what) {
    if (result.succeeded) return;
    throw InputError(
        fmt::format("{} cannot {} for {}: {}", go.version(), what, arch.name, result.output.substr(0, 1000)));
  };

  const std::string folder = go.new_folder();
  write_file(folder + "/harness.go", embedded_go_file("harness.go"));
  write_file(folder + "/driver.go", embedded_go_file("driver.go"));
  const auto list = [&](std::vector<std::string> variables) {
    variables.insert(variables.end(), variables_.begin(), variables_.end());
    return go.run(folder,
                  {go.goroot() + "/bin/go", "list", "-export", "-deps", "-f",
                   "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}", "math", "math/bits", "reflect",
                   "strconv", "sync/atomic", "syscall"},
                  variables, tool_seconds);
  };
  CommandResult listed = list({});
  if (!listed.succeeded) listed = list({"GOCACHE=" + go.folder_.path() + "/cache"});  // The user may have no cache.
  require(listed, "build its standard packages");
  for (const absl::string_view line : absl::StrSplit(listed.output, '\n')) {
    if (line.substr(0, 12) == "packagefile ") packages_ += std::string(line) + "\n";
  }
  write_file(folder + "/importcfg", packages_);
  require(go.run(folder,
                 {go.tools_ + "/compile", "-p", "harness", "-importcfg", "importcfg", "-dwarf=false", "-pack", "-o",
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
  for (const std::string& variable : variables_) {
    const size_t value = variable.find('=') + 1;
    command += variable.substr(0, value) + shell_word(variable.substr(value)) + " ";
  }
  command += shell_word(toolchain.goroot() + "/bin/go") + " run ";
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
  std::vector<std::string> words = {platform_.toolchain.tools_ + "/compile",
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
      folder_, {platform_.toolchain.tools_ + "/link", "-importcfg", "importcfg", "-s", "-w", "-o", "main", "main.a"},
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
