// The amd64 target, with the System V calling convention.
#include <elf.h>

#include "backend/target/amd64/encoder.h"
#include "backend/target/amd64/instructions.h"
#include "backend/target/call_builder.h"

namespace assay::amd64 {
namespace {

const OpTable& ops() {
  static const OpTable table = read_target_ops("amd64");
  return table;
}

void lay_out_call(Type signature, CallLayout& layout) {
  static const Convention convention{
      // The ABI does not promise that small arguments are extended, but code from clang relies on it.
      .arguments = {register_list(ops(), "DI SI DX CX R8 R9"), register_list(ops(), "X0 X1 X2 X3 X4 X5 X6 X7"), 4},
      .results = {register_list(ops(), "AX DX CX SI DI R8 R9"), register_list(ops(), "X0 X1 X2 X3 X4 X5 X6 X7")},
  };
  CallBuilder(convention, layout).lay_out(signature);
}

unsigned dwarf_register(const RegisterInfo& r) {
  constexpr unsigned first_eight[] = {0, 2, 1, 3, 7, 6, 4, 5};
  return r.bank == RegisterBank::Float ? 17 + r.number : r.number < 8 ? first_eight[r.number] : r.number;
}

}  // namespace

const Target& target() {
  static const Target target{
      .machine = {.word_size = 8, .big_endian = false, .unaligned_access = true, .arch = "amd64"},
      .triple = "x86_64-linux-gnu",
      .emulator = "qemu-x86_64",
      .ops = &ops(),
      .abi = {.lay_out_call = lay_out_call,
              .allocatable = ops().register_mask("gp fp"),
              .callee_saved = ops().register_mask("BX BP R12 R13 R14 R15"),
              .stack_pointer = ops().find_register("SP"),
              .static_base = ops().find_register("SB"),
              .closure_context = ops().find_register("R10"),
              .code_pointer = ops().register_mask("AX"),
              .stack_alignment = 16},
      .runtime_ops = {Op::Round},
      .emit = emit,
      .relocate = relocate,
      .object = {.elf_machine = EM_X86_64,
                 .address_relocation = R_X86_64_64,
                 .offset_relocation = R_X86_64_32,
                 .dwarf_register = dwarf_register,
                 .dwarf_return_address = 16},
  };
  return target;
}

}  // namespace assay::amd64
