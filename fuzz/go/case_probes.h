// What can be seen of a run, as Go expressions with their right values.
#pragma once

#include "fuzz/go/go_names.h"
#include "oracle/interp/outcome.h"

namespace assay {

struct CaseProbe {
  std::string got, want;
};

// Of the module's first run. They name its arguments a0, a1 and so on, its results r0, r1 and so on, `panicked`, the
// number of external `calls`, and what those were given.
std::vector<CaseProbe> list_probes(const Module& module, const Machine& machine, const Invocation& invocation,
                                   const Outcome& outcome, GoNames& names);

std::string seen_argument(size_t call, size_t argument);  // The variable in which an external function leaves it.

}  // namespace assay
