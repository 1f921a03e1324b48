// A Go toolchain as the subject of a campaign. docs/go.md describes it.
#pragma once

#include "fuzz/campaign/settings.h"

namespace assay {

// For settings.goroot, with GOARCH names for targets. Raises InputError.
std::unique_ptr<TestBench> make_go_bench(const FuzzSettings& settings);

}  // namespace assay
