// Validates the passes of a Go toolchain on a program, and so names the first that changes what the program does.
#pragma once

#include "fuzz/go/platform.h"
#include "oracle/validate/step.h"
#include "reports/validation.h"

namespace assay {

struct GoValidation {
  std::string source;                  // A .go file, a folder or an import path.
  std::vector<std::string> functions;  // As the compiler names them; empty for all that the source declares.
  GoFlags flags;
  ValidationLimits limits;
  unsigned jobs = 1;
  std::function<void(size_t done, size_t total)> progress;  // May be empty.
};

// For each GOARCH, or for `all`. Raises InputError.
ValidationReport validate_go(const std::string& goroot, std::span<const std::string> arches,
                             const GoValidation& options);

// The first pass that is refuted on a function of the program; empty if none is, or if this release cannot be read.
std::string blame_go_pass(const GoPlatform& platform, const std::string& program, const GoFlags& flags);

}  // namespace assay
