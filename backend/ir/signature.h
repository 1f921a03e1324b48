// How an op's operands relate to the types of values.
#pragma once

#include "backend/ir/type.h"
#include "backend/ops/op_table.h"

namespace assay {

// Whether a value of this type may be that operand. Signedness is free, and a pointer and a word may stand for each
// other. A machine op works on registers, so any integer, bool or pointer that fits one may be its integer operand.
bool accepts(Operand operand, Type type, unsigned word_size, bool machine_op);

// The type of a value that a rule makes without naming one. Null where the operand fixes none.
Type default_type(Operand operand);
Type default_type(const OpInfo& op, TypeTable& types);

}  // namespace assay
