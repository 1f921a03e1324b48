// Packs the fields of s390x instructions.
#include "backend/target/s390x/instructions.h"

#include <elf.h>

namespace assay::s390x {
namespace {

constexpr uint32_t lgfi = 0xc01, llihf = 0xc0e, llilf = 0xc0f, iilf = 0xc09, llihh = 0xa5c, la = 0x41, lay = 0xe371;

}  // namespace

void Instructions::registers(uint32_t op, unsigned first, unsigned second, unsigned third) {
  const uint32_t pair = first << 4 | second;
  op <= 0xff ? put(2, op << 8 | pair) : put32(op << 16 | third << 12 | pair);
}

void Instructions::with_immediate(uint32_t op, unsigned r, int64_t c) {
  put8(op >> 4);
  put8(r << 4 | (op & 15));
  put(op >= 0xc00 ? 4 : 2, c);
}

void Instructions::six_bytes(uint32_t op, unsigned first, unsigned second, uint32_t operands) {
  put8(op >> 8);
  put8(first << 4 | second);
  put(3, operands);
  put8(op);
}

void Instructions::with_displacement(uint32_t op, unsigned first, unsigned second, unsigned base,
                                     int64_t displacement) {
  const uint32_t low = base << 12 | (displacement & 0xfff);
  if (op <= 0xff) return put32(op << 24 | first << 20 | second << 16 | low);
  six_bytes(op, first, second, low << 8 | (displacement >> 12 & 0xff));
}

void Instructions::to_symbol(uint32_t op, unsigned r, const Symbol* symbol, int64_t offset) {
  put8(op >> 4);
  put8(r << 4 | (op & 15));
  // The distance is from the start of the instruction, two bytes before the field.
  relocate_next(symbol->kind == SymbolKind::Function && op != larl ? R_390_PLT32DBL : R_390_PC32DBL, symbol,
                offset + 2);
  put32(0);
}

void Instructions::copy(unsigned to, unsigned from) {
  if (to != from) registers(lgr, to, from);
}

void Instructions::load_constant(unsigned r, int64_t c) {
  if (fits_signed(c, 16)) return with_immediate(lghi, r, c);
  if (fits_signed(c, 32)) return with_immediate(lgfi, r, c);
  if (fits_unsigned(c, 32)) return with_immediate(llilf, r, c);
  if (static_cast<uint64_t>(c) << 16 == 0) return with_immediate(llihh, r, c >> 48);
  with_immediate(llihf, r, c >> 32);
  if (static_cast<uint32_t>(c) != 0) with_immediate(iilf, r, c);
}

void Instructions::load_address(unsigned r, Address address) {
  if (address.global != nullptr && address.offset % 2 == 0) return to_symbol(larl, r, address.global, address.offset);
  access({lay, la}, r, address);
}

Emitter::Address Instructions::within_reach(Address address, bool has_long_form) {
  if (address.global != nullptr) {  // LARL gives only even addresses, and every symbol starts at one.
    to_symbol(larl, r1, address.global, address.offset & -2);
    return {nullptr, r1, address.offset & 1};
  }
  if (has_long_form ? fits_signed(address.offset, 20) : fits_unsigned(address.offset, 12)) return address;
  if (fits_signed(address.offset, 20)) {
    with_displacement(lay, r1, no_index, address.base, address.offset);
  } else {
    load_constant(r1, address.offset);
    with_displacement(la, r1, r1, address.base, 0);
  }
  return {nullptr, r1, 0};
}

void Instructions::access(MemoryOpcodes opcodes, unsigned r, Address address, unsigned index) {
  address = within_reach(address, opcodes.long_form != 0);
  const bool is_short = opcodes.short_form != 0 && fits_unsigned(address.offset, 12);
  before_access();
  with_displacement(is_short ? opcodes.short_form : opcodes.long_form, r, index, address.base, address.offset);
}

}  // namespace assay::s390x
