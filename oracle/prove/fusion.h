// Go lets the compiler compute x*y + z with one rounding, unless the program rounds the product itself.
#pragma once

#include "oracle/smt/logic.h"

namespace assay::proving {

bool has_fused_sum(const Logic& logic, Term term);
// With each sum or difference of a product fused.
Term fuse_sums(Logic& logic, Term term);

}  // namespace assay::proving
