// Checks a user's files: their `run` lines, and boundary inputs of every function.
#include <fmt/core.h>

#include <set>

#include "backend/ir/text.h"
#include "backend/source/threads.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/parts.h"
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
      for (size_t part = next++; part < parts_.size(); part = next++) check_part(part, checker, totals);
      if (options_.count_rules) totals.add_rule_counts(checker);
    };
    run_threads(std::min<size_t>(options_.jobs, parts_.size()), work, [&] { next = parts_.size(); });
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
      for (ModulePart& part : find_parts(module)) parts_.emplace_back(&file - files_.data(), std::move(part));
      for (const Target* target : options_.targets) {
        if (module.target == nullptr || module.target == target) use(target);
      }
    }
    for (const Target* target : targets) subjects_.emplace_back(*target, options_.user_rules);
  }

  void check_part(size_t index, Checker& checker, Totals& totals) {
    const size_t file = parts_[index].first;
    const std::unique_ptr<Module> alone = extract(parts_[index].second);
    const Module& module = *alone;
    std::vector<Run> runs = module.runs;
    uint64_t values = 0;
    uint64_t functions = 0;
    for (const Function* f : module.functions()) {
      values += f->value_limit();
      // A closure's body has no context when it is called alone, so it is checked as part of its callers.
      if (std::ranges::count(f->entry()->values, Op::GetClosurePtr, &Value::op) != 0) continue;
      add_boundary_runs(*f, functions++, boundary_runs, runs);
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
                     group, index);
    }
    totals.add(functions, tally, [&](CheckReport&) { warn_of_unchecked(file, tally); });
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
  std::vector<std::pair<size_t, ModulePart>> parts_;  // Each with the number of its file.
  Subjects subjects_;
};

}  // namespace

CheckReport check_files(std::span<const SourceFile> files, const FileCheckOptions& options, Triage& triage) {
  return FileCheck(files, options, triage).run();
}

}  // namespace assay
