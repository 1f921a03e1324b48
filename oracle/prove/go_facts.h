// Facts from outside a rule that Go's front end and passes keep true, and that some of Go's rules lean on.
#pragma once

#include "oracle/prove/encoder.h"

namespace assay::proving {

struct GoFact {
  std::string_view statement;
  bool (*concerns)(const Rule& rule);
  void (*assume)(Encoder& encoder);  // After Encoder::assume_match.
};

std::span<const GoFact> go_facts();

// Go lets a struct or array that is one pointer stand for the pointer, and the reverse. Types here are stricter, so for
// such a rule it means nothing that they do not agree.
bool may_pun_pointer(const Rule& rule, const OpTable& ops);

// Go also lets an op read just the low bits of a wider operand, which no well-typed match does.
bool truncates_operand(const Rule& rule, const OpTable& ops);

}  // namespace assay::proving
