// Checks a user's files: their `run` lines, and boundary inputs of every function.
#include "fuzz/campaign/file_check.h"

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <set>
#include <utility>

#include "backend/ir/text.h"
#include "backend/source/threads.h"
#include "fuzz/campaign/backend_suspect.h"
#include "fuzz/campaign/parts.h"
#include "fuzz/campaign/rule_census.h"
#include "fuzz/campaign/turns.h"
#include "fuzz/gen/generator.h"

namespace assay {
namespace {

constexpr size_t max_reductions = 100;  // A wrong rule may break every function, on every target.
constexpr uint32_t boundary_runs = 256;
constexpr uint64_t boundary_fuel = 20'000;  // And ten for each value. A boundary input often asks for an endless loop.

struct CheckedPart {
  std::unique_ptr<Module> module;
  std::vector<Run> runs;
  uint64_t functions;
  Tally tally;  // Points into the module and the runs.
};

// The checker would refuse these too, but could not say where they come from.
void refuse_if_too_large(const Module& module, std::span<const Run> runs, std::string_view file) {
  Invocation invocation;
  const Symbol* last = nullptr;
  for (const Run& run : runs) {
    if (std::exchange(last, run.function) == run.function && run.position.line == 0) continue;
    try {
      lay_out_run(module, run, module.target != nullptr ? module.target->machine : Machine(), invocation);
    } catch (const InputError& error) {
      throw InputError(run.position.line != 0 ? run.position : SourcePosition{file, 1, 1},
                       fmt::format("cannot run {}: {}", run.function->name, error.what()));
    }
  }
}

class FileCheck {
 public:
  FileCheck(std::span<const SourceFile> files, const FileCheckOptions& options) : files_(files), options_(options) {
    read_files();
  }

  CheckReport run(Triage& triage) {
    const auto start = std::chrono::steady_clock::now();
    CheckReport totals;
    std::optional<RuleCensus> census;
    std::vector<uint64_t> fired;
    if (options_.count_rules) census.emplace(subjects_);
    std::mutex mutex;
    std::atomic<size_t> next = 0;
    const auto work = [&](unsigned) {
      Checker checker(subjects_);
      Examiner examiner;
      for (size_t part = next++; part < parts_.size(); part = next++) {
        const CheckedPart checked = check_part(part, checker);
        report(part, checked.tally.failures, examiner, triage);
        const std::scoped_lock lock(mutex);
        totals.add_counts(counts_of(checked.tally, checked.functions, subjects_));
        warn_of_unchecked(parts_[part].first, checked.tally);
      }
      const std::scoped_lock lock(mutex);
      if (census) census->add_firings(checker, fired);
    };
    run_threads(std::min<size_t>(options_.jobs, parts_.size()), work, [&] {
      next = parts_.size();
      turns_.abandon();
    });
    totals.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    totals.findings = triage.findings();
    if (census) totals.rules = count_rules(census->rules(), fired);
    return totals;
  }

  bool has_failure() {
    Checker checker(subjects_);
    for (size_t part = 0; part < parts_.size(); ++part) {
      if (!check_part(part, checker).tally.failures.empty()) return true;
    }
    return false;
  }

  std::optional<Finding> reduce_first_failure() {
    Checker checker(subjects_);
    for (size_t part = 0; part < parts_.size(); ++part) {
      const CheckedPart checked = check_part(part, checker);
      for (const Failure& failure : checked.tally.failures) {
        if (failure.kind == Finding::Kind::Expectation) continue;
        Examiner examiner;
        Suspect suspect = examine(failure, origin_of(part, failure), part, examiner);
        suspect.reduce(suspect.finding);
        return suspect.finding;
      }
    }
    return {};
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

  CheckedPart check_part(size_t part, Checker& checker) const {
    std::unique_ptr<Module> alone = extract(parts_[part].second);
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
    refuse_if_too_large(module, runs, files_[parts_[part].first].name);
    Job job{&module, runs, true, boundary_fuel + 10 * values, module.runs.empty() ? nullptr : runs.data()};
    Tally tally = checker.check({&job, 1});
    for (const Tally::Skip& skip : tally.skips) {
      if (skip.run->position.line == 0) continue;
      throw InputError(skip.run->position, fmt::format("{} is not a valid run on {}: {}", call_to_string(*skip.run),
                                                       skip.subject->target.name(), skip.cause));
    }
    return {std::move(alone), std::move(runs), functions, std::move(tally)};
  }

  std::string place_of(size_t part, const Failure& failure) const {
    return fmt::format("{} in {}", failure.function->symbol->name, files_[parts_[part].first].name);
  }

  std::string origin_of(size_t part, const Failure& failure) const {
    if (failure.run == nullptr || failure.run->position.line == 0) return place_of(part, failure);
    return fmt::format("{}:{}", files_[parts_[part].first].name, failure.run->position.line);
  }

  // Parts take their share of the reductions in order, so that it does not depend on how many threads there are.
  void report(size_t part, std::span<const Failure> failures, Examiner& examiner, Triage& triage) {
    const auto is_unmet = [](const Failure& failure) { return failure.kind == Finding::Kind::Expectation; };
    size_t number = 0;
    if (!failures.empty()) {
      turns_.wait_for(part);
      number = compiler_failures_.fetch_add(failures.size() - std::ranges::count_if(failures, is_unmet));
    }
    turns_.finish(part);
    for (const Failure& failure : failures) {
      const std::string group = is_unmet(failure)
                                    ? origin_of(part, failure)
                                    : fmt::format("{} {}", place_of(part, failure), failure.subject->target.name());
      Suspect suspect = examine(failure, origin_of(part, failure), part, examiner);
      if (is_unmet(failure) || number++ >= max_reductions) suspect.reduce = nullptr;
      triage.report(std::move(suspect), group);
    }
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
  std::vector<std::unique_ptr<Module>> modules_;
  std::vector<std::pair<size_t, ModulePart>> parts_;  // Each with the number of its file.
  Subjects subjects_;
  Turns turns_;
  std::atomic<size_t> compiler_failures_ = 0;
};

}  // namespace

CheckReport check_files(std::span<const SourceFile> files, const FileCheckOptions& options, Triage& triage) {
  return FileCheck(files, options).run(triage);
}

bool has_failure(const SourceFile& file, const FileCheckOptions& options) {
  return FileCheck({&file, 1}, options).has_failure();
}

std::optional<Finding> reduce_first_failure(const SourceFile& file, const FileCheckOptions& options) {
  return FileCheck({&file, 1}, options).reduce_first_failure();
}

}  // namespace assay
