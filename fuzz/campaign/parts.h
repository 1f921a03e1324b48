// Splits a module into parts that can be checked apart. Every run lays out all the globals of its module, so a file of
// many programs would otherwise take quadratic time.
#pragma once

#include "backend/ir/module.h"

namespace assay {

// Functions that refer to each other, and their runs.
struct ModulePart {
  std::vector<const Function*> functions;
  std::vector<Run> runs;
};

std::vector<ModulePart> find_parts(const Module& module);
// A module of the part and the globals that it needs. Runs keep their positions.
std::unique_ptr<Module> extract(const ModulePart& part);

}  // namespace assay
