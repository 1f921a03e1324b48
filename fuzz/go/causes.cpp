// A cause is a wrong rule, or else the pass without which the reduced case is right, or else the case's shape.
// A program has a known cause if it is right once that pass is off, or once that shape is cut out of it.
#include "fuzz/go/causes.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <cstring>
#include <filesystem>

#include "backend/ir/text.h"
#include "fuzz/go/go_case.h"
#include "fuzz/go/pass_blame.h"
#include "fuzz/reduce/reducer.h"

namespace assay {
namespace {

using Kind = Finding::Kind;

constexpr const char* cause_in_pass = "go pass ";

GoFlags without(const std::string& pass) { return {"-d=ssa/" + absl::StrReplaceAll(pass, {{" ", "_"}}) + "/off"}; }

std::string match_without_widths(const Rule& rule) {
  std::string match = rule.text.substr(0, std::min(rule.text.find(" && "), rule.text.find(" => ")));
  std::erase_if(match, absl::ascii_isdigit);
  return match;
}

// Whether they look for the same ops among the operands of different roots.
bool are_siblings(const Rule& a, const Rule& b) {
  const auto operands = [](const Rule& rule) {
    const std::string match = match_without_widths(rule);
    return match.substr(std::min(match.find(' '), match.size()));
  };
  return operands(a) == operands(b) && operands(a).find('(') != std::string::npos;
}

// Siblings that follow each other are written to one plan, and so are rules whose matches differ only in their widths.
std::string cause_of_rule(const GoRule& wrong) {
  const Rule* first = nullptr;  // Of the run so far. A line is known by its first expansion.
  const Rule* previous = nullptr;
  for (const Rule* rule = wrong.group->rules.data(); rule <= wrong.rule; ++rule) {
    if (previous != nullptr && previous->position.line == rule->position.line) continue;
    if (previous == nullptr || !are_siblings(*previous, *rule)) first = rule;
    previous = rule;
  }
  return fmt::format("go rule of {}: {}", std::filesystem::path(first->position.file).stem().string(),
                     match_without_widths(*first));
}

}  // namespace

std::string GoCauses::cause_of_crash(const GoSuspect& suspect) {
  const std::string signature = crash_signature(suspect.failure.message);
  // What an assembler refuses is one machine's matter, but the compiler's own checks are the same for all.
  const bool is_shared = signature.starts_with("internal compiler error");
  return fmt::format("go crash{}{}: {}", is_shared ? "" : " on ", is_shared ? "" : suspect.platform->arch.rule_set,
                     signature);
}

void GoCauses::try_known_causes(std::span<GoSuspect> suspects) const {
  const GoPlatform& platform = *suspects[0].platform;
  SpecimenMaker maker(platform);
  std::deque<Specimen> specimens;
  std::vector<Trial> trials;
  std::vector<std::pair<GoSuspect*, const Known*>> questions;
  for (GoSuspect& suspect : suspects) {
    if (suspect.platform != &platform || !suspect.cause.empty() || suspect.failure.kind == Kind::Crash) continue;
    const std::string text = with_one_run(*suspect.trial.specimen->module, suspect.failure.run);
    const Specimen& whole = specimens.emplace_back(maker.parse(text));
    for (; suspect.causes_tried < known_.size(); ++suspect.causes_tried) {
      const Known& known = known_[suspect.causes_tried];
      if (!known.pass.empty() && suspect.trial.flags.empty()) {
        trials.push_back({&whole, without(known.pass)});
      } else if (known.pass.empty() && known.arch->rule_set == platform.arch.rule_set) {
        const std::string cut = known.shape.cut_from(text, platform.target);
        if (cut.empty() || specimens.emplace_back(maker.parse(cut)).lines.empty()) continue;
        trials.push_back({&specimens.back(), suspect.trial.flags});
      } else {
        continue;
      }
      questions.emplace_back(&suspect, &known);
    }
  }
  const auto failures = run_trials(platform, trials);
  for (size_t i = 0; i < questions.size(); ++i) {
    const auto [suspect, known] = questions[i];
    if (!failures[i] && suspect->cause.empty()) suspect->cause = known->cause;
  }
}

// The last, since an earlier one may only make the code that a later one gets wrong.
std::string GoCauses::find_pass(const GoPlatform& platform, const Trial& trial) const {
  if (!trial.flags.empty()) return "";
  std::vector<Trial> trials;
  for (const std::string& pass : passes_) trials.push_back({trial.specimen, without(pass)});
  const auto failures = run_trials(platform, trials);
  for (size_t i = passes_.size(); i-- != 0;) {
    if (!failures[i]) return passes_[i];
  }
  return "";
}

// A cause that was seen on another machine must be seen on this one too.
const GoCauses::Known* GoCauses::find_alike(const GoPlatform& platform, const Module& reduced) const {
  for (const Known& known : known_) {
    if (!known.pass.empty() || !known.shape.is_in(reduced, platform.target.machine.word_size)) continue;
    if (known.arch == &platform.arch) return &known;
    if (model_of(*known.arch).machine.word_size != platform.target.machine.word_size) continue;
    const Specimen specimen = SpecimenMaker(platform).parse(known.text);
    if (run_trials(platform, std::array{Trial{&specimen, known.flags}})[0]) return &known;
  }
  return nullptr;
}

void GoCauses::remember(const GoArch& arch, const Finding& finding) {
  const auto text = finding.attachments.find("case.ssa");
  if (finding.kind == Kind::Crash || text == finding.attachments.end()) return;
  const Target target = model_of(arch);
  const Shape shape(*parse_module({finding.case_path, text->second}, std::array{&target}), target.machine.word_size);
  const std::string cure =
      finding.cause.starts_with(cause_in_pass) ? finding.cause.substr(std::strlen(cause_in_pass)) : "";
  known_.push_back({finding.cause, cure, &arch, shape, text->second, flags_of_case(finding.case_text)});
}

void GoCauses::examine(std::span<GoSuspect> suspects, Finding& finding) {
  const std::scoped_lock lock(mutex_);
  GoSuspect& suspect = suspects[0];
  const GoPlatform& platform = *suspect.platform;
  const bool is_crash = suspect.failure.kind == Kind::Crash;
  if (!is_crash && suspect.cause.empty() && suspect.causes_tried < known_.size()) try_known_causes(suspects);
  if (!suspect.cause.empty()) {
    finding.cause = suspect.cause;
    return;
  }

  const std::string text = reduce_go_failure(platform, suspect.trial, suspect.failure);
  const Specimen reduced = SpecimenMaker(platform).parse(text);
  Trial trial{&reduced, {}};
  if (!suspect.trial.flags.empty() && !run_trials(platform, std::array{trial})[0]) trial.flags = suspect.trial.flags;
  const auto is_known = [&](const std::string& cause) { return std::ranges::count(known_, cause, &Known::cause) != 0; };
  const std::optional<GoRule> wrong =
      is_crash ? std::nullopt
               : find_rule_(platform, trial, [&](const GoRule& rule) { return is_known(cause_of_rule(rule)); });
  if (wrong) {
    finding.rule = {std::string(wrong->rule->position.file), wrong->rule->position.line, wrong->rule->text};
  } else {
    finding.pass = find_pass(platform, trial);
  }
  if (!is_crash) {
    const Shape shape(*reduced.module, platform.target.machine.word_size);
    const Known* alike = finding.rule ? nullptr : find_alike(platform, *reduced.module);
    finding.cause = wrong                   ? cause_of_rule(*wrong)
                    : alike != nullptr      ? alike->cause
                    : !finding.pass.empty() ? cause_in_pass + finding.pass
                                            : fmt::format("go on {}: {}", platform.arch.rule_set, shape.describe());
    const bool is_repeat = is_known(finding.cause);
    known_.push_back({finding.cause, alike != nullptr ? "" : finding.pass, &platform.arch, shape, text, trial.flags});
    if (is_repeat) return;
  }

  const GoFailure failure = run_trials(platform, std::array{trial})[0].value_or(suspect.failure);
  const GoCase program = make_go_case(platform, trial, failure);
  // A pass that cannot be turned off may be at fault, and one that is a cure may only have prepared the way.
  if (!is_crash && !wrong) {
    if (std::string refuted = blame_go_pass(platform, program.source, trial.flags); !refuted.empty())
      finding.pass = std::move(refuted);
  }
  finding.kind = failure.kind;
  finding.detail = is_crash ? program.symptom.got
                            : fmt::format("{}: expected {}, got {}", call_to_string(reduced.module->runs[0]),
                                          program.symptom.want, program.symptom.got);
  if (!trial.flags.empty()) finding.detail += " (only without optimisation)";
  finding.case_name = "case.go";
  finding.case_text = program.source;
  finding.attachments = {{"case.ssa", text}, {"original.ssa", to_string(*suspect.trial.specimen->module)}};
  finding.values = count_values(*reduced.module);
  finding.original_values = count_values(*suspect.trial.specimen->module);
}

}  // namespace assay
