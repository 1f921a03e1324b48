// Writes the bytes of x86-64 instructions.
#include "backend/target/amd64/instructions.h"

#include <elf.h>

#include <bit>

namespace assay::amd64 {
namespace {

struct Opcode {
  unsigned prefix = 0;
  unsigned map = 0;  // 1 for 0F, 2 for 0F 38, 3 for 0F 3A.
  unsigned byte = 0;
};

Opcode split(uint32_t opcode) {
  const unsigned byte = opcode & 0xff;
  if (opcode <= 0xff) return {0, 0, byte};
  const unsigned escape = opcode >> 8 & 0xff;
  if (escape == 0x0f) return {opcode >> 16, 1, byte};
  return {opcode >> 24, escape == 0x38 ? 2U : 3U, byte};
}

// REX.R, REX.X and REX.B.
unsigned extension_bits(unsigned reg, const Place& place) {
  return (reg >> 3) << 2 | (place.index >> 3) << 1 | place.base >> 3;
}

// Without a REX prefix, byte registers 4 to 7 are AH to BH.
bool is_new_byte_register(const Place& place) { return place.kind == Place::Kind::Register && place.base >= 4; }

}  // namespace

void Instructions::instruction(unsigned size, uint32_t opcode, unsigned reg, const Place& place, unsigned trailing) {
  legacy(size, opcode, reg, place, size == 8 && (reg >= 4 || is_new_byte_register(place)), trailing);
}

void Instructions::extended(unsigned size, uint32_t opcode, unsigned digit, const Place& place, unsigned trailing) {
  legacy(size, opcode, digit, place, size == 8 && is_new_byte_register(place), trailing);
}

void Instructions::with_immediate(unsigned size, uint32_t opcode, unsigned digit, const Place& place,
                                  int64_t immediate) {
  const unsigned bytes = std::min(size / 8, 4U);
  extended(size, size == 8 ? opcode - 1 : opcode, digit, place, bytes);
  put(bytes, immediate);
}

void Instructions::arithmetic(unsigned size, unsigned digit, const Place& place, int64_t immediate) {
  if (size == 8 || !fits_signed(immediate, 8)) return with_immediate(size, 0x81, digit, place, immediate);
  extended(size, 0x83, digit, place, 1);
  put8(immediate);
}

void Instructions::legacy(unsigned size, uint32_t opcode, unsigned reg, const Place& place, bool needs_rex,
                          unsigned trailing) {
  const Opcode parts = split(opcode);
  if (size == 16) put8(0x66);
  if (parts.prefix != 0) put8(parts.prefix);
  const unsigned rex = (size == 64 ? 8 : 0) | extension_bits(reg, place);
  if (rex != 0 || needs_rex) put8(0x40 | rex);
  if (parts.map != 0) put8(0x0f);
  if (parts.map > 1) put8(parts.map == 2 ? 0x38 : 0x3a);
  put8(parts.byte);
  mod_rm(reg, place, trailing);
}

void Instructions::vex(unsigned size, uint32_t opcode, unsigned reg, unsigned second, const Place& place) {
  const Opcode parts = split(opcode);
  const unsigned prefix = parts.prefix == 0x66 ? 1 : parts.prefix == 0xf3 ? 2 : parts.prefix == 0xf2 ? 3 : 0;
  const unsigned inverted = ~extension_bits(reg, place) & 7;
  const unsigned last = (~second & 15) << 3 | prefix;
  if (size != 64 && parts.map == 1 && (inverted & 3) == 3) {
    put8(0xc5);
    put8((inverted >> 2) << 7 | last);
  } else {
    put8(0xc4);
    put8(inverted << 5 | parts.map);
    put8((size == 64 ? 0x80 : 0) | last);
  }
  put8(parts.byte);
  mod_rm(reg, place, 0);
}

void Instructions::short_form(unsigned size, uint32_t opcode, unsigned reg) {
  if (size == 64 || reg >= 8) put8(0x40 | (size == 64 ? 8 : 0) | reg >> 3);
  if (opcode > 0xff) put8(opcode >> 8);
  put8(opcode | (reg & 7));
}

void Instructions::mod_rm(unsigned reg, const Place& place, unsigned trailing) {
  const unsigned field = (reg & 7) << 3;
  const unsigned base = place.base & 7;
  if (place.kind == Place::Kind::Register) return put8(0xc0 | field | base);
  if (place.kind != Place::Kind::Memory) {
    put8(field | 5);
    const int64_t addend = place.offset - 4 - trailing;  // RIP is the end of the instruction.
    if (place.kind == Place::Kind::Global) {
      relocate_next(R_X86_64_PC32, place.global, addend);
    } else {
      refer_relative(R_X86_64_PC32, place.label, addend);
    }
    return put32(0);
  }
  if (!fits_signed(place.offset, 32)) throw CompilerFault("a displacement does not fit 32 bits");
  // A base of BP or R13 always has a displacement, and one of SP or R12 a SIB byte.
  const unsigned mod = place.offset == 0 && base != 5 ? 0 : fits_signed(place.offset, 8) ? 0x40 : 0x80;
  if (place.scale != 0) {
    put8(mod | field | 4);
    put8(std::countr_zero(place.scale) << 6 | (place.index & 7) << 3 | base);
  } else {
    put8(mod | field | base);
    if (base == 4) put8(0x24);
  }
  if (mod != 0) put(mod == 0x40 ? 1 : 4, place.offset);
}

unsigned Instructions::branch_size(uint64_t condition, int64_t distance) const {
  return fits_signed(distance - 2, 8) ? 2 : condition == always ? 5 : 6;
}

void Instructions::write_branch(uint64_t condition, unsigned size, int64_t distance) {
  if (size == 6) put8(0x0f);
  if (condition == always) {
    put8(size == 2 ? 0xeb : 0xe9);
  } else {
    put8((size == 2 ? 0x70 : 0x80) | condition);
  }
  put(size == 2 ? 1 : 4, distance - size);
}

// R_X86_64_PC32 and R_X86_64_PLT32 are the only types in use, and are alike once the symbol has an address.
void relocate(uint32_t /*elf_type*/, uint8_t* field, uint64_t place, uint64_t value) {
  const auto distance = static_cast<int64_t>(value - place);
  if (!fits_signed(distance, 32)) throw CompilerFault("a symbol is more than 2 GB from the code that uses it");
  write_integer(field, 4, false, distance);
}

}  // namespace assay::amd64
