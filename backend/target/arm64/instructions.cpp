// Immediates, addresses, branches and relocations.
#include "backend/target/arm64/instructions.h"

#include <elf.h>

#include "backend/target/arm64/encoder.h"
#include "backend/target/arm_family.h"

namespace assay::arm64 {
namespace {

constexpr uint32_t wide = 1U << 31, subtracts = 1 << 30;
constexpr uint32_t movn = 0x92800000, movz = 0xd2800000, movk = 0xf2800000, adrp = 0x90000000;
constexpr uint32_t add_immediate = 0x91000000, add_extended = 0x8b206000;
constexpr uint32_t scaled_offset = 0x01000000, register_offset = 0x00206800;

// By the logarithm of the size of an access.
constexpr uint32_t low_relocations[] = {R_AARCH64_LDST8_ABS_LO12_NC, R_AARCH64_LDST16_ABS_LO12_NC,
                                        R_AARCH64_LDST32_ABS_LO12_NC, R_AARCH64_LDST64_ABS_LO12_NC};

uint64_t magnitude(int64_t c) { return c < 0 ? -static_cast<uint64_t>(c) : c; }

// The fields that make an addition of an immediate add `c`; they turn it into a subtraction if need be.
std::optional<uint32_t> add_fields(int64_t c) {
  const uint32_t direction = c < 0 ? subtracts : 0;
  const uint64_t size = magnitude(c);
  if (size < 0x1000) return direction | size << 10;
  if ((size & ~uint64_t{0xfff000}) == 0) return direction | 1 << 22 | size >> 2;
  return std::nullopt;
}

// N, immr and imms for a pattern that repeats with one run of ones in each period.
std::optional<uint32_t> logical_fields(uint64_t c) {
  const uint64_t starts = c & ~std::rotl(c, 1);
  const unsigned runs = std::popcount(starts);
  if (!std::has_single_bit(runs)) return std::nullopt;
  const unsigned period = 64 / runs;
  if (std::rotl(c, static_cast<int>(period)) != c) return std::nullopt;
  const unsigned rotation = (period - std::countr_zero(starts)) % period;
  const unsigned length = (-2 * period & 63) | (std::popcount(c) / runs - 1);
  return (period == 64 ? 1 << 22 : 0) | rotation << 16 | length << 10;
}

unsigned offset_bits(uint64_t branch) { return branch == b ? 26 : (branch & 0x7e000000) == 0x36000000 ? 14 : 19; }

}  // namespace

// Starts from all zeros or all ones, whichever leaves fewer quarters to fill in.
void InstructionWriter::load_constant(unsigned rd, uint64_t c) {
  const auto quarter = [&](unsigned i) { return static_cast<uint32_t>(c >> 16 * i & 0xffff); };
  unsigned zeros = 0, ones = 0;
  for (unsigned i = 0; i < 4; ++i) {
    zeros += quarter(i) == 0;
    ones += quarter(i) == 0xffff;
  }
  if (const auto fields = logical_fields(c); fields && std::max(zeros, ones) < 3) {
    return put_fields(0xb2000000 | *fields, rd, zero);
  }
  const uint32_t background = ones > zeros ? 0xffff : 0;
  unsigned i = 0;
  while (std::max(zeros, ones) < 4 && quarter(i) == background) ++i;
  put32((background != 0 ? movn : movz) | i << 21 | (quarter(i) ^ background) << 5 | rd);
  while (++i < 4) {
    if (quarter(i) != background) put32(movk | i << 21 | quarter(i) << 5 | rd);
  }
}

void InstructionWriter::load_float_constant(unsigned rd, unsigned width, uint64_t bits) {
  if (width == 32) bits = static_cast<uint32_t>(bits);
  if (const auto small = arm_float_immediate(width, bits)) {
    return put32((width == 64 ? 0x1e601000 : 0x1e201000) | *small << 13 | rd);
  }
  if (bits != 0) load_constant(scratch, bits);
  put_fields(width == 64 ? 0x9e670000 : 0x1e270000, rd, bits != 0 ? scratch : zero);
}

void InstructionWriter::add_constant(unsigned rd, unsigned rn, int64_t c) {
  if (const auto fields = add_fields(c)) return put_fields(add_immediate | *fields, rd, rn);
  if (magnitude(c) < 1 << 24) {
    put_fields(add_immediate | *add_fields(c - c % 0x1000), rd, rn);
    return put_fields(add_immediate | *add_fields(c % 0x1000), rd, rd);
  }
  load_constant(scratch, c);
  put_fields(add_extended, rd, rn, scratch);
}

// Adding the opposite of a negative number sets the flags as subtracting it would.
void InstructionWriter::compare_with_constant(uint32_t instruction, unsigned rn, int64_t c) {
  if (const auto fields = add_fields(c)) return put_fields(((instruction & wide) | 0x71000000) ^ *fields, zero, rn);
  load_constant(scratch, c);
  put_fields(instruction, zero, rn, scratch);
}

void InstructionWriter::combine_with_constant(uint32_t instruction, unsigned rd, unsigned rn, uint64_t c) {
  if (const auto fields = logical_fields((instruction & wide) != 0 ? c : c << 32 | static_cast<uint32_t>(c))) {
    return put_fields((instruction & 0xe0000000) | 0x12000000 | *fields, rd, rn);
  }
  load_constant(scratch, c);
  put_fields(instruction, rd, rn, scratch);
}

void InstructionWriter::load_address(unsigned rd, const Address& address) {
  if (address.global == nullptr) return add_constant(rd, address.base, address.offset);
  relocate_next(R_AARCH64_ADR_PREL_PG_HI21, address.global, address.offset);
  put32(adrp | rd);
  relocate_next(R_AARCH64_ADD_ABS_LO12_NC, address.global, address.offset);
  put_fields(add_immediate, rd, rd);
}

void InstructionWriter::load_address(unsigned rd, Label label) {
  refer_absolute(R_AARCH64_ADR_PREL_PG_HI21, label);
  put32(adrp | rd);
  refer_absolute(R_AARCH64_ADD_ABS_LO12_NC, label);
  put_fields(add_immediate, rd, rd);
}

void InstructionWriter::access(uint32_t instruction, unsigned rt, Address address) {
  const unsigned log_size = instruction >> 30;
  const bool aligned = address.offset % (1 << log_size) == 0;
  const auto fits_scaled = [&] { return aligned && fits_unsigned(address.offset >> log_size, 12); };
  if (address.global != nullptr) {
    if (aligned && address.global->type->alignment(8) >= 1 << log_size) {
      relocate_next(R_AARCH64_ADR_PREL_PG_HI21, address.global, address.offset);
      put32(adrp | scratch);
      relocate_next(low_relocations[log_size], address.global, address.offset);
    } else {
      load_address(scratch, address);
    }
    address = {nullptr, scratch, 0};
  } else if (!fits_scaled() && !fits_signed(address.offset, 9)) {
    const int64_t low = aligned ? address.offset & 0xfff : 0;
    add_constant(scratch, address.base, address.offset - low);
    address = {nullptr, scratch, low};
  }
  before_access();
  const uint32_t offset =
      fits_scaled() ? scaled_offset | address.offset >> log_size << 10 : (address.offset & 0x1ff) << 12;
  put_fields(instruction | offset, rt, address.base);
}

void InstructionWriter::access_indexed(uint32_t instruction, unsigned rt, unsigned base, unsigned index, bool scaled) {
  put_fields(instruction | register_offset | (scaled ? 1 << 12 : 0), rt, base, index);
}

// A conditional branch that does not reach skips an unconditional one.
unsigned InstructionWriter::branch_size(uint64_t kind, int64_t distance) const {
  return kind == b || fits_signed(distance / 4, offset_bits(kind)) ? 4 : 8;
}

void InstructionWriter::write_branch(uint64_t kind, unsigned size, int64_t distance) {
  if (size == 8) {
    write_branch(reversed(kind), 4, 8);
    return write_branch(b, 4, distance - 4);
  }
  const unsigned bits = offset_bits(kind);
  if (!fits_signed(distance / 4, bits)) throw InputError("a function has more than 128 MB of code");
  put32(kind | (distance / 4 & ((1 << bits) - 1)) << (kind == b ? 0 : 5));
}

void relocate(uint32_t elf_type, uint8_t* field, uint64_t place, uint64_t value) {
  if (elf_type == R_AARCH64_CALL26) {
    if (!fits_signed(value - place, 28)) throw CompilerFault("a call goes farther than 128 MB");
    return patch_integer(field, 4, false, 0x03ffffff, (value - place) >> 2);
  }
  if (elf_type == R_AARCH64_ADR_PREL_PG_HI21) {
    const int64_t pages = (static_cast<int64_t>(value) >> 12) - static_cast<int64_t>(place >> 12);
    if (!fits_signed(pages, 21)) throw CompilerFault("an address is more than 4 GB from its code");
    return patch_integer(field, 4, false, 0x60ffffe0, (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5);
  }
  const auto log_size =
      elf_type == R_AARCH64_ADD_ABS_LO12_NC ? 0 : std::ranges::find(low_relocations, elf_type) - low_relocations;
  patch_integer(field, 4, false, 0xfff << 10, (value & 0xfff) >> log_size << 10);
}

}  // namespace assay::arm64
