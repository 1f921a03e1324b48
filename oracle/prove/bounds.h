// What a rule's conditions say of the numbers that they compare with constants.
#pragma once

#include "backend/lang/rule.h"

namespace assay::proving {

// Both ends are in it. Signed numbers have their top bit flipped, so that they are ordered as unsigned ones are.
struct Interval {
  uint64_t low = 0, high = UINT64_MAX;

  bool meets(Interval other) const { return low <= other.high && other.low <= high; }
};

struct Bound {
  Term subject;
  bool is_signed;
  Interval interval;
};

// Each holds wherever the rule fires. No two have the same subject and sign.
std::vector<Bound> bounds_of(const Rule& rule);

// Bounds with the same name are on the same number, in the same order, whichever rules they are of. With `nodes`, it
// is the name in a rule that this one covers in that way.
std::string name_of(const Bound& bound, const Rule& rule, std::span<const uint32_t> nodes = {});

}  // namespace assay::proving
