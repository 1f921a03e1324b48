// The compiler writes its dumps where it is run, so it is run directly, and not by the `go` command.
#include "fuzz/go/pass_dumps.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <filesystem>

#include "backend/source/output.h"
#include "oracle/godump/brackets.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t tool_seconds = 1800;

[[noreturn]] void refuse(const std::string& source, const GoArch& arch, const CommandResult& result) {
  const std::string start = result.output.substr(0, 2000);
  throw InputError(fmt::format("{} does not build for {}: {}", source, arch.name,
                               start.substr(0, start.find_last_not_of('\n') + 1)));
}

}  // namespace

GoPassDumps::GoPassDumps(const GoToolchain& go, const GoArch& arch, const std::string& source, const GoFlags& flags)
    : go_(go), arch_(arch), source_(source), folder_("assay-dumps"), flags_(flags) {
  const std::string description = describe_package();
  facts_.read_declarations(description);
  std::string imports;
  for (std::string_view lines = description; !lines.empty();) {
    std::string_view line = godump::take_until(lines, '\n');
    if (godump::skip_prefix(line, "flag\t")) flags_.emplace_back(line);
    if (godump::skip_prefix(line, "file\t")) files_.emplace_back(line);
    if (godump::skip_prefix(line, "import\t")) (imports += line) += '\n';
  }
  write_file(folder_.path() + "/importcfg", imports);
  facts_.read_listing(compile(folder_.path(), {"-W", "-S"}));
}

std::string GoPassDumps::describe_package() {
  std::error_code ignored;
  std::string folder = fs::current_path(ignored), pattern = source_;
  if (fs::is_directory(source_, ignored)) {
    folder = fs::absolute(source_);
    pattern = ".";
  } else if (source_.ends_with(".go")) {
    if (!fs::is_regular_file(source_, ignored)) throw InputError(fmt::format("{}: there is no such file", source_));
    folder = fs::absolute(source_).parent_path();
    pattern = "./" + fs::path(source_).filename().string();
  }

  const CommandResult result = go_.run(
      folder, {go_.declarations_program(), go_.go_command(), std::string(arch_.name), pattern}, {}, tool_seconds);
  if (!result.succeeded) refuse(source_, arch_, result);
  return result.output;
}

std::string GoPassDumps::compile(const std::string& folder, const GoFlags& flags) const {
  std::vector<std::string> words{go_.tool("compile"), "-importcfg", folder_.path() + "/importcfg", "-o",
                                 folder_.path() + "/package.o"};
  for (const std::vector<std::string>* more : {&flags_, &flags, &files_})
    words.insert(words.end(), more->begin(), more->end());
  CommandResult result =
      go_.run(folder, words, {fmt::format("GOARCH={}", arch_.name), "GOSSADIR=", "GOGC=400"}, tool_seconds);
  if (result.succeeded) return std::move(result.output);
  if (!flags.empty()) compile(folder, {});  // Its message is then not lost among what the flags print.
  refuse(source_, arch_, result);
}

// A file is named FUNCTION_07__PASS.dump.
void GoPassDumps::dump(std::span<const std::string> functions) {
  const std::string folder = folder_.path() + "/dumps";
  std::error_code error;
  fs::remove_all(folder, error);
  fs::create_directory(folder, error);
  GoFlags flags;
  for (const std::string& name : functions) {
    if (name.find(',') == std::string::npos) flags.push_back("-d=ssa/all/dump=" + name);
  }
  compile(folder, flags);
  dump_files_.clear();
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename(), start = name.substr(0, name.rfind("__"));
    const size_t number = start.rfind('_');
    if (name.ends_with("__genssa.dump") || number == std::string::npos) continue;
    dump_files_[start.substr(0, number)][godump::to_integer(start.substr(number + 1)).value_or(0)] = entry->path();
  }
}

std::vector<godump::PassDump> GoPassDumps::read(const std::string& function) const {
  std::vector<godump::PassDump> dumps;
  const auto found = dump_files_.find(absl::StrReplaceAll(function, {{" ", "_"}, {"/", "_"}, {":", "_"}}));
  if (found == dump_files_.end()) return dumps;
  for (const auto& [number, path] : found->second) {
    const std::string pass = fs::path(path.substr(path.rfind("__") + 2)).stem();
    dumps.push_back({absl::StrReplaceAll(pass, {{"_", " "}}), std::string(SourceStore().read(path).text)});
  }
  return dumps;
}

}  // namespace assay
