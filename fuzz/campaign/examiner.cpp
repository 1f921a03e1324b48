// Says what "the same failure" is, for the reducer.
#include "fuzz/campaign/examiner.h"

#include "backend/ir/text.h"
#include "fuzz/reduce/reducer.h"

namespace assay {
namespace {

constexpr uint64_t effort_of_a_guest_run = 200;
constexpr uint64_t effort_of_a_hang = 100'000;

std::unique_ptr<Module> parse_case(const std::string& text, const Subject& subject) {
  return parse_module({"case.ssa", text}, std::array{&subject.target});
}

}  // namespace

Examiner::Tools& Examiner::tools_for(const Subject& subject) {
  return tools_.try_emplace(&subject, subject).first->second;
}

Diagnosis Examiner::diagnose(const Failure& failure, const std::string& origin) {
  std::vector<Run> runs;
  if (failure.run != nullptr) runs.push_back(*failure.run);
  const bool unmet = failure.kind == Finding::Kind::Expectation;
  if (!runs.empty() && !unmet) runs[0] = {runs[0].function, runs[0].arguments};
  Diagnosis diagnosis{failure.subject,
                      {.kind = failure.kind,
                       .target = std::string(failure.subject->target.name()),
                       .origin = origin,
                       .detail = failure.detail,
                       .case_text = excerpt(*failure.function, runs)}};
  const std::unique_ptr<Module> alone = parse_case(diagnosis.finding.case_text, *failure.subject);
  diagnosis.finding.values = diagnosis.finding.original_values = count_values(*alone);
  if (unmet) return diagnosis;
  diagnosis.finding.attachments["original.ssa"] = diagnosis.finding.case_text;
  blame(diagnosis, *alone);
  // A crash that depends on what an earlier function left behind does not come again.
  if (!failure.pass.empty() && diagnosis.culprit.symptom == Culprit::Symptom::None)
    diagnosis.finding.pass = failure.pass;
  return diagnosis;
}

void Examiner::blame(Diagnosis& diagnosis, const Module& module) {
  const Culprit& culprit = diagnosis.culprit = tools_for(*diagnosis.subject).blamer.blame(module);
  Finding& finding = diagnosis.finding;
  finding.pass = culprit.pass_name();
  finding.rule = culprit.rule ? std::optional(diagnosis.subject->reference_to(*culprit.rule)) : std::nullopt;
  if (culprit.symptom == Culprit::Symptom::Broken) {
    finding.kind = Finding::Kind::Crash;
    finding.detail = culprit.broken_invariant;
  }
  if (!culprit.routines.empty()) finding.detail += " (the pass miscompiles a routine of the runtime)";
  attach_stages(diagnosis, module);
}

// An encoder, or a pass that crashes, leaves nothing to show after it.
void Examiner::attach_stages(Diagnosis& diagnosis, const Module& module) {
  const Culprit& culprit = diagnosis.culprit;
  const auto attach = [&](const std::string& name, size_t more_passes) {
    diagnosis.finding.attachments.erase(name);
    if (!culprit.pass || !culprit.routines.empty() || *culprit.pass + more_passes > pipeline().size()) return;
    std::string text = tools_for(*diagnosis.subject).blamer.text_after(module, *culprit.pass + more_passes);
    if (!text.empty()) diagnosis.finding.attachments[name] = std::move(text);
  };
  attach("before.ssa", 0);
  attach("after.ssa", 1);
}

// As `assay check` would. A wrong rule that made the code fault or hang may come to show as the wrong value itself.
std::optional<Failure> Examiner::recheck(const Diagnosis& diagnosis, const Module& module, uint64_t& effort) {
  Job job{&module, module.runs, true};
  if (diagnosis.culprit.symptom != Culprit::Symptom::None && !module.runs.empty()) job.traced = module.runs.data();
  const Tally tally = tools_for(*diagnosis.subject).checker.check({&job, 1});
  effort += effort_of_a_guest_run + 4 * count_values(module);
  for (const Failure& failure : tally.failures) {
    if (failure.kind == Finding::Kind::Hang) effort += effort_of_a_hang;
    const Finding::Kind kind = diagnosis.finding.kind;
    const bool plainer =
        diagnosis.culprit.rule && kind != Finding::Kind::Crash && failure.kind == Finding::Kind::Miscompile;
    // The blamer compares the crashes of passes, but it never encodes.
    const bool is_other_crash = kind == Finding::Kind::Crash && diagnosis.culprit.symptom == Culprit::Symptom::None &&
                                gist(failure.detail) != gist(diagnosis.finding.detail);
    if ((failure.kind == kind && !is_other_crash) || plainer) return failure;
  }
  return {};
}

// The interpreter can tell that a pass is still at fault, far faster than a guest. So candidates go to a guest only if
// the encoder is at fault, or if the case that was reduced without one turns out to run differently.
void Examiner::reduce(Diagnosis& diagnosis) {
  if (diagnosis.finding.kind == Finding::Kind::Expectation || diagnosis.finding.pass.empty()) return;
  if (diagnosis.culprit.symptom == Culprit::Symptom::None || !reduce(diagnosis, false)) reduce(diagnosis, true);
}

bool Examiner::reduce(Diagnosis& diagnosis, bool runs_every_candidate) {
  Blamer& blamer = tools_for(*diagnosis.subject).blamer;
  Culprit culprit = diagnosis.culprit;
  const auto test = [&](const Module& candidate, const std::string&) {
    TestAnswer answer;
    const uint64_t effort_before = blamer.effort();
    std::optional<Culprit> again = blamer.blame_again(candidate, culprit);
    answer.effort = blamer.effort() - effort_before;
    answer.interesting = again && (!runs_every_candidate || recheck(diagnosis, candidate, answer.effort));
    if (answer.interesting) culprit = std::move(*again);
    return answer;
  };
  Finding& finding = diagnosis.finding;
  std::string text = assay::reduce(finding.case_text, diagnosis.subject->target, test);
  const std::unique_ptr<Module> reduced = parse_case(text, *diagnosis.subject);
  uint64_t effort = 0;
  const std::optional<Failure> failure = recheck(diagnosis, *reduced, effort);
  if (!failure) return false;
  finding.kind = failure->kind;
  finding.detail = failure->detail;
  finding.case_text = std::move(text);
  finding.values = count_values(*reduced);
  blame(diagnosis, *reduced);
  return true;
}

}  // namespace assay
