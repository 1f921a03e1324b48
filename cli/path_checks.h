// Refuses the paths of a command line at which results, or the user's own files, would be lost.
#pragma once

#include <span>

#include "cli/options.h"

namespace assay {

struct GivenPath {
  std::string option, path;
  PathUse use;
};

void check_paths(std::span<const GivenPath> paths);  // Raises InputError. It creates nothing.

}  // namespace assay
