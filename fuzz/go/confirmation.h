// Tries whether Go source reaches the counterexample to a rule, with the tree's own toolchain.
#pragma once

#include "fuzz/go/go_rules.h"
#include "oracle/prove/batch.h"

namespace assay {

// Fills in `in_go` for each refuted rule of the tree, and writes the programs into `folder`.
void confirm_refutations(const std::string& goroot, GoRules& rules, std::span<RuleReport> reports,
                         const std::filesystem::path& folder, unsigned jobs);

using RuleTest = std::function<bool(const GoRule&)>;

// A rule that fires in the reduced case, and on whose own counterexample the toolchain goes wrong too.
// Failing that, one that fires and is known to be wrong.
std::optional<GoRule> find_wrong_rule(GoRules& rules, const GoPlatform& platform, const Trial& reduced,
                                      const RuleTest& is_known);

}  // namespace assay
