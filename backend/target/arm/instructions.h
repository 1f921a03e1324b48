// Writes the arm instructions whose form depends on the size of a constant or an offset.
#pragma once

#include "backend/object/emitter.h"

namespace assay::arm {

constexpr unsigned scratch = 12, sp = 13, lr = 14, pc = 15, float_scratch = 31;

// Instructions that always run, with their operand fields zero.
constexpr uint32_t and_ = 0xe0000000, sub = 0xe0400000, add = 0xe0800000, cmp = 0xe1500000, cmn = 0xe1700000;
constexpr uint32_t mov = 0xe1a00000, bic = 0xe1c00000, mvn = 0xe1e00000, with_immediate = 1 << 25;
constexpr uint32_t vmov_to_low_half = 0xee000b10, vmov_from_low_half = 0xee100b10, double_size = 1 << 8;

constexpr uint32_t only_if(uint32_t condition, uint32_t instruction) { return condition << 28 | instruction << 4 >> 4; }

// A register in the field that starts at bit 0, 12 or 16. A D register's fifth bit lies elsewhere. The single that is
// the low half of one of the first sixteen has the same encoding.
constexpr uint32_t field(unsigned r, unsigned at) {
  return (r & 15) << at | r >> 4 << (at == 0 ? 5 : at == 12 ? 22 : 7);
}

class InstructionWriter : public Emitter {
 public:
  using Emitter::Emitter;

 protected:
  void put_fields(uint32_t instruction, unsigned rd, unsigned rn, unsigned rm) {
    put32(instruction | field(rd, 12) | field(rn, 16) | field(rm, 0));
  }

  // These keep the flags unless `instruction` sets them, and may use `scratch`. An instruction is given in its form
  // with two registers, or with an offset to subtract.
  void load_constant(unsigned rd, uint32_t c);
  void load_float_constant(unsigned rd, unsigned width, uint64_t bits);
  void combine_with_constant(uint32_t instruction, unsigned rd, unsigned rn, uint32_t c);
  void add_constant(unsigned rd, unsigned rn, uint32_t c);
  void load_address(unsigned rd, const Address& address);
  void access(uint32_t instruction, unsigned rt, Address address);
  void access_indexed(uint32_t instruction, unsigned rt, unsigned base, unsigned index, unsigned shift);

  // A branch's kind is its condition. Every branch reaches 32 MB.
  unsigned branch_size(uint64_t /*kind*/, int64_t /*distance*/) const override { return 4; }
  void write_branch(uint64_t kind, unsigned size, int64_t distance) override;
};

}  // namespace assay::arm
