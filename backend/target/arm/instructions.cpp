// Immediates, addresses, branches and relocations.
#include "backend/target/arm/instructions.h"

#include <elf.h>

#include "backend/target/arm/encoder.h"
#include "backend/target/arm_family.h"

namespace assay::arm {
namespace {

constexpr uint32_t movw = 0xe3000000, movt = 0xe3400000, b = 0xea000000, adds_offset = 1 << 23;
constexpr uint32_t vld1_low_half = 0xf4a0080f, vst1_low_half = 0xf480080f, loads = 1 << 20;
constexpr uint32_t vmov_immediate = 0xeeb00a00, vmov_zero = 0xf2800010, vmov_to_high_half = 0xee200b10;

// The fields that give `c` as eight bits rotated by an even number.
std::optional<uint32_t> rotated_byte(uint32_t c) {
  for (int half = 0; half < 16; ++half) {
    if (const uint32_t byte = std::rotl(c, 2 * half); byte < 256) return with_immediate | half << 8 | byte;
  }
  return std::nullopt;
}

uint32_t halfword_fields(uint32_t c) { return (c & 0xf000) << 4 | (c & 0xfff); }

// The three kinds of load and store differ in their offsets.
bool is_word_or_byte(uint32_t access) { return (access >> 26 & 3) == 1; }
bool is_float_access(uint32_t access) { return (access >> 26 & 3) == 3; }

}  // namespace

void InstructionWriter::load_constant(unsigned rd, uint32_t c) {
  if (const auto fields = rotated_byte(c)) return put32(mov | rd << 12 | *fields);
  if (const auto fields = rotated_byte(~c)) return put32(mvn | rd << 12 | *fields);
  put32(movw | rd << 12 | halfword_fields(c));
  if (c >> 16 != 0) put32(movt | rd << 12 | halfword_fields(c >> 16));
}

void InstructionWriter::load_float_constant(unsigned rd, unsigned width, uint64_t bits) {
  if (bits == 0) return put32(vmov_zero | field(rd, 12));
  if (const auto small = arm_float_immediate(width, bits); small && (width == 64 || rd < 16)) {
    return put_fields(vmov_immediate | (width == 64 ? double_size : 0), rd, *small >> 4, *small & 15);
  }
  load_constant(scratch, bits);
  put_fields(vmov_to_low_half, scratch, rd, 0);
  if (width == 32) return;
  load_constant(scratch, bits >> 32);
  put_fields(vmov_to_high_half, scratch, rd, 0);
}

void InstructionWriter::combine_with_constant(uint32_t instruction, unsigned rd, unsigned rn, uint32_t c) {
  const auto attempt = [&](uint32_t opcode, uint32_t immediate) {
    const auto fields = rotated_byte(immediate);
    if (fields) put_fields(opcode | *fields, rd, rn, 0);
    return fields.has_value();
  };
  if (attempt(instruction, c) || (instruction == add && attempt(sub, -c)) || (instruction == cmp && attempt(cmn, -c)) ||
      (instruction == and_ && attempt(bic, ~c))) {
    return;
  }
  load_constant(scratch, c);
  put_fields(instruction, rd, rn, scratch);
}

// A constant of two bytes' worth of bits is added in two steps, both in its direction.
void InstructionWriter::add_constant(unsigned rd, unsigned rn, uint32_t c) {
  const bool negative = static_cast<int32_t>(c) < 0;
  const uint32_t size = negative ? -c : c;
  const uint32_t low = size == 0 ? 0 : size & 0xffU << (std::countr_zero(size) & ~1);
  if (low == size || !rotated_byte(size - low)) return combine_with_constant(add, rd, rn, c);
  combine_with_constant(negative ? sub : add, rd, rn, size - low);
  combine_with_constant(negative ? sub : add, rd, rd, low);
}

void InstructionWriter::load_address(unsigned rd, const Address& address) {
  if (address.global == nullptr) return add_constant(rd, address.base, address.offset);
  relocate_next(R_ARM_MOVW_ABS_NC, address.global, address.offset);
  put32(movw | rd << 12);
  relocate_next(R_ARM_MOVT_ABS, address.global, address.offset);
  put32(movt | rd << 12);
}

void InstructionWriter::access(uint32_t instruction, unsigned rt, Address address) {
  // Above D15, only the vector unit reaches a float32, and it takes no offset.
  if (rt >= 16 && (instruction & double_size) == 0) {
    load_address(scratch, address);
    before_access();
    return put_fields((instruction & loads) != 0 ? vld1_low_half : vst1_low_half, rt, scratch, 0);
  }
  const uint32_t reach = is_word_or_byte(instruction) ? 0xfff : is_float_access(instruction) ? 0x3fc : 0xff;
  const bool subtracts = address.offset < 0;
  const uint32_t size = address.global != nullptr ? 0 : std::abs(address.offset) & reach;
  address.offset += subtracts ? int64_t{size} : -int64_t{size};
  if (address.global != nullptr || address.offset != 0) {
    load_address(scratch, address);
    address.base = scratch;
  }
  const uint32_t offset = is_word_or_byte(instruction)   ? size
                          : is_float_access(instruction) ? size / 4
                                                         : size >> 4 << 8 | (size & 15);
  before_access();
  put_fields(instruction | (subtracts ? 0 : adds_offset) | offset, rt, address.base, 0);
}

void InstructionWriter::access_indexed(uint32_t instruction, unsigned rt, unsigned base, unsigned index,
                                       unsigned shift) {
  const uint32_t by_register = is_word_or_byte(instruction) ? 1 << 25 : 1 << 22;
  put_fields((instruction ^ by_register) | adds_offset | shift << 7, rt, base, index);
}

void InstructionWriter::write_branch(uint64_t kind, unsigned /*size*/, int64_t distance) {
  if (!fits_signed(distance - 8, 26)) throw InputError("a function has more than 32 MB of code");
  put32(only_if(kind, b) | ((distance - 8) >> 2 & 0xffffff));
}

void relocate(uint32_t elf_type, uint8_t* field, uint64_t place, uint64_t value) {
  if (elf_type != R_ARM_CALL) {
    return patch_integer(field, 4, false, 0xf0fff, halfword_fields(elf_type == R_ARM_MOVT_ABS ? value >> 16 : value));
  }
  if (!fits_signed(value - place, 26)) throw CompilerFault("a call goes farther than 32 MB");
  patch_integer(field, 4, false, 0xffffff, (value - place) >> 2);
}

}  // namespace assay::arm
