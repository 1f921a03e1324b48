// The checks that are made of the compiler's work as it goes, with no run.
#pragma once

#include "backend/passes/compiler.h"

namespace assay {

class Scrutiny {
 public:
  Scrutiny();
  Scrutiny(const Scrutiny&) = delete;
  Scrutiny& operator=(const Scrutiny&) = delete;

  // Under these, every pass is verified and the register allocation is checked.
  const CompileOptions& options() const { return thorough_; }

  // Compiles, and checks the allocation and the location lists; if `verifies`, every pass too. Raises PassFault.
  void compile(Compiler& compiler, const Function& source, MachineCode& code, bool verifies) const;

 private:
  CompileOptions quick_, thorough_;
  Function scheduled_;
};

}  // namespace assay
