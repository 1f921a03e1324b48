// What each instruction asks of the registers: its op's constraints, or those of the calling convention.
#pragma once

#include <bit>

#include "backend/ir/function.h"
#include "backend/target/target.h"

namespace assay {

inline Register first_register(RegisterMask mask) { return static_cast<Register>(std::countr_zero(mask)); }

inline bool is_fixed(RegisterMask mask) { return mask != 0 && (mask & (mask - 1)) == 0; }  // To one register.

template <class Visit>
void for_each_register(RegisterMask mask, Visit&& visit) {
  for (; mask != 0; mask &= mask - 1) visit(first_register(mask));
}

// Keeps only the preferred registers, unless that would leave none.
inline void narrow(RegisterMask& mask, RegisterMask preferred) {
  if ((mask & preferred) != 0) mask &= preferred;
}

struct Demand {
  // By argument and by result. Where there is no mask, or it is 0, any register of the value's bank will do.
  std::span<const RegisterMask> inputs;
  std::span<const RegisterMask> outputs;
  RegisterMask clobbers = 0;
  bool result_in_arg0 = false;
  bool result_not_in_args = false;

  RegisterMask input(size_t i) const { return i < inputs.size() ? inputs[i] : 0; }
  RegisterMask output(size_t i) const { return i < outputs.size() ? outputs[i] : 0; }
};

class Demands {
 public:
  explicit Demands(const Function& f);

  Demand of(const Value* v) {
    const OpInfo& info = f_.info(v);
    if (info.is_call() || v->op == Op::MakeResult) return by_convention(v);
    const RegisterConstraints& table = info.registers;
    return {table.inputs, table.outputs, table.clobbers, table.result_in_arg0 || v->op == Op::Convert,
            table.result_not_in_args};
  }

  // The allocatable registers that can hold a value of this type.
  RegisterMask bank_of(Type type) const { return type->is_float() ? floats_ : integers_; }
  // Where SP, SB or a register argument is when the function starts.
  Register entry_register(const Value* v);

 private:
  const Demand& by_convention(const Value* v);
  void lay_out(Type signature);
  std::span<RegisterMask> masks_of(std::span<const Piece> pieces, size_t leading);

  const Function& f_;
  const Abi& abi_;
  RegisterMask integers_ = 0;
  RegisterMask floats_ = 0;
  std::span<const Demand*> conventions_;  // By value, once asked for.
  Type laid_out_ = nullptr;
  CallLayout layout_;
};

}  // namespace assay
