// Keeps an engine's processes from outliving `assay fuzz`.
#pragma once

#include <sys/prctl.h>
#include <unistd.h>

#include <cstdlib>

namespace assay {

// Holds the id of the process that started the engine. It is not set when an engine is run by hand.
inline constexpr const char* supervisor_variable = "ASSAY_FUZZ_SUPERVISOR";

// For the supervisor's child, whose own children then see that it has gone.
inline void end_with_supervisor(int signal) {
  const char* supervisor = std::getenv(supervisor_variable);
  if (supervisor == nullptr) return;
  prctl(PR_SET_PDEATHSIG, signal);
  if (getppid() != std::strtol(supervisor, nullptr, 10)) _exit(1);
  unsetenv(supervisor_variable);
}

}  // namespace assay
