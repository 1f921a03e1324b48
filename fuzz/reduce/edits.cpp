// The edits, in the order that they are tried: those that can remove the most come first.
#include "fuzz/reduce/edits.h"

namespace assay {
namespace {

constexpr bool Together = true, Alone = false;

constexpr Edit coarse[] = {
    {drop_shuffle, Together},       {drop_functions, Together},          {drop_runs, Together},
    {drop_expectations, Together},  {drop_unused_values, Together},      {enter_callees, Alone},
    {return_early, Alone},          {follow_branches, Together},         {replace_loads, Together},
    {drop_effects, Together},       {replace_by_last_samples, Together}, {merge_blocks, Together},
    {drop_needless_phis, Together}, {drop_parameters, Together},
};

constexpr Edit fine[] = {
    {replace_by_first_samples, Together},
    {drop_results, Alone},
    {call_directly, Together},
    {drop_bodies, Together},
    {take_any_branch, Alone},
    {replace_pointers, Alone},
    {replace_by_operands, Alone},
    {cut_loops, Alone},
    {drop_effects_with_other_inputs, Alone},
    {unwrap_types, Alone},
};

constexpr Edit cosmetic[] = {
    {drop_annotations, Together}, {zero_literals, Together}, {halve_arrays, Alone},
    {shrink_numbers, Alone},      {shorten_names, Together},
};

constexpr std::span<const Edit> tiers[] = {coarse, fine, cosmetic};

}  // namespace

std::span<const std::span<const Edit>> edit_tiers() { return tiers; }

}  // namespace assay
