// The mips target, with the o32 hard-float calling convention.
#include <elf.h>

#include "backend/target/call_builder.h"
#include "backend/target/mips/encoder.h"
#include "backend/target/target.h"

namespace assay::mips {
namespace {

constexpr uint32_t elf_abi_o32 = 0x1000;

const OpTable& ops() {
  static const OpTable table = read_target_ops("mips");
  return table;
}

// o32 lays the arguments out as words, the first four of which travel in registers.
class O32Builder final : public CallBuilder {
 public:
  using CallBuilder::CallBuilder;

 private:
  void place(Type leaf) override {
    if (in_results()) return CallBuilder::place(leaf);
    // C passes no aggregate to us, so their floats are free to use float registers and no words.
    if (leaf->is_float() && in_aggregate() && place_in_float_register(leaf)) return;
    only_floats_ = only_floats_ && leaf->is_float();
    if (!only_floats_ || next_float_ >= 2) return place_as_integer(leaf);
    // One of the first two arguments, with no integer before it: its words are skipped.
    place_in_float_register(leaf);
    next_integer_ = leaf == types::float64 ? align_up(next_integer_, 2) + 2 : next_integer_ + 1;
  }

  bool only_floats_ = true;
};

void lay_out_call(Type signature, CallLayout& layout) {
  static const Convention convention{
      .word_size = 4,
      .big_endian = true,
      .arguments = {register_list(ops(), "R4 R5 R6 R7"), register_list(ops(), "F12 F14 F16 F18"), 4},
      .results = {register_list(ops(), "R2 R3 R4 R5 R6 R7 R8 R9"), register_list(ops(), "F0 F2 F4 F6"), 4},
      .reserved_bytes = 16,
  };
  O32Builder(convention, layout).lay_out(signature);
}

}  // namespace

const Target& target() {
  static const Target target{
      .machine = {.word_size = 4, .big_endian = true, .unaligned_access = false, .arch = "mips"},
      .triple = "mips-linux-gnu",
      .emulator = "qemu-mips",
      .ops = &ops(),
      .abi = {.lay_out_call = lay_out_call,
              .allocatable = ops().register_mask("gp fp"),
              .callee_saved = ops().register_mask("R16 R17 R18 R19 R20 R21 R22 R23 R30 F20 F22 F24 F26 F28 F30"),
              .stack_pointer = ops().find_register("SP"),
              .static_base = ops().find_register("SB"),
              .link_register = ops().find_register("R31"),
              .closure_context = ops().find_register("R15"),
              .code_pointer = ops().register_mask("R25"),  // Position-independent callees expect it there.
              .stack_alignment = 8},
      .runtime_ops = {Op::Div64, Op::Div64u, Op::Mod64, Op::Mod64u, Op::Cvt64to32F, Op::Cvt64to64F, Op::Cvt64Uto32F,
                      Op::Cvt64Uto64F, Op::Cvt32Fto64, Op::Cvt64Fto64, Op::Cvt32Fto64U, Op::Cvt64Fto64U, Op::Floor,
                      Op::Ceil, Op::Trunc, Op::Round, Op::RoundToEven, Op::FMA},
      .emit = emit,
      .relocate = relocate,
      .object = {.elf_machine = EM_MIPS,
                 .elf_flags = EF_MIPS_NOREORDER | EF_MIPS_CPIC | elf_abi_o32 | EF_MIPS_ARCH_32R2,
                 .address_relocation = R_MIPS_32,
                 .offset_relocation = R_MIPS_32,
                 .dwarf_register =
                     [](const RegisterInfo& r) { return r.number + (r.bank == RegisterBank::Float ? 32U : 0U); }},
  };
  return target;
}

}  // namespace assay::mips
