// Makes each op's trials, runs them as one batch, and compares.
#include "fuzz/exec/machine_ops/machine_ops.h"

#include <fmt/core.h>

#include "fuzz/exec/machine_ops/trial_model.h"

namespace assay {
namespace {

class OpChecker {
 public:
  OpChecker(const Target& target, Guest& guest) : target_(target), guest_(guest), maker_(target) {
    start_module();
    model_.emplace(target, data_address + state_offset());
  }

  void check(Op op, Random& random, MachineOpReport& report) {
    constexpr size_t least_variants = 16;
    start_module();
    trials_.clear();
    cases_.clear();
    for (size_t variant = 0; variant < std::max(least_variants, maker_.pairings(op)); ++variant) {
      if (add_trial(op, variant, random)) continue;
      report.failures.push_back(fmt::format("{}: no valid registers and inputs were found", (*target_.ops)[op].name));
      return;
    }
    report.runs += cases_.size();
    if (std::string failure = run(); !failure.empty()) report.failures.push_back(std::move(failure));
  }

 private:
  static constexpr size_t cases_per_trial = 16;

  void start_module() {
    module_.clear();
    state_ =
        module_.add_symbol(SymbolKind::Global, "state", module_.types.array_of(types::uint64, TrialState::size / 8));
  }

  size_t state_offset() const {
    GlobalLayout globals;
    globals.compute(module_, target_.machine.word_size);
    return globals[state_].address - data_address;
  }

  // Most draws are valid, but a narrow precondition on the aux, or a clash of registers, spoils a whole trial.
  bool add_trial(Op op, size_t variant, Random& random) {
    constexpr int attempts = 2000;
    const size_t first = cases_.size();
    for (int attempt = 0; attempt < attempts; ++attempt) {
      const std::optional<OpTrial> trial = maker_.choose(op, variant, random);
      if (!trial) continue;
      cases_.resize(first + cases_per_trial);
      size_t drawn = 0;
      for (size_t misses = 0; drawn < cases_per_trial && misses < 6 + 8 * drawn;) {
        ++(model_->draw(*trial, random, cases_[first + drawn]) ? drawn : misses);
      }
      if (drawn < cases_per_trial) continue;
      trials_.push_back(*trial);
      return true;
    }
    return false;
  }

  std::string run() {
    const size_t offset = state_offset();
    code_.resize(trials_.size());
    for (size_t i = 0; i < trials_.size(); ++i) {
      Function& f = module_.define(
          module_.add_symbol(SymbolKind::Function, fmt::format("trial{}", i), module_.types.func_of({}, {})), {});
      maker_.build(trials_[i], state_, f);
      try {
        target_.emit(f, code_[i]);
      } catch (const CompilerFault& fault) {
        return fmt::format("{}: {}", maker_.describe(trials_[i]), fault.what());
      }
    }
    invocations_.resize(cases_.size());
    outcomes_.resize(cases_.size());
    std::vector<GuestRun> runs;
    lay_out_run(module_, {.function = code_[0].function}, target_.machine, invocations_[0]);
    for (size_t i = 0; i < cases_.size(); ++i) {
      if (i != 0) invocations_[i] = invocations_[0];
      invocations_[i].function = code_[i / cases_per_trial].function;
      std::ranges::copy(cases_[i].before, &invocations_[i].memory[offset]);
      runs.push_back({.invocation = &invocations_[i], .reference = nullptr, .outcome = &outcomes_[i]});
    }
    guest_.run(std::array{GuestProgram{.module = &module_, .code = code_, .runs = runs}});

    for (size_t i = 0; i < cases_.size(); ++i) {
      const OpTrial& trial = trials_[i / cases_per_trial];
      const Outcome& outcome = outcomes_[i];
      const std::string wrong = outcome.ending == Ending::Returned
                                    ? model_->difference(trial, cases_[i], std::span(outcome.memory).subspan(offset))
                                    : "it did not return: " + outcome.detail;
      if (!wrong.empty()) return fmt::format("{}: {}", maker_.describe(trial), wrong);
    }
    return "";
  }

  const Target& target_;
  Guest& guest_;
  const TrialMaker maker_;
  std::optional<TrialModel> model_;
  Module module_;
  const Symbol* state_ = nullptr;
  std::vector<OpTrial> trials_;
  std::vector<TrialCase> cases_;  // cases_per_trial for each trial.
  std::vector<MachineCode> code_;
  std::vector<Invocation> invocations_;
  std::vector<Outcome> outcomes_;
};

}  // namespace

MachineOpReport check_machine_ops(const Target& target, Guest& guest, std::span<const Op> ops, uint64_t seed) {
  MachineOpReport report;
  OpChecker checker(target, guest);
  for (const Op op : ops) {
    Random random(seed, static_cast<uint64_t>(op));
    checker.check(op, random, report);
  }
  return report;
}

}  // namespace assay
