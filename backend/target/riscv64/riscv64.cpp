// The riscv64 target, with the LP64D calling convention.
#include <elf.h>

#include "backend/target/call_builder.h"
#include "backend/target/riscv64/encoder.h"
#include "backend/target/target.h"

namespace assay::riscv64 {
namespace {

const OpTable& ops() {
  static const OpTable table = read_target_ops("riscv64");
  return table;
}

class Lp64dBuilder final : public CallBuilder {
 public:
  using CallBuilder::CallBuilder;

 private:
  void place(Type leaf) override {
    // Once the float registers run out, a float travels as an integer would.
    if (leaf->is_float() && place_in_float_register(leaf)) return;
    piece_.sign_extended = leaf->is_integer() && leaf->size(8) == 4;  // Even a uint32.
    place_as_integer(leaf);
  }
};

void lay_out_call(Type signature, CallLayout& layout) {
  static const Convention::Side side{register_list(ops(), "X10 X11 X12 X13 X14 X15 X16 X17"),
                                     register_list(ops(), "F10 F11 F12 F13 F14 F15 F16 F17"), 8};
  static const Convention convention{.arguments = side, .results = side};
  Lp64dBuilder(convention, layout).lay_out(signature);
}

}  // namespace

const Target& target() {
  static const Target target{
      .machine = {.word_size = 8, .big_endian = false, .unaligned_access = false, .arch = "riscv64"},
      .triple = "riscv64-linux-gnu",
      .emulator = "qemu-riscv64",
      .ops = &ops(),
      .abi = {.lay_out_call = lay_out_call,
              .allocatable = ops().register_mask("gp fp"),
              .callee_saved = ops().register_mask("X8 X9 X18 X19 X20 X21 X22 X23 X24 X25 X26 X27 "
                                                  "F8 F9 F18 F19 F20 F21 F22 F23 F24 F25 F26 F27"),
              .stack_pointer = ops().find_register("SP"),
              .static_base = ops().find_register("SB"),
              .link_register = ops().find_register("X1"),
              .closure_context = ops().find_register("X7"),
              .code_pointer = ops().register_mask("X6"),  // A call through X5 would be predicted as a return.
              .stack_alignment = 16},
      .has_conditional_move = false,
      .emit = emit,
      .relocate = relocate,
      .object = {.elf_machine = EM_RISCV,
                 .elf_flags = EF_RISCV_FLOAT_ABI_DOUBLE,
                 .address_relocation = R_RISCV_64,
                 .offset_relocation = R_RISCV_32,
                 .dwarf_register =
                     [](const RegisterInfo& r) { return r.number + (r.bank == RegisterBank::Float ? 32U : 0U); },
                 .disassembler_option = "--mattr=+m,+a,+f,+d"},
  };
  return target;
}

}  // namespace assay::riscv64
