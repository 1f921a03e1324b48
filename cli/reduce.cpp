// assay reduce
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <filesystem>

#include "backend/ir/text.h"
#include "backend/source/output.h"
#include "cli/command.h"
#include "cli/shared_options.h"
#include "fuzz/campaign/file_check.h"
#include "fuzz/exec/temporary_folder.h"
#include "fuzz/exec/user_command.h"
#include "fuzz/reduce/reducer.h"
#include "reports/replay_command.h"

namespace assay {
namespace {

constexpr double default_timeout = 60;

class ReduceCommand : public Command {
 public:
  void declare(Options& options) override {
    options.text("FILE", path_, "A .ssa file on which `assay check`, or COMMAND, finds something", true);
    options.command(command_,
                    "a test that exits with 0 while the case is interesting. The case's path replaces {}, or else is "
                    "added as its last word");
    options.path("-o,--output", output_path_, PathUse::Case, "Write the reduced case here (default: standard output)");
    declare_targets(options, target_names_);
    declare_rules(options, rule_paths_);
    options.duration("--timeout", timeout_, "A COMMAND that takes longer finds the case uninteresting (default: 60s)");
  }

  Status run() override {
    if (!command_.empty() && !rule_paths_.empty())
      throw InputError("--rules means nothing to a COMMAND; give it to that");
    target_names_ = read_targets(target_names_);
    const SourceFile file = store_.read(path_);
    const std::string text = command_.empty() ? reduce_finding(file) : reduce_for_command(file);
    if (output_path_.empty()) {
      fmt::print("{}", text);
    } else {
      write_file(output_path_, text);
    }
    return Status::Ok;
  }

 private:
  std::string reduce_finding(const SourceFile& file) {
    log_matches_to_standard_error();
    const FileCheckOptions options{.targets = find_targets(target_names_), .user_rules = read_all(store_, rule_paths_)};
    std::optional<Finding> finding = reduce_first_failure(file, options);
    if (!finding) throw InputError({path_}, "the compiler does not fail on this file, so there is nothing to reduce");
    finding->case_path = output_path_.empty() ? "FILE" : output_path_;
    finding->replay = replay_command(finding->case_path, finding->target, rule_paths_);
    fmt::print(stderr, "{}", to_text(*finding));
    return finding->case_text;
  }

  std::string reduce_for_command(const SourceFile& file) {
    std::vector<const Target*> targets;
    if (!target_names_.empty()) targets = find_targets(target_names_);
    const std::unique_ptr<Module> module = parse_module(file, targets);
    const Target& target = targets.empty() || module->target != nullptr ? default_target(*module) : *targets[0];

    const TemporaryFolder folder("assay-reduce");
    const std::string candidate_path = std::filesystem::path(folder.path()) / std::filesystem::path(path_).filename();
    std::vector<std::string> words = command_;
    for (std::string& word : words) word = absl::StrReplaceAll(word, {{"{}", candidate_path}});
    if (words == command_) words.push_back(candidate_path);
    size_t tests = 0;
    const auto ask = [&](std::string_view text) {
      ++tests;
      write_file(candidate_path, text);
      return run_command(words, {}, timeout_.value_or(default_timeout));
    };
    if (const CommandResult first = ask(file.text); !first.succeeded) {
      throw InputError({path_},
                       fmt::format("the command {} on this file; it must exit with 0 for an interesting case\n{}",
                                   first.timed_out ? "times out" : "fails", first.output));
    }

    const size_t original_values = count_values(*module);
    size_t values = original_values;
    std::string text =
        reduce(std::string(file.text), target, [&](const Module& candidate, const std::string& candidate_text) {
          if (!ask(candidate_text).succeeded) return TestAnswer();
          values = count_values(candidate);
          if (!output_path_.empty()) write_file(output_path_, candidate_text);  // In case the search is interrupted.
          return TestAnswer{true};
        });
    fmt::print(stderr, "reduced from {} values to {}, in {} tests\n", original_values, values, tests);
    return text;
  }

  SourceStore store_;
  std::string path_, output_path_;
  std::vector<std::string> command_, target_names_, rule_paths_;
  std::optional<double> timeout_;
};

}  // namespace

std::unique_ptr<Command> make_reduce_command() { return std::make_unique<ReduceCommand>(); }

}  // namespace assay
