// Makes a function over again, with other parameters.
#pragma once

#include "backend/ir/function.h"

namespace assay {

// `parameters`, which are among its stack symbols, must fit its symbol's new type. Other stack symbols stay only if
// they are used. Labels count from 1 again. Values keep their order, but a constant or an argument whose id is
// `first_new_value` or more moves up to where such values are written.
void rebuild(Function& f, std::span<const Symbol* const> parameters, uint32_t first_new_value);

}  // namespace assay
