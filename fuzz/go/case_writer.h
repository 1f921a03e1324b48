// Writes a module with one run as a short Go program that stands alone.
#pragma once

#include "backend/ir/module.h"

namespace assay {

struct CaseStyle {
  static constexpr size_t every_probe = SIZE_MAX, no_probe = SIZE_MAX - 1;

  // A probe is one thing that can be seen of the run: a result, a part of memory, an argument of an external call.
  // The program prints "got X want Y" for it. With none, it only says that the call should return.
  size_t probe = every_probe;
  // An external function is made by reflection, as the harness makes it, which leaves other junk in registers.
  bool reflects = false;
};

// The run must finish in the interpreter. The text is not yet formatted.
std::string write_go_case(const Module& module, const Target& target, const CaseStyle& style);

}  // namespace assay
