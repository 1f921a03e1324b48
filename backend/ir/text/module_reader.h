// Reads a large .ssa file on several threads.
#pragma once

#include "backend/ir/module.h"

namespace assay {

// As parse_module. Neither the module nor the place of an error depends on `jobs`.
std::unique_ptr<Module> parse_module_on_threads(const SourceFile& file, std::span<const Target* const> targets,
                                                unsigned jobs);

}  // namespace assay
