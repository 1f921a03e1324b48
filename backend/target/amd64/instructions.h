// The layout of x86-64 instructions: prefixes, ModRM, SIB and displacements, and branches.
#pragma once

#include "backend/object/emitter.h"

namespace assay::amd64 {

constexpr unsigned ax = 0, dx = 2, sp = 4, scratch = 11, x15 = 15;

// The register or memory that ModRM's r/m field names.
struct Place {
  enum class Kind : uint8_t { Register, Memory, Global, Pool };

  Kind kind = Kind::Register;
  unsigned base = 0;
  unsigned index = 0;
  unsigned scale = 0;  // 0 if there is no index.
  int64_t offset = 0;
  const Symbol* global = nullptr;
  Label label{};

  static Place reg(unsigned r) { return {.base = r}; }
  static Place at(unsigned base, int64_t offset = 0, unsigned index = 0, unsigned scale = 0) {
    return {.kind = Kind::Memory, .base = base, .index = index, .scale = scale, .offset = offset};
  }
  static Place pool(Label label) { return {.kind = Kind::Pool, .label = label}; }
};

// An opcode is written with its mandatory prefix and escape bytes: 0xf30fb8. A size is in bits.
class Instructions : public Emitter {
 public:
  using Emitter::Emitter;

 protected:
  static constexpr unsigned always = 16;  // A condition, beside the hardware's 16.

  // `trailing` bytes of immediate are to follow.
  void instruction(unsigned size, uint32_t opcode, unsigned reg, const Place& place, unsigned trailing = 0);
  // An instruction whose ModRM register field is a part of its opcode.
  void extended(unsigned size, uint32_t opcode, unsigned digit, const Place& place, unsigned trailing = 0);
  void with_immediate(unsigned size, uint32_t opcode, unsigned digit, const Place& place, int64_t immediate);
  // ADD, OR, ..., CMP by their digit, with the shortest immediate.
  void arithmetic(unsigned size, unsigned digit, const Place& place, int64_t immediate);
  void vex(unsigned size, uint32_t opcode, unsigned reg, unsigned second, const Place& place);
  // An instruction with a register in its last opcode byte.
  void short_form(unsigned size, uint32_t opcode, unsigned reg);

  unsigned branch_size(uint64_t condition, int64_t distance) const override;
  void write_branch(uint64_t condition, unsigned size, int64_t distance) override;

 private:
  void legacy(unsigned size, uint32_t opcode, unsigned reg, const Place& place, bool needs_rex, unsigned trailing);
  void mod_rm(unsigned reg, const Place& place, unsigned trailing);
};

void relocate(uint32_t elf_type, uint8_t* field, uint64_t place, uint64_t value);

}  // namespace assay::amd64
