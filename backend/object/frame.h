// The layout of an allocated function's stack frame. From the stack pointer up:
//
//     outgoing arguments | spill slots | locals | saved registers | pushed return address | incoming arguments
//     '------------- body_bytes ---------------' '- save_bytes --'
#pragma once

#include <bit>

#include "backend/ir/function.h"

namespace assay {

class Frame {
 public:
  static constexpr int64_t max_bytes = int64_t{1} << 30;  // A larger frame raises InputError.

  // Only the symbols that some value names get room. Uses f.scratch.
  explicit Frame(const Function& f);

  int64_t offset_of(const Symbol* symbol) const { return offsets_[symbol->index]; }  // From the stack pointer.

  // Calls visit(register, offset, type) for each saved register, with its offset in their area.
  template <class Visit>
  void for_each_saved(const Function& f, Visit&& visit) const {
    int64_t offset = 0;
    for (RegisterMask rest = saved; rest != 0; rest &= rest - 1) {
      const auto r = static_cast<Register>(std::countr_zero(rest));
      const Type type = f.ops().registers()[r].bank == RegisterBank::Float ? types::float64 : types::uintptr;
      const int64_t size = type->size(f.word_size());
      offset = (offset + size - 1) & -size;
      visit(r, offset, type);
      offset += size;
    }
  }

  // The callee-saved registers that the function writes, and the link register if it is overwritten.
  RegisterMask saved = 0;
  // The saved registers lie in order from the bottom of their area, a word for an integer and 8 bytes for a float.
  // Unless calls push the return address, this is a multiple of the stack's alignment.
  int64_t save_bytes = 0;
  int64_t body_bytes = 0;

 private:
  std::span<int64_t> offsets_;
};

}  // namespace assay
