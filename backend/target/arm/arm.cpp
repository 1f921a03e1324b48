// The arm target, with the hard-float AAPCS calling convention.
#include <elf.h>

#include <bit>

#include "backend/target/arm/encoder.h"
#include "backend/target/call_builder.h"
#include "backend/target/target.h"

namespace assay::arm {
namespace {

const OpTable& ops() {
  static const OpTable table = read_target_ops("arm");
  return table;
}

// A float argument takes the lowest free single register, or pair of them, so a float32 may fill an earlier gap.
class VfpBuilder final : public CallBuilder {
 public:
  using CallBuilder::CallBuilder;

 private:
  void place(Type leaf) override {
    if (in_results() || !leaf->is_float()) return CallBuilder::place(leaf);
    const bool is_double = leaf == types::float64;
    const uint32_t candidates = is_double ? free_singles_ & free_singles_ >> 1 & 0x5555 : free_singles_;
    if (candidates == 0) {
      free_singles_ = 0;  // No gap is filled once a float has gone to the stack.
      return place_on_stack(leaf);
    }
    next_float_ = std::countr_zero(candidates);
    free_singles_ &= ~((is_double ? 3U : 1U) << next_float_);
    place_in_float_register(leaf);
  }

  uint32_t free_singles_ = 0xffff;
};

void lay_out_call(Type signature, CallLayout& layout) {
  static const Convention convention{
      .word_size = 4,
      // S0 to S15. No two registers of the table overlap, so D16 to D23 stand in for the odd ones, and the encoder
      // moves their values to and from the real ones at each call and entry.
      .arguments = {register_list(ops(), "R0 R1 R2 R3"),
                    register_list(ops(), "D0 D16 D1 D17 D2 D18 D3 D19 D4 D20 D5 D21 D6 D22 D7 D23"), 4},
      .results = {register_list(ops(), "R0 R1 R2 R3"), register_list(ops(), "D0 D1 D2 D3 D4 D5 D6 D7"), 4},
  };
  VfpBuilder(convention, layout).lay_out(signature);
}

}  // namespace

const Target& target() {
  static const Target target{
      .machine = {.word_size = 4, .big_endian = false, .unaligned_access = true, .arch = "arm"},
      .triple = "armv7a-linux-gnueabihf",
      .emulator = "qemu-arm",
      .ops = &ops(),
      .abi = {.lay_out_call = lay_out_call,
              .allocatable = ops().register_mask("gp fp"),
              .callee_saved = ops().register_mask("saved fpsaved"),
              .stack_pointer = ops().find_register("SP"),
              .static_base = ops().find_register("SB"),
              .link_register = ops().find_register("R14"),
              .closure_context = ops().find_register("R7"),  // Every caller-saved register has another job.
              .code_pointer = ops().register_mask("R14"),
              .stack_alignment = 8},
      .runtime_ops = {Op::Div64, Op::Div64u, Op::Mod64, Op::Mod64u, Op::Cvt64to32F, Op::Cvt64to64F, Op::Cvt64Uto32F,
                      Op::Cvt64Uto64F, Op::Cvt32Fto64, Op::Cvt64Fto64, Op::Cvt32Fto64U, Op::Cvt64Fto64U, Op::Floor,
                      Op::Ceil, Op::Trunc, Op::Round, Op::RoundToEven},
      .emit = emit,
      .relocate = relocate,
      .object = {.elf_machine = EM_ARM,
                 .elf_flags = EF_ARM_EABI_VER5 | EF_ARM_ABI_FLOAT_HARD,
                 .address_relocation = R_ARM_ABS32,
                 .offset_relocation = R_ARM_ABS32,
                 .dwarf_register =
                     [](const RegisterInfo& r) { return r.number + (r.bank == RegisterBank::Float ? 256U : 0U); },
                 .code_marker = "$a",
                 .disassembler_option = "--mcpu=cortex-a15"},
  };
  return target;
}

}  // namespace assay::arm
