// Makes one small change in the text of a rule.
#pragma once

#include "backend/lang/rule.h"
#include "fuzz/gen/random.h"

namespace assay {

enum class Mutation : uint8_t {
  Op,         // Another op of the same shape, in the match or the result.
  Constant,   // A number is one more, one less or doubled, or a bool is negated.
  Operand,    // Two operands or successors of the result change places, or a name becomes another.
  Condition,  // A part of the condition, or a constant that the match asks for, is dropped.
  Operator,   // `<` becomes `<=`, `+` becomes `-`, and so on.
  Width,      // A helper or a conversion is of another width or sign.
  Omission,   // An op of the result gives way to its operand.
};
inline constexpr std::string_view mutation_names[] = {"op",       "constant", "operand", "condition",
                                                      "operator", "width",    "omission"};

struct MutatedText {
  Mutation mutation;
  std::string text;  // It need not be a well-formed rule.
};

// Each kind of mutation that the rule has a place for is as likely as another. Nothing if it has none.
std::optional<MutatedText> mutate(const Rule& rule, const OpTable& ops, Random& random);

}  // namespace assay
