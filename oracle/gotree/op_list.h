// The ops and block kinds that one of Go's *Ops.go files lists, and how they compare with Assay's meanings.
#pragma once

#include "backend/ops/op_table.h"

namespace assay {

struct ListedOp {
  std::string name;
  bool is_block = false;
  int argument_count = 0;  // Or a block's controls; -1 for any number.
  bool commutative = false;
  std::string aux;           // Go's name for the kind, such as SymOff.
  std::string default_type;  // As a Go expression; empty if there is none.

  // The type that Go's helpers give the aux int, if it is not a plain number.
  std::string_view aux_int_type() const;
  // How the signature differs from that of `op`; empty if the meaning of `op` applies.
  std::string difference_from(const OpInfo& op) const;
};

// Reads the file as text, without running it. Raises InputError if it is not Go.
std::vector<ListedOp> read_op_list(const SourceFile& file);

}  // namespace assay
