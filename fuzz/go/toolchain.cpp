// Finds a Go tree's tools, and runs them.
#include "fuzz/go/toolchain.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <limits>

#include "backend/source/output.h"
#include "fuzz/go/go_file.h"
#include "oracle/gotree/go_version.h"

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

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string find_tools(const std::string& goroot) {
  std::error_code error;
  for (fs::directory_iterator entry(goroot + "/pkg/tool", error), end; !error && entry != end; entry.increment(error)) {
    if (exists(entry->path() / "compile") && exists(entry->path() / "link")) return entry->path();
  }
  return "";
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

std::vector<std::string> go_tuning_variables() {
  std::vector<std::string> variables;
  for (const char* name :
       {"GO386", "GOAMD64", "GOARM", "GOARM64", "GOMIPS", "GOMIPS64", "GOPPC64", "GORISCV64", "GOEXPERIMENT"}) {
    if (const char* value = std::getenv(name)) variables.push_back(fmt::format("{}={}", name, value));
  }
  return variables;
}

bool GoToolchain::is_built(const std::string& goroot) {
  return exists(goroot + "/bin/go") && !find_tools(goroot).empty();
}

GoToolchain::GoToolchain(const std::string& goroot)
    : goroot_(fs::absolute(goroot)), tools_(find_tools(goroot_)), folder_("assay-go") {
  const GoVersion version = read_go_version(goroot);
  version_ = version.name;
  release_ = version.release;
  if (release_ < oldest_release) {
    throw InputError({version.file, 1, 1},
                     fmt::format("this is {}, but Assay fuzzes Go 1.{} and later", version_, oldest_release));
  }
  if (!is_built(goroot_)) {
    throw InputError(
        fmt::format("{} has no toolchain (bin/go, and compile and link in pkg/tool): run src/make.bash there", goroot));
  }
  write_file(folder_.path() + "/go/telemetry/mode", "off");
  cache_ = find_cache();
}

// Go builds nothing without a cache that it can write, and a batch job may have no home.
std::string GoToolchain::find_cache() const {
  const std::vector<std::string> lines =  // Warnings come first.
      absl::StrSplit(run(folder_.path(), {go_command(), "env", "GOCACHE"}, {}, tool_seconds).output, '\n',
                     absl::SkipEmpty());
  if (!lines.empty() && lines.back().starts_with('/')) {
    std::error_code error;
    fs::create_directories(lines.back(), error);
    if (!error && access(lines.back().c_str(), W_OK) == 0) return lines.back();
  }
  return folder_.path() + "/cache";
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

const std::string& GoToolchain::declarations_program() const {
  const std::scoped_lock lock(mutex_);
  if (!declarations_program_.empty()) return declarations_program_;
  const std::string folder = new_folder();
  write_file(folder + "/declarations.go", embedded_go_file("declarations.go"));
  const CommandResult result =
      run(folder, {go_command(), "build", "-ldflags=-s -w", "declarations.go"}, {"GOARCH="}, tool_seconds);
  if (!result.succeeded)
    throw InputError(fmt::format("{} cannot build a program: {}", version_, result.output.substr(0, 2000)));
  return declarations_program_ = folder + "/declarations";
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
  if (!cache_.empty()) variables.push_back("GOCACHE=" + cache_);
  // With no limit on the clock, only an interruption cuts it short. A campaign then still finishes its batch.
  for (;;) {
    CommandResult result = run_command(command, variables, std::numeric_limits<double>::infinity());
    if (!result.timed_out) return result;
  }
}

}  // namespace assay
