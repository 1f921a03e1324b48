// The optional second solver, run as a program.
#pragma once

#include <string>
#include <string_view>

#include "oracle/smt/budget.h"

namespace assay {

std::string find_cvc5();  // Its path, or empty if it is not on PATH.

// Whether cvc5 finds the SMT-LIB text unsatisfiable, in as much CPU time of its own as the budget has left.
bool cvc5_refutes(const std::string& program, std::string_view smtlib, bool as_integers, const Budget& budget);

}  // namespace assay
