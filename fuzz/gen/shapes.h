// Plain functions of any size, each of one shape, for measuring how passes scale.
#pragma once

#include "backend/ir/module.h"

namespace assay {

// chain:  blocks in a row, each with an address, a zeroing and stores.
// nest:   loops and branches, each inside the last.
// switch: one jump table, and a phi of all its cases.
// block:  one block of arithmetic, loads and stores.
inline constexpr std::string_view shape_names[] = {"chain", "nest", "switch", "block"};

// Adds a function of about `size` values, named after the shape, with its global and a few runs. Raises InputError
// for an unknown shape or an absurd size.
const Function& add_shape(std::string_view name, uint32_t size, Module& module);

}  // namespace assay
