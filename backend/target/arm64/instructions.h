// Writes the arm64 instructions whose form depends on the size of a constant, an offset or a distance.
#pragma once

#include "backend/object/emitter.h"

namespace assay::arm64 {

// Register 31 is the stack pointer as a base and in an addition of an immediate, and zero elsewhere.
constexpr unsigned scratch = 16, second_scratch = 17, sp = 31, zero = 31, float_scratch = 31;

// Instructions with their operand fields zero.
constexpr uint32_t add = 0x8b000000, orr = 0xaa000000, b = 0x14000000, b_if = 0x54000000, cbnz_w = 0x35000000;

class InstructionWriter : public Emitter {
 public:
  using Emitter::Emitter;

 protected:
  void put_fields(uint32_t instruction, unsigned rd, unsigned rn, unsigned rm = 0) {
    put32(instruction | rd | rn << 5 | rm << 16);
  }

  // These keep the flags unless `instruction` sets them, and may use `scratch`. An instruction is given in its form
  // with two registers, or with an unscaled offset.
  void load_constant(unsigned rd, uint64_t c);
  void load_float_constant(unsigned rd, unsigned width, uint64_t bits);
  void add_constant(unsigned rd, unsigned rn, int64_t c);
  void compare_with_constant(uint32_t instruction, unsigned rn, int64_t c);
  void combine_with_constant(uint32_t instruction, unsigned rd, unsigned rn, uint64_t c);
  void load_address(unsigned rd, const Address& address);
  void load_address(unsigned rd, Label label);
  void access(uint32_t instruction, unsigned rt, Address address);
  void access_indexed(uint32_t instruction, unsigned rt, unsigned base, unsigned index, bool scaled);

  // A branch's kind is its instruction, with no offset.
  static uint32_t reversed(uint32_t branch) { return branch ^ ((branch & 0xff000000) == b_if ? 1 : 1 << 24); }
  unsigned branch_size(uint64_t kind, int64_t distance) const override;
  void write_branch(uint64_t kind, unsigned size, int64_t distance) override;
};

}  // namespace assay::arm64
