// Assay's own backend, as a campaign tests it.
#pragma once

#include "fuzz/campaign/settings.h"
#include "fuzz/campaign/subject.h"
#include "fuzz/campaign/tester.h"

namespace assay {

class RuleDirection;

// The rules must outlive the bench.
std::unique_ptr<TestBench> make_backend_bench(const FuzzSettings& settings, std::span<const SourceFile> rules);
// For subjects and a direction, or none, of the caller's own making. They must outlive the bench.
std::unique_ptr<TestBench> make_backend_bench(const FuzzSettings& settings, const Subjects& subjects,
                                              const RuleDirection* direction);

}  // namespace assay
