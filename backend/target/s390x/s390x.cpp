// The s390x target, with the calling convention of the ELF ABI.
#include <elf.h>

#include "backend/target/call_builder.h"
#include "backend/target/s390x/encoder.h"
#include "backend/target/target.h"

namespace assay::s390x {
namespace {

const OpTable& ops() {
  static const OpTable table = read_target_ops("s390x");
  return table;
}

void lay_out_call(Type signature, CallLayout& layout) {
  static const Convention convention{
      .big_endian = true,
      // R6 is callee-saved, though it carries an argument. So it cannot carry a result.
      .arguments = {register_list(ops(), "R2 R3 R4 R5 R6"), register_list(ops(), "F0 F2 F4 F6"), 8},
      .results = {register_list(ops(), "R2 R3 R4 R5"), register_list(ops(), "F0 F2 F4 F6"), 8},
      .reserved_bytes = 160,  // Where a callee from C saves its registers.
  };
  CallBuilder(convention, layout).lay_out(signature);
}

// In each eight of the float registers, the even ones come first.
unsigned dwarf_register(const RegisterInfo& r) {
  return r.bank == RegisterBank::Float ? 16 + (r.number & 8) + (r.number & 1) * 4 + (r.number & 6) / 2 : r.number;
}

}  // namespace

const Target& target() {
  static const Target target{
      .machine = {.word_size = 8, .big_endian = true, .unaligned_access = true, .arch = "s390x"},
      .triple = "s390x-linux-gnu",
      .emulator = "qemu-s390x",
      .ops = &ops(),
      .abi = {.lay_out_call = lay_out_call,
              .allocatable = ops().register_mask("gp fp"),
              .callee_saved = ops().register_mask("R6 R7 R8 R9 R10 R11 R12 R13 F8 F9 F10 F11 F12 F13 F14 F15"),
              .stack_pointer = ops().find_register("SP"),
              .static_base = ops().find_register("SB"),
              .link_register = ops().find_register("R14"),
              .closure_context = ops().find_register("R12"),
              .code_pointer = ops().register_mask("R13"),
              .stack_alignment = 8},
      .emit = emit,
      .relocate = relocate,
      .object = {.elf_machine = EM_S390,
                 .address_relocation = R_390_64,
                 .offset_relocation = R_390_32,
                 .dwarf_register = dwarf_register,
                 .disassembler_option = "--mcpu=z13"},
  };
  return target;
}

}  // namespace assay::s390x
