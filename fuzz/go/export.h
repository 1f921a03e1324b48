// Modules as a Go program, and what that program must print. docs/go-export.md describes both.
#pragma once

#include "oracle/interp/outcome.h"

namespace assay {

// One complete `package main`, for Go 1.15 and later and any GOARCH. It makes each run of each module, in order, and
// prints one line for each. Raises InputError for a function that is past Stage::Source, or calls the runtime.
// With `wanted`, it prints "got", the line, "want" and that instead.
std::string export_to_go(std::span<const Module* const> modules, const std::string& wanted = "");

// The same as a package that imports the harness, which is then compiled only once, and that exports `Modules`.
struct GoPackage {
  std::string text;
  std::vector<size_t> first_lines;  // Of each module's code, and then of what follows the last.
};
GoPackage export_package(std::span<const Module* const> modules);

// The line, without its newline, that the program prints for the module's run of that number, given the
// interpreter's finished outcome for a machine of the same word size and byte order. Nothing if the run shows a string
// whose bytes are not there, which Go forbids.
std::optional<std::string> expected_go_line(const Invocation& invocation, size_t run_number, const Machine& machine,
                                            const Outcome& outcome);

}  // namespace assay
