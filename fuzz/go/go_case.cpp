// Reduces in the harness, many candidates to a build, and then looks for a probe that shows the failure without it.
#include "fuzz/go/go_case.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "backend/ir/text.h"
#include "fuzz/go/case_writer.h"
#include "fuzz/go/export.h"
#include "fuzz/reduce/batch_reducer.h"

namespace assay {
namespace {

using Kind = Finding::Kind;

constexpr size_t max_rounds = 80;
constexpr size_t max_doubts = 8;  // Candidates of a round that fail in company, but not alone.
constexpr uint64_t case_seconds = 3;
constexpr std::string_view unoptimised_note = ", built with -gcflags='-N -l'";

}  // namespace

std::string with_one_run(const Module& module, size_t run) {
  const std::vector<const Function*> functions(module.functions().begin(), module.functions().end());
  return excerpt(functions, std::span(module.runs).subspan(run, 1));
}

std::optional<Symptom> find_symptom(const GoPlatform& platform, const std::string& source, const GoFlags& flags) {
  GoBuild build(platform);
  CommandResult result = build.compile("main", source, flags);
  if (result.succeeded) result = build.link();
  if (!result.succeeded) return Symptom{result.output.substr(0, result.output.find('\n')), "", CaseStyle::no_probe};
  result = build.run({}, case_seconds);
  size_t probe = 0;
  std::string last_words = "no end";
  for (const absl::string_view piece : absl::StrSplit(result.output, '\n', absl::SkipEmpty())) {
    const std::string line(piece);
    const size_t middle = line.find(" want ");
    if (line.starts_with("got ") && middle != std::string::npos) {
      Symptom symptom{line.substr(4, middle - 4), line.substr(middle + 6), probe++};
      if (symptom.got != symptom.want) return symptom;
    } else if (!line.starts_with("want ")) {
      last_words = line;
      break;
    }
  }
  return result.succeeded ? std::nullopt : std::optional(Symptom{last_words, "a return", CaseStyle::no_probe});
}

std::string reduce_go_failure(const GoPlatform& platform, const Trial& trial, const GoFailure& failure) {
  const bool is_crash = failure.kind == Kind::Crash;
  // Wrong code shows in many ways, of which a wrong value is the easiest to read, and a hang the slowest to test.
  const auto is_alike = [&](const GoFailure& other) {
    if (!is_crash) return other.kind == failure.kind || other.kind == Kind::Miscompile;
    return other.kind == Kind::Crash && crash_signature(other.message) == crash_signature(failure.message);
  };
  SpecimenMaker maker(platform);
  const BatchTest test = [&](std::span<const std::string> candidates) -> std::optional<size_t> {
    std::deque<Specimen> specimens;
    std::vector<Trial> trials;
    std::vector<size_t> numbers;
    for (size_t i = 0; i < candidates.size(); ++i) {
      if (specimens.emplace_back(maker.parse(candidates[i])).lines.size() != 1) continue;
      trials.push_back({&specimens.back(), trial.flags});
      numbers.push_back(i);
    }
    const auto failures = run_trials(platform, trials, {is_crash && !failure.is_linkers, is_alike});
    size_t doubts = 0;
    for (size_t i = 0; i < trials.size() && doubts < max_doubts; ++i) {
      if (!failures[i] || !is_alike(*failures[i])) continue;
      if (!failures[i]->is_linkers || run_trials(platform, std::array{trials[i]})[0]) return numbers[i];
      ++doubts;
    }
    return std::nullopt;
  };
  return reduce_in_batches(with_one_run(*trial.specimen->module, failure.run), platform.target, test, max_rounds);
}

GoCase make_go_case(const GoPlatform& platform, const Trial& trial, const GoFailure& failure) {
  const Module& module = *trial.specimen->module;
  const auto finish = [&](const std::string& source, Symptom symptom) {
    const std::string head = fmt::format("// Fails with {} on {}{}.\n", platform.toolchain.version(),
                                         platform.arch.name, trial.flags.empty() ? "" : unoptimised_note);
    return GoCase{platform.toolchain.formatted(head + source), std::move(symptom)};
  };
  const auto is_meant = [&](const std::optional<Symptom>& symptom) {
    return symptom && symptom->want.empty() == (failure.kind == Kind::Crash);
  };
  for (const bool reflects : {false, true}) {
    const std::string all = write_go_case(module, platform.target, {.reflects = reflects});
    std::optional<Symptom> symptom = find_symptom(platform, all, trial.flags);
    if (!is_meant(symptom)) continue;
    const std::string one = write_go_case(module, platform.target, {symptom->probe, reflects});
    if (one != all) symptom = find_symptom(platform, one, trial.flags);
    if (is_meant(symptom)) return finish(one, *symptom);
  }
  const std::string& wanted = trial.specimen->lines[0];
  return finish(export_to_go(std::array{&module}, wanted), {failure.message, wanted, 0});
}

GoFlags flags_of_case(const std::string& source) {
  return source.find(unoptimised_note) < source.find('\n') ? unoptimised_flags() : GoFlags();
}

}  // namespace assay
