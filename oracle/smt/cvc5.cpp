// Starts cvc5 with limits on its CPU time and memory.
#include "oracle/smt/cvc5.h"

#include <sys/resource.h>

#include <cmath>

#include "backend/source/child_process.h"

namespace assay {

std::string find_cvc5() { return find_program("cvc5"); }

bool cvc5_refutes(const std::string& program, std::string_view smtlib, bool as_integers, const Budget& budget) {
  const double seconds = std::round(budget.seconds_left());
  if (seconds < 1) return false;
  const MemoryFile input(smtlib), output;
  ChildSetUp cvc5{.words = {program, "--lang=smt2", "--quiet"},
                  .input = input.descriptor(),
                  .output = output.descriptor(),
                  .errors = output.descriptor()};
  if (as_integers) cvc5.words.emplace_back("--solve-bv-as-int=sum");
  const std::optional<pid_t> child = start_child(cvc5);
  if (!child) return false;

  const auto limit = [&](auto resource, rlim_t most) {
    const rlimit both{most, most};
    prlimit(*child, resource, &both, nullptr);
  };
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_CPU, static_cast<rlim_t>(seconds));
  limit(RLIMIT_DATA, rlim_t{budget.megabytes()} << 20);
  return child_succeeds(*child) && output.text() == "unsat\n";
}

}  // namespace assay
