// Which machines the interpreter can tell apart.
#pragma once

#include <tuple>

#include "backend/target/target.h"

namespace assay {

// A function that is bound to no target runs alike on targets with equal views.
inline auto interpreter_view(const Target& target) {
  return std::tuple(target.machine.word_size, target.machine.big_endian, target.machine.unaligned_access);
}

}  // namespace assay
