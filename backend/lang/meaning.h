// Op meanings, lowered from the op table's text to terms.
#pragma once

#include "backend/lang/term.h"
#include "backend/ops/machine.h"
#include "backend/ops/op_table.h"

namespace assay {

struct Meaning {
  // Input numbers. Argument i is input first_argument + i, operand_bits wide.
  static constexpr unsigned aux_int_input = 0;  // As wide as its operand.
  static constexpr unsigned aux_input = 1;      // A type's handle, or the uword that a symbol stands for.
  static constexpr unsigned type_input = 2;     // v.Type.
  static constexpr unsigned first_argument = 3;

  TermGraph graph;
  // One for each result of the op, operand_bits wide; for a block, whether it goes to its first successor. On a
  // machine op, the bits of the register above a result's width are junk.
  std::vector<Term> results;
  Term precondition = Term::None;  // Never None: true if the op has none.
  Term specified = Term::None;     // Likewise.
  bool makes_nan = false;          // The op does float arithmetic: if its result is a NaN, the bits are unspecified.
};

// Lowers each meaning on first use. Safe to share between threads.
class Meanings {
 public:
  Meanings(const OpTable& ops, const Machine& machine);
  ~Meanings();

  // Of an op whose structure is None. Raises InputError if its text is wrong.
  const Meaning& of(Op op) const;

 private:
  struct Cache;
  std::unique_ptr<Cache> cache_;
};

}  // namespace assay
