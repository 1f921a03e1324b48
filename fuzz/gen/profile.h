// A swarm profile: the features that one program leaves out, and those that it has too much of.
#pragma once

#include "fuzz/gen/op_catalog.h"
#include "fuzz/gen/random.h"

namespace assay {

enum class Statement : uint8_t {
  Scalar,
  Idiom,
  LateConstant,  // An op on a constant that is read from a string.
  Plant,         // The match of a rule.
  Select,
  Repeat,  // An earlier computation again.
  Aggregate,
  Access,  // One load, store or update.
  AliasedAccesses,
  CombinableAccesses,
  IndexedAccess,
  BlockCopy,
  Atomic,
  Pointer,
  Marker,
  Call,
  Pressure,
  Hazard,  // Two related steps, and something between them.
  Branch,  // These and the next hold statements of their own.
  Switch,
  Loop,
  Relations,  // Branches that decide later tests, or nearly do.
  Tangle,     // An irreducible graph.
};
inline constexpr size_t statement_count = static_cast<size_t>(Statement::Tangle) + 1;

using FamilyWeights = std::array<uint32_t, family_count>;
FamilyWeights draw_family_weights(Random& random);

struct Profile {
  std::array<uint32_t, statement_count> statements{};  // Weights.
  uint32_t constant_share = 0;                         // Of second operands, in percent.
  uint32_t region_length = 0;                          // Statements between changes of the op families, on average.
  uint32_t tap_share = 0;   // Of the values that a statement may mask, the percentage that are also observed whole.
  uint32_t risks = 0;       // How many checks may be ones that often fail.
  bool debug_info = false;  // Positions, statement marks and named variables.
  bool huge_frame = false;
  uint32_t distance = 0;  // Unless 0, about how many kilobytes of code some branches must cross.

  static Profile draw(Random& random);
};

}  // namespace assay
