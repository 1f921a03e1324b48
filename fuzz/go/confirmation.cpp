// All the attempts for one GOARCH go into one build. A failure counts for its rule only if Go's log shows the rewrite.
#include "fuzz/go/confirmation.h"

#include <fmt/core.h>

#include <set>

#include "backend/source/output.h"
#include "backend/source/threads.h"
#include "fuzz/go/case_writer.h"
#include "fuzz/go/go_case.h"
#include "fuzz/go/rewrite_log.h"
#include "fuzz/reduce/reducer.h"

namespace assay {
namespace {

constexpr size_t max_logs_for_a_rule = 4;

struct Attempts {
  GoRule rule;
  std::vector<Specimen> specimens;  // The smallest first.
  const Specimen* wrong = nullptr;  // One that shows the rule's fault.
  GoFailure failure;
};

void try_attempts(const GoPlatform& platform, std::span<Attempts> all) {
  std::vector<Trial> trials;
  for (const Attempts& attempts : all) {
    for (const Specimen& specimen : attempts.specimens) trials.push_back({&specimen, {}});
  }
  const auto failures = run_trials(platform, trials);
  size_t next = 0;
  for (Attempts& attempts : all) {
    size_t logs = 0;
    for (const Specimen& specimen : attempts.specimens) {
      const std::optional<GoFailure>& failure = failures[next++];
      if (!failure || attempts.wrong != nullptr || logs++ >= max_logs_for_a_rule) continue;
      if (!RewriteLog(platform, {&specimen, {}}).may_have_fired(attempts.rule)) continue;
      attempts.wrong = &specimen;
      attempts.failure = *failure;
    }
  }
}

class Confirmer {
 public:
  Confirmer(const std::string& goroot, GoRules& rules, std::filesystem::path folder)
      : rules_(rules), folder_(std::move(folder)) {
    if (GoToolchain::is_built(goroot)) toolchain_.emplace(goroot);
  }

  void confirm(const GoArch& arch, std::span<RuleReport* const> reports, unsigned jobs) {
    rules_.add(arch);
    const Target target = model_of(arch);
    std::vector<Attempts> all(reports.size());
    std::atomic<size_t> next = 0;
    run_threads(jobs, [&](unsigned) {
      SpecimenMaker maker(target);
      for (size_t i = next++; i < reports.size(); i = next++) {
        const Rule& wanted = *reports[i]->rule;
        for (const GoRule& rule : rules_.rules(arch)) {
          if (rule.rule->position.line == wanted.position.line && rule.rule->text == wanted.text &&
              rule.rule->position.file == wanted.position.file)
            all[i] = {rule, rules_.attempts(arch, rule, 1, maker)};
        }
      }
    });

    std::optional<GoPlatform> platform;
    std::string obstacle = "the tree has no toolchain";
    try {
      if (toolchain_ && !std::ranges::all_of(all, [](const Attempts& attempts) { return attempts.specimens.empty(); }))
        platform.emplace(*toolchain_, arch);
    } catch (const InputError& error) {
      obstacle = error.what();
    }
    if (platform) try_attempts(*platform, all);
    next = 0;
    run_threads(jobs, [&](unsigned) {
      for (size_t i = next++; i < reports.size(); i = next++)
        record(all[i], target, platform ? &*platform : nullptr, obstacle, *reports[i]);
    });
  }

 private:
  // What an earlier GOARCH gave stands, unless this one gets further.
  void record(const Attempts& attempts, const Target& target, const GoPlatform* platform, const std::string& obstacle,
              RuleReport& report) const {
    GoAttempt& result = report.in_go;
    if (result.outcome.empty()) result.outcome = "not reached from source";
    if (attempts.specimens.empty() || (attempts.wrong == nullptr && !result.program.empty())) return;
    const Specimen& shown = attempts.wrong != nullptr ? *attempts.wrong : attempts.specimens[0];
    const Specimen one = SpecimenMaker(target).parse(with_one_run(*shown.module, attempts.failure.run));
    std::string source;
    if (attempts.wrong != nullptr) {
      const GoCase program = make_go_case(*platform, {&one, {}}, attempts.failure);
      const Symptom& symptom = program.symptom;
      source = program.source;
      result.is_confirmed = true;
      result.outcome = symptom.probe != CaseStyle::no_probe
                           ? fmt::format("confirmed: Go prints {}, should print {}", symptom.got, symptom.want)
                       : symptom.want.empty() ? "confirmed: Go cannot compile it: " + symptom.got
                                              : "confirmed: the program dies: " + symptom.got;
    } else {
      source = write_go_case(*one.module, target, {});
      if (toolchain_) source = toolchain_->formatted(source);
      if (platform == nullptr) result.outcome = "not tried in Go: " + obstacle;
    }
    result.program = folder_ / (report.name + ".go");
    result.replay = platform != nullptr ? platform->run_command_for(result.program, {}) : "";
    write_file(result.program, fmt::format("// An attempt to reach {}\n{}", report.rule->text, source));
  }

  GoRules& rules_;
  const std::filesystem::path folder_;
  std::optional<GoToolchain> toolchain_;
};

}  // namespace

void confirm_refutations(const std::string& goroot, GoRules& rules, std::span<RuleReport> reports,
                         const std::filesystem::path& folder, unsigned jobs) {
  std::optional<Confirmer> confirmer;
  // Each rule is tried once for each word size and byte order, until it is confirmed.
  std::set<std::tuple<const RuleReport*, unsigned, bool>> tried;
  for (const GoArch& arch : go_arches()) {
    std::vector<RuleReport*> open;
    for (RuleReport& report : reports) {
      if (report.proof.verdict != Verdict::Refuted || report.in_go.is_confirmed) continue;
      const Machine machine = model_of(arch).machine;
      if (GoRules::serves(std::filesystem::path(report.rule->position.file).stem().string(), arch) &&
          tried.emplace(&report, machine.word_size, machine.big_endian).second)
        open.push_back(&report);
    }
    if (open.empty()) continue;
    if (!confirmer) confirmer.emplace(goroot, rules, folder);
    confirmer->confirm(arch, open, jobs);
  }
}

std::optional<GoRule> find_wrong_rule(GoRules& rules, const GoPlatform& platform, const Trial& reduced,
                                      const RuleTest& is_known) {
  const RewriteLog log(platform, reduced);
  SpecimenMaker maker(platform);
  std::vector<GoRule> fired;
  std::ranges::copy_if(rules.rules(platform.arch), std::back_inserter(fired),
                       [&](const GoRule& rule) { return log.may_have_fired(rule); });
  std::vector<Attempts> all;
  for (const GoRule& rule : rules.refuted_among(fired))
    all.push_back({rule, rules.attempts(platform.arch, rule, 1, maker)});
  try_attempts(platform, all);
  // An attempt on a harmless rule may also run into the wrong one, but only in a larger function.
  const Attempts* best = nullptr;
  for (const Attempts& attempts : all) {
    if (attempts.wrong != nullptr && (best == nullptr || weigh(*attempts.wrong->module) < weigh(*best->wrong->module)))
      best = &attempts;
  }
  if (best != nullptr) return best->rule;
  const auto known = std::ranges::find_if(all, is_known, &Attempts::rule);
  return known != all.end() ? std::optional(known->rule) : std::nullopt;
}

}  // namespace assay
