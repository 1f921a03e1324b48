// Options under which the compiler's every pass is verified, and its register allocation checked.
#pragma once

#include "backend/passes/compiler.h"
#include "oracle/validate/allocation.h"

namespace assay {

class Scrutiny {
 public:
  Scrutiny() {
    options_.verify_each_pass = true;
    options_.after_pass = [this, allocator = &pipeline()[find_pass("regalloc")]](const PassInfo& pass,
                                                                                 const Function& f) {
      if (&pass + 1 == allocator) scheduled_.copy_from(f);
      if (&pass == allocator) check_allocation(scheduled_, f);
    };
  }
  Scrutiny(const Scrutiny&) = delete;
  Scrutiny& operator=(const Scrutiny&) = delete;

  const CompileOptions& options() const { return options_; }

 private:
  CompileOptions options_;
  Function scheduled_;
};

}  // namespace assay
