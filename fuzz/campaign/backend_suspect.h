// Puts what the backend's checker found into the terms of tester.h.
#pragma once

#include "fuzz/campaign/examiner.h"
#include "fuzz/campaign/tester.h"

namespace assay {

// Blames the failure and names its cause. The examiner must outlive the result.
Suspect examine(const Failure& failure, const std::string& origin, uint64_t program, Examiner& examiner);
CheckReport counts_of(const Tally& tally, uint64_t functions, const Subjects& subjects);

}  // namespace assay
