// The .debug_frame section. It is exact at a function's first instruction, and from its prologue's end to an epilogue.
#include "backend/debug/dwarf.h"

namespace assay {
namespace {

enum Instruction : uint8_t {
  advance_location4 = 0x04,
  offset_extended = 0x05,
  define_cfa = 0x0c,
  define_cfa_offset = 0x0e,
  value_offset = 0x14
};

void put_saved(ObjectSection& out, unsigned dwarf_register, int64_t below_cfa) {
  out.put(1, offset_extended);
  out.put_unsigned_leb(dwarf_register);
  out.put_unsigned_leb(below_cfa);
}

void put_common_entry(ObjectSection& out, const Target& target) {
  const LengthPrefix length(out);
  const bool pushed = target.abi.link_register == no_register;
  const unsigned return_address =
      pushed ? target.object.dwarf_return_address : dwarf_number(target, target.abi.link_register);
  out.put(4, 0xffffffff);
  out.put(1, 3);  // The version.
  out.put_text("");
  out.put_unsigned_leb(1);  // The units of code offsets and of data offsets.
  out.put_signed_leb(-1);
  out.put_unsigned_leb(return_address);
  out.put(1, define_cfa);
  out.put_unsigned_leb(dwarf_number(target, target.abi.stack_pointer));
  out.put_unsigned_leb(pushed ? target.machine.word_size : 0);
  // The caller's stack pointer is the CFA itself, which a debugger would not assume on s390x.
  out.put(1, value_offset);
  out.put_unsigned_leb(dwarf_number(target, target.abi.stack_pointer));
  out.put_unsigned_leb(0);
  if (pushed) put_saved(out, return_address, target.machine.word_size);
  out.reserve(0, target.machine.word_size);
}

}  // namespace

ObjectSection& add_call_frames(ObjectImage& image, const DebugUnit& unit) {
  const Target& target = *image.target;
  ObjectSection& out = image.add_section(".debug_frame", ObjectSection::Kind::Debug);
  put_common_entry(out, target);
  for (const auto& [code, debug, offset] : unit.functions) {
    const LengthPrefix length(out);
    out.put_reference(4, target.object.offset_relocation, out.symbol, 0);
    out.put_reference(target.machine.word_size, target.object.address_relocation, unit.text->symbol,
                      static_cast<int64_t>(offset));
    out.put(target.machine.word_size, code->instruction_bytes);
    out.put(1, advance_location4);
    out.put(4, debug->prologue_end);
    out.put(1, define_cfa_offset);
    out.put_unsigned_leb(debug->frame_bytes);
    for (const auto& [reg, stack_offset] : debug->saved_registers)
      put_saved(out, dwarf_number(target, reg), debug->frame_bytes - stack_offset);
    out.reserve(0, target.machine.word_size);
  }
  return out;
}

}  // namespace assay
