// The edits, in the order that they are tried: those that can remove the most come first.
#include "fuzz/reduce/edits.h"

namespace assay {
namespace {

constexpr bool Together = true, Alone = false;

constexpr Edit structural[] = {
    {drop_functions, Together},
    {drop_runs, Together},
    {drop_expectations, Together},
    {drop_unused_values, Together},
    {enter_callees, Alone},
    {follow_branches, Together},
    {merge_blocks, Together},
    {drop_needless_phis, Together},
    {replace_loads, Together},
    {drop_effects, Together},
    {return_early, Alone},
    {replace_by_last_samples, Together},
    {replace_by_first_samples, Together},
    {drop_results, Alone},
    {drop_bodies, Together},
    {drop_parameters, Together},
    {take_any_branch, Alone},
    {replace_pointers, Alone},
    {replace_by_operands, Alone},
    {cut_loops, Alone},
};

constexpr Edit cosmetic[] = {
    {drop_annotations, Together}, {zero_literals, Together}, {halve_arrays, Alone},
    {shrink_numbers, Alone},      {shorten_names, Together},
};

}  // namespace

std::span<const Edit> structural_edits() { return structural; }
std::span<const Edit> cosmetic_edits() { return cosmetic; }

}  // namespace assay
