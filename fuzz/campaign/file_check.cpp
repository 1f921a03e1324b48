// Checks a user's files: their `run` lines, and boundary inputs of every function.
#include <fmt/core.h>

#include <set>

#include "backend/ir/text.h"
#include "backend/source/threads.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/totals.h"

namespace assay {
namespace {

constexpr uint32_t boundary_runs = 256;
constexpr uint64_t boundary_fuel = 20'000;  // And ten for each value. A boundary input often asks for an endless loop.

class FileCheck {
 public:
  FileCheck(std::span<const SourceFile> files, const FileCheckOptions& options, Triage& triage)
      : files_(files), options_(options), triage_(triage) {}

  CheckReport run() {
    read_files();
    Totals totals(subjects_);
    std::atomic<size_t> next = 0;
    const auto work = [&](unsigned) {
      Checker checker(subjects_);
      for (size_t file = next++; file < files_.size(); file = next++) check_file(file, checker, totals);
      if (options_.count_rules) totals.add_rule_counts(checker);
    };
    run_threads(std::min<size_t>(options_.jobs, files_.size()), work, [&] { next = files_.size(); });
    return totals.finish(triage_.findings());
  }

 private:
  // All of them first, so that bad input is refused before any work is done.
  void read_files() {
    std::vector<const Target*> targets;
    const auto use = [&](const Target* target) {
      if (std::ranges::count(targets, target) == 0) targets.push_back(target);
    };
    for (const SourceFile& file : files_) {
      const Module& module = *modules_.emplace_back(parse_module(file, options_.targets));
      if (module.functions().empty()) throw InputError({file.name, 1, 1}, "the file has no function to check");
      for (const Target* target : options_.targets) {
        if (module.target == nullptr || module.target == target) use(target);
      }
    }
    for (const Target* target : targets) subjects_.emplace_back(*target, options_.user_rules);
  }

  void check_file(size_t file, Checker& checker, Totals& totals) {
    const Module& module = *modules_[file];
    std::vector<Run> runs = module.runs;
    uint64_t values = 0;
    for (const Function* f : module.functions()) {
      add_boundary_runs(*f, f->symbol->index, boundary_runs, runs);
      values += f->value_limit();
    }
    Job job{&module, runs, true, boundary_fuel + 10 * values};
    const Tally tally = checker.check({&job, 1});
    for (const Tally::Skip& skip : tally.skips) {
      if (skip.run->position.line == 0) continue;
      throw InputError(skip.run->position, fmt::format("{} is not a valid run on {}: {}", call_to_string(*skip.run),
                                                       skip.subject->target.name(), skip.cause));
    }
    for (const Failure& failure : tally.failures) {
      const bool written = failure.run != nullptr && failure.run->position.line != 0;
      const std::string place = fmt::format("{} in {}", failure.function->symbol->name, files_[file].name);
      const std::string group =
          failure.kind == Finding::Kind::Expectation ? "" : fmt::format("{} {}", place, failure.subject->target.name());
      triage_.report(failure, written ? fmt::format("{}:{}", files_[file].name, failure.run->position.line) : place,
                     group, file);
    }
    totals.add(module.functions().size(), tally, [&](CheckReport&) { warn_of_unchecked(file, tally); });
  }

  void warn_of_unchecked(size_t file, const Tally& tally) const {
    std::set<const Symbol*> seen;
    for (const Tally::Check& check : tally.checks) seen.insert(check.function);
    for (const Tally::Skip& skip : tally.skips) {
      if (!seen.insert(skip.run->function).second || !options_.on_warning) continue;
      options_.on_warning(fmt::format("{}: no input tried was valid for {}, so give it a run line; {}: {}",
                                      files_[file].name, skip.run->function->name, call_to_string(*skip.run),
                                      skip.cause));
    }
  }

  std::span<const SourceFile> files_;
  const FileCheckOptions& options_;
  Triage& triage_;
  std::vector<std::unique_ptr<Module>> modules_;
  Subjects subjects_;
};

}  // namespace

CheckReport check_files(std::span<const SourceFile> files, const FileCheckOptions& options, Triage& triage) {
  return FileCheck(files, options, triage).run();
}

}  // namespace assay
