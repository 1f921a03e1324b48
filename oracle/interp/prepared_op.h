// An op made ready to run: the program of its meaning, and how taints pass through it, which is read off the same
// terms.
#pragma once

#include "backend/lang/meaning.h"
#include "backend/lang/program.h"
#include "oracle/interp/memory.h"

namespace assay {

constexpr unsigned max_operands = 6;
// The cells that an op's results come from: its arguments, and last what it loads.
using Sources = std::array<Cell, max_operands + 1>;

// How a term depends on the sources. Each mask has one bit for each.
struct Flow {
  enum class Comparison : uint8_t { None, Equality, Order };

  uint8_t depends = 0;
  uint8_t raw = 0;                    // Other than through float arithmetic, to which all NaNs are alike.
  uint8_t added = 0, subtracted = 0;  // Exactly once, and not used otherwise.
  bool identity = false;
  Comparison comparison = Comparison::None;  // Of sources with each other or with zero.

  // The tag of the term's value. `nan` is the taint for it if it is a float and a NaN, and otherwise None.
  Tag propagate(const Sources& sources, Taint nan, const Value* value, const Memory& memory) const;
};

struct PreparedOp {
  PreparedOp(const OpInfo& op, const Meaning& meaning, unsigned word_size);

  const OpInfo& info;
  Program program;  // Gives the results, then the precondition and `specified` if `guarded`.
  uint8_t result_count;
  bool guarded;
  bool makes_nan;
  bool touches_memory = false;
  bool is_constant = false;                   // Its one result depends on its aux alone.
  bool plain = false;                         // One result, and none of the above but `is_constant`.
  std::array<uint8_t, 2> result_bytes{8, 8};  // The register is junk above them.
  std::array<uint8_t, 2> pointers{0, 0};      // The arguments that its first and last addresses come from.
  std::array<Flow, 2> results;
  Flow precondition, stored;
};

// Prepares each op on first use.
class PreparedOps {
 public:
  PreparedOps(const OpTable& ops, const Machine& machine)
      : ops_(ops), word_size_(machine.word_size), meanings_(ops, machine), prepared_(ops.size()) {}

  const PreparedOp& operator[](Op op) {
    std::unique_ptr<PreparedOp>& prepared = prepared_[static_cast<size_t>(op)];
    if (!prepared) prepared = std::make_unique<PreparedOp>(ops_[op], meanings_.of(op), word_size_);
    return *prepared;
  }

 private:
  const OpTable& ops_;
  unsigned word_size_;
  Meanings meanings_;
  std::vector<std::unique_ptr<PreparedOp>> prepared_;
};

}  // namespace assay
