// The arm64 target, with the AAPCS64 calling convention.
#include <elf.h>

#include "backend/target/arm64/encoder.h"
#include "backend/target/call_builder.h"
#include "backend/target/target.h"

namespace assay::arm64 {
namespace {

const OpTable& ops() {
  static const OpTable table = read_target_ops("arm64");
  return table;
}

// Whoever receives a narrow integer extends it.
void lay_out_call(Type signature, CallLayout& layout) {
  static const Convention::Side side{register_list(ops(), "R0 R1 R2 R3 R4 R5 R6 R7"),
                                     register_list(ops(), "F0 F1 F2 F3 F4 F5 F6 F7")};
  static const Convention convention{.arguments = side, .results = side};
  CallBuilder(convention, layout).lay_out(signature);
}

}  // namespace

const Target& target() {
  static const Target target{
      .machine = {.word_size = 8, .big_endian = false, .unaligned_access = true, .arch = "arm64"},
      .triple = "aarch64-linux-gnu",
      .emulator = "qemu-aarch64",
      .ops = &ops(),
      .abi = {.lay_out_call = lay_out_call,
              .allocatable = ops().register_mask("gp fp"),
              .callee_saved = ops().register_mask("saved fpsaved"),
              .stack_pointer = ops().find_register("SP"),
              .static_base = ops().find_register("SB"),
              .link_register = ops().find_register("R30"),
              .closure_context = ops().find_register("R15"),
              .code_pointer = ops().register_mask("R8 R9 R10 R11 R12 R13 R14"),
              .stack_alignment = 16},
      .emit = emit,
      .relocate = relocate,
      .object = {.elf_machine = EM_AARCH64,
                 .address_relocation = R_AARCH64_ABS64,
                 .offset_relocation = R_AARCH64_ABS32,
                 .dwarf_register =
                     [](const RegisterInfo& r) { return r.number + (r.bank == RegisterBank::Float ? 64U : 0U); },
                 .code_marker = "$x"},
  };
  return target;
}

}  // namespace assay::arm64
