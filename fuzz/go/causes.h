// Works out why a Go toolchain fails a program: cheaply if the cause is known, and otherwise by reducing it.
#pragma once

#include <deque>
#include <mutex>

#include "fuzz/go/confirmation.h"
#include "fuzz/go/shape.h"

namespace assay {

// A failing trial of a batch.
struct GoSuspect {
  const GoPlatform* platform;
  Trial trial;
  GoFailure failure;
  std::string cause;        // Once it is known.
  size_t causes_tried = 0;  // Of those that the campaign knows, in order.
};

// Threads share it.
class GoCauses {
 public:
  // The rule at fault in a reduced case, if one can be named.
  using RuleFinder = std::function<std::optional<GoRule>(const GoPlatform&, const Trial&, const RuleTest& is_known)>;

  GoCauses(const GoToolchain& toolchain, RuleFinder find_rule)
      : passes_(toolchain.optional_passes()), find_rule_(std::move(find_rule)) {}

  static std::string cause_of_crash(const GoSuspect& suspect);
  // Gives the finding the cause of the first suspect and, unless that was known, everything else. The others are those
  // that will be asked about next, and share its builds.
  void examine(std::span<GoSuspect> suspects, Finding& finding);
  void remember(const GoArch& arch, const Finding& finding);  // One that an earlier run made.

 private:
  struct Known {
    std::string cause;
    std::string pass;    // If turning it off is a cure.
    const GoArch* arch;  // Where it was seen.
    Shape shape;
    std::string text;  // The reduced case.
    GoFlags flags;
  };

  void try_known_causes(std::span<GoSuspect> suspects) const;
  std::string find_pass(const GoPlatform& platform, const Trial& trial) const;
  const Known* find_alike(const GoPlatform& platform, const Module& reduced) const;

  const std::vector<std::string> passes_;
  const RuleFinder find_rule_;
  std::mutex mutex_;
  std::deque<Known> known_;
};

}  // namespace assay
