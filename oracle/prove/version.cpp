// The one file that is compiled again whenever the prover's source changes.
#include "oracle/prove/cache.h"

namespace assay {

std::string_view prover_version() {
  return
#include "prover_version.inc"
      ;
}

}  // namespace assay
