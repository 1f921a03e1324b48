// The instruction formats of s390x, and the sequences that make constants and reach addresses.
//
// An opcode is written as the Principles of Operation give it, in two, three or four digits, even where the format
// splits it round the operands.
#pragma once

#include "backend/object/emitter.h"

namespace assay::s390x {

constexpr unsigned r0 = 0, r1 = 1, r14 = 14, sp = 15;
constexpr unsigned no_index = 0;  // R0 in an address stands for no register.

constexpr uint32_t lgr = 0xb904, lghi = 0xa79, larl = 0xc00;

// An instruction's opcodes for a signed displacement of 20 bits and an unsigned one of 12. Either may be 0.
struct MemoryOpcodes {
  uint32_t long_form;
  uint32_t short_form = 0;
};

class Instructions : public Emitter {
 protected:
  using Emitter::Emitter;

  // RR, RRE and RRF. The third field is a register or a mask.
  void registers(uint32_t op, unsigned first, unsigned second, unsigned third = 0);
  // RI and RIL: the opcode says whether the immediate has 16 bits or 32.
  void with_immediate(uint32_t op, unsigned r, int64_t c);
  // RXY, RSY and RIE, in which 24 bits of operands follow two fields of four.
  void six_bytes(uint32_t op, unsigned first, unsigned second, uint32_t operands);
  // RX, RXY and RSY, for a displacement that fits. The second field is an index, or a third register.
  void with_displacement(uint32_t op, unsigned first, unsigned second, unsigned base, int64_t displacement);
  // A RIL instruction whose operand is a symbol, at an even offset.
  void to_symbol(uint32_t op, unsigned r, const Symbol* symbol, int64_t offset);

  // None of the rest changes the condition code.
  void copy(unsigned to, unsigned from);
  void load_constant(unsigned r, int64_t c);
  void load_address(unsigned r, Address address);
  // Leaves a base and a displacement that fits. What is taken out, which is often nothing, goes into R1.
  Address within_reach(Address address, bool has_long_form);
  void access(MemoryOpcodes opcodes, unsigned r, Address address, unsigned index = no_index);
};

}  // namespace assay::s390x
