// Shares out functions and targets among threads. The report is in the same order whatever their number.
#include "fuzz/campaign/file_validation.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <mutex>

#include "backend/ir/text.h"
#include "backend/source/output.h"
#include "backend/source/threads.h"
#include "fuzz/campaign/subject.h"
#include "fuzz/gen/generator.h"
#include "reports/replay_command.h"

namespace assay {
namespace {

constexpr uint32_t boundary_runs = 64;

std::vector<const Function*> chosen_functions(const Module& module, std::span<const std::string> names) {
  if (names.empty()) return {module.functions().begin(), module.functions().end()};
  std::vector<const Function*> functions;
  for (const std::string& name : names) {
    const Symbol* symbol = module.find(name);
    if (symbol == nullptr || symbol->body == nullptr) throw InputError(fmt::format("no function {} is defined", name));
    functions.push_back(symbol->body);
  }
  return functions;
}

using Work = std::function<std::vector<ValidatedStep>(PipelineValidator&, const Function&)>;

ValidationReport validate_each(std::span<const Function* const> functions, const FileValidation& options,
                               const Work& work) {
  if (functions.empty()) throw InputError("there is no function to validate");
  Subjects subjects;
  for (const Target* target : options.targets) subjects.emplace_back(*target, options.rules);
  std::vector<std::vector<ValidatedStep>> results(functions.size() * subjects.size());
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::map<std::pair<std::string_view, uint32_t>, bool> has_fired;  // For each line of the user's rules.
  const auto take_turns = [&](unsigned thread) {
    std::deque<PipelineValidator> validators;
    for (const Subject& subject : subjects) validators.emplace_back(subject.target, subject.rules, options.limits);
    for (size_t i = next++; i < results.size(); i = next++) {
      if (thread == 0 && options.progress) options.progress(i, results.size());
      results[i] = work(validators[i % subjects.size()], *functions[i / subjects.size()]);
    }
    const std::scoped_lock lock(mutex);
    for (size_t i = 0; i < subjects.size(); ++i) {
      for (const size_t rule : subjects[i].user_rule_numbers) {
        const SourcePosition place = subjects[i].rules.rule(rule).position;
        has_fired[{place.file, place.line}] |= validators[i].rewriter().fired[rule] != 0;
      }
    }
  };
  run_threads(std::min<size_t>(options.jobs, results.size()), take_turns, [&] { next = results.size(); });

  ValidationReport report{.counts = {.functions = results.size()}};
  for (std::vector<ValidatedStep>& steps : results) {
    for (ValidatedStep& step : steps) report.counts.add(report.steps.emplace_back(std::move(step.record)));
  }
  for (const auto& [place, fired] : has_fired) {
    if (!fired) report.idle_rules.push_back(fmt::format("{}:{}", place.first, place.second));
  }
  return report;
}

// Each function gets files of its own, however long or odd its name is.
std::string case_name(const StepRecord& step) {
  const auto plain = [](std::string text) {
    std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, '-');
    return text;
  };
  std::string function = plain(step.function.substr(0, 100));
  if (function != step.function) function += fmt::format("-{:x}", std::hash<std::string>()(step.function));
  return fmt::format("{}-{}-{}.ssa", function, step.target, plain(step.pass));
}

}  // namespace

PipelineValidator::Tests tests_for(const Function& f) {
  return [&f, runs = std::vector<Run>()]() mutable -> std::span<const Run> {
    if (!runs.empty()) return runs;
    for (const Run& run : f.module->runs) {
      if (run.function == f.symbol) runs.push_back({.function = run.function, .arguments = run.arguments});
    }
    add_boundary_runs(f, 0, boundary_runs, runs);
    return runs;
  };
}

ValidationReport validate_passes(const std::string& path, const Module& module, const FileValidation& options) {
  const auto work = [&](PipelineValidator& validator, const Function& f) {
    const PipelineValidator::Tests tests = tests_for(f);
    std::vector<ValidatedStep> steps = validator.validate_passes(f, std::ref(tests));
    for (auto& [record, run] : steps) {
      record.file = path;
      record.line = f.symbol->line;
      if (!is_fault(record.verdict)) continue;
      record.case_path = options.case_folder + "/" + case_name(record);
      write_file(record.case_path, excerpt(f, run ? std::span<const Run>(&*run, 1) : std::span<const Run>()));
      record.replay = replay_command(record.case_path, record.target, options.rule_paths);
    }
    return steps;
  };
  return validate_each(chosen_functions(module, options.functions), options, work);
}

ValidationReport validate_pair(const std::string& before_path, Module& before, const std::string& after_path,
                               Module& after, const FileValidation& options) {
  adopt_functions(before, after);
  const auto work = [&](PipelineValidator& validator, const Function& f) {
    const PipelineValidator::Tests tests = tests_for(f);
    ValidatedStep step =
        validator.validate_pair(f, *after.find(f.symbol->name)->body, after.functions(), std::ref(tests));
    StepRecord& record = step.record;
    record.file = after_path;
    record.line = after.find(f.symbol->name)->line;
    for (const std::string* path : {&before_path, &after_path}) {
      if (!step.counterexample) break;
      record.replay += fmt::format("{}assay run {} {} --target {}", path == &before_path ? "" : "; ", shell_word(*path),
                                   shell_word(record.counterexample), record.target);
    }
    return std::vector{std::move(step)};
  };
  return validate_each(chosen_functions(before, options.functions), options, work);
}

}  // namespace assay
