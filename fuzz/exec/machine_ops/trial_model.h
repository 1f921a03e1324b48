// What the op table says that a trial does.
#pragma once

#include "backend/lang/meaning.h"
#include "backend/lang/program.h"
#include "fuzz/exec/machine_ops/trial.h"

namespace assay {

using StateBytes = std::array<uint8_t, TrialState::size>;

// One run of a trial.
struct TrialCase {
  StateBytes before;
  StateBytes after;
  StateBytes known;       // The bits of `after` that the meanings fix.
  RegisterMask nans = 0;  // Registers that must hold some NaN.
};

class TrialModel {
 public:
  // `address` is the global's.
  TrialModel(const Target& target, uint64_t address);

  // Draws boundary inputs. Returns false if they break a precondition, or reach outside the global.
  bool draw(const OpTrial& trial, Random& random, TrialCase& run);
  // Empty if `actual` is what the case allows.
  std::string difference(const OpTrial& trial, const TrialCase& run, std::span<const uint8_t> actual) const;

 private:
  class World;
  using Outputs = std::array<uint64_t, 4>;  // The precondition, whether the result is specified, and the results.

  void draw_operands(const OpTrial& trial, const TrialStep& step, Random& random, StateBytes& state);
  void aim(const OpTrial& trial, const TrialStep& step, Random& random, StateBytes& state);
  Outputs evaluate(const OpTrial& trial, const TrialStep& step, uint64_t flags, World& world);
  bool predict(const OpTrial& trial, World& world, TrialCase& run);
  void set_result(const OpTrial& trial, const TrialStep& step, size_t index, const Outputs& outputs, TrialCase& run);

  uint64_t get(const uint8_t* state, Register r, Type type) const;
  void set(StateBytes& state, Register r, Type type, uint64_t bits) const;

  const Target& target_;
  const OpTable& ops_;
  const uint64_t address_;
  const Meanings meanings_;
  std::vector<std::optional<Program>> programs_;  // By op, made on first use.
};

}  // namespace assay
