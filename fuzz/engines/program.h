// The input of the fuzz targets that compile: the text of a module for every target, with the runs to make of it.
#pragma once

#include "backend/ir/module.h"

namespace assay {

constexpr uint64_t program_fuel = 20'000;  // For each run.

// Null unless the text is such a module, well typed for both word sizes, with a run of a function that has a body.
// Its runs are only inputs, and all are of one function.
std::unique_ptr<Module> read_program(std::string_view text);

inline Function& main_function(const Module& program) { return *program.runs[0].function->body; }

}  // namespace assay
