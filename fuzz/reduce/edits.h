// The ways in which a case can be made smaller.
#pragma once

#include <functional>

#include "fuzz/reduce/draft.h"

namespace assay {

// One change to a draft. It need not leave the draft well typed or valid: the reducer refuses what is not.
using Step = std::function<void()>;
using Steps = std::vector<Step>;
using StepLister = void(CaseDraft& draft, Steps& steps);

struct Edit {
  StepLister* list;  // Changes nothing itself.
  bool combines;     // Whether any run of its steps may be taken together, in order.
};

// Each tier is worth trying only once those before it can do no more.
std::span<const std::span<const Edit>> edit_tiers();

// In symbol_edits.cpp.
StepLister drop_shuffle, drop_functions, drop_runs, drop_expectations, enter_callees, drop_bodies, drop_parameters,
    halve_arrays, drop_effects_with_other_inputs, zero_literals, shrink_numbers, drop_annotations, shorten_names;
// In flow_edits.cpp.
StepLister follow_branches, take_any_branch, return_early, cut_loops, merge_blocks, drop_results;
// In type_edits.cpp.
StepLister unwrap_types;
// In value_edits.cpp.
StepLister drop_unused_values, drop_effects, call_directly, drop_needless_phis, replace_loads, replace_by_last_samples,
    replace_by_first_samples, replace_pointers, replace_by_operands;

}  // namespace assay
