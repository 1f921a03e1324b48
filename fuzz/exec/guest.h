// A guest: a process that stays up and runs one target's machine code, under QEMU unless the host is that target.
#pragma once

#include "backend/object/machine_code.h"
#include "oracle/interp/outcome.h"

namespace assay {

struct GuestRun {
  const Invocation* invocation;
  // The interpreter's outcome, which bounds the run's time and its external calls. May be null.
  const Outcome* reference;
  Outcome* outcome;  // Overwritten.
};

// One module's code and the runs to make of it.
struct GuestProgram {
  const Module* module;
  std::span<const MachineCode> code;  // One for each of the module's functions.
  std::span<const GuestRun> runs;
};

// One for each thread and target.
class Guest {
 public:
  // `runtime` is the target's code for each of runtime_module()'s functions, and must outlive the guest.
  // Raises InputError, naming the package to install, if the emulator is missing.
  Guest(const Target& target, std::span<const MachineCode> runtime);
  ~Guest();

  // Makes every run of a batch. Code that faults, hangs or kills the process gets that as its outcome, and the
  // other runs are unaffected.
  void run(std::span<const GuestProgram> programs);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string_view host_target_name();  // The one whose code needs no emulator.
// Starts the target's guest and ends it again. Returns what is missing or went wrong, or "" if nothing did.
std::string why_guest_cannot_start(const Target& target);

}  // namespace assay
