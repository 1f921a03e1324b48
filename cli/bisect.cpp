// assay bisect
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <limits>

#include "backend/bisect/pattern.h"
#include "backend/source/source.h"
#include "cli/command.h"
#include "fuzz/bisect/search.h"

namespace assay {
namespace {

constexpr size_t shown_output_bytes = 2000;

class BisectCommand : public Command {
 public:
  void declare(Options& options) override {
    options.command(command_, "a command that compiles with Assay, and exits with 0 if all is well");
    options.number("--count", repeats_, 1, 1000,
                   "How often to repeat each trial, to notice a flaky command (default: 2)");
    options.number("--max", max_sets_, 1, 1000, "Stop after this many sets of changes (default: 10)");
    options.duration("--timeout", timeout_, "A run that takes longer has failed (default: no limit)");
  }

  Status run() override {
    if (command_.empty()) throw InputError("give the command to run after --, as in: assay bisect -- make test");
    BisectOptions options{.run = [&](const std::string& pattern) { return run_once(pattern); },
                          .on_found = [&](const ChangeSet& set) { print(set); }};
    options.repeats = repeats_.value_or(options.repeats);
    options.max_sets = max_sets_.value_or(options.max_sets);
    const BisectResult result = bisect(options);
    switch (result.end) {
      case BisectResult::End::Explained: fmt::print("nothing else makes the command fail ({} runs)\n", runs_); break;
      case BisectResult::End::MoreRemain:
        fmt::print("other changes make it fail too; see --max ({} runs)\n", runs_);
        break;
      case BisectResult::End::NeverFails:
        fmt::print("the command succeeds with every optional pass and rule, and with none: nothing to bisect\n");
        return Status::Ok;
      case BisectResult::End::AlwaysFails:
        throw InputError("the command fails even with no optional pass or rule, so none is to blame\n" +
                         ending_of(result.detail));
      case BisectResult::End::NoChanges:
        throw InputError(fmt::format(
            "the command reported no change: it must compile with Assay, pass {} on, and not hide standard error",
            bisect_variable));
      case BisectResult::End::Flaky:
        fmt::print("the command is flaky: {}\n", result.detail);
        return sets_ == 0 ? Status::Undecided : Status::Finding;
    }
    return Status::Finding;
  }

 private:
  CommandResult run_once(const std::string& pattern) {
    const std::string variable = fmt::format("{}={}", bisect_variable, pattern);
    CommandResult result =
        run_command(command_, {variable}, timeout_.value_or(std::numeric_limits<double>::infinity()));
    fmt::print(stderr, "run {}: {}: {}\n", ++runs_, variable,
               result.succeeded   ? "ok"
               : result.timed_out ? "timed out"
                                  : "failed");
    return result;
  }

  void print(const ChangeSet& set) {
    fmt::print("culprit {}: the command fails with only {} {}\n", ++sets_,
               set.changes.size() == 1 ? "this change" : fmt::format("these {} changes", set.changes.size()),
               set.when_disabled ? "left out" : "made");
    for (const std::string& change : set.changes) fmt::print("  {}\n", change);
    fmt::print("  replay with: {}='{}'\n", bisect_variable, set.pattern);
    std::fflush(stdout);
  }

  // Without its reports of changes, which would bury the rest.
  static std::string ending_of(const std::string& output) {
    std::vector<std::string> lines = absl::StrSplit(output, '\n');
    std::erase_if(lines, [](const std::string& line) { return line.find(bisect_marker) != std::string::npos; });
    return last_bytes(absl::StrJoin(lines, "\n"), shown_output_bytes);
  }

  std::vector<std::string> command_;
  std::optional<uint64_t> repeats_, max_sets_;
  std::optional<double> timeout_;
  uint64_t runs_ = 0, sets_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_bisect_command() { return std::make_unique<BisectCommand>(); }

}  // namespace assay
