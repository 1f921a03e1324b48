// Modules as a Go program, and what that program must print. docs/go-export.md describes both.
#pragma once

#include "oracle/interp/outcome.h"

namespace assay {

// One complete `package main`, for Go 1.15 and later and any GOARCH. It makes each run of each module, in order, and
// prints one line for each. Raises InputError for a function that is past Stage::Source, or calls the runtime.
std::string export_to_go(std::span<const Module* const> modules);

// The line, without its newline, that the program prints for the module's run of that number, given the
// interpreter's finished outcome for a machine of the same word size and byte order.
std::string expected_go_line(const Invocation& invocation, size_t run_number, const Machine& machine,
                             const Outcome& outcome);

}  // namespace assay
