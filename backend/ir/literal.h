// Go literals: the initial values of globals, and the arguments and expected results of `run` lines.
#pragma once

#include <string>
#include <vector>

#include "backend/ir/type.h"

namespace assay {

struct Symbol;

// A literal is read against a type that its holder knows, and means the same on every target.
struct Literal {
  enum class Kind : uint8_t {
    Zero,       // The type's zero value: 0, "", nil, T{}.
    Scalar,     // `bits`: a bool, a float's bit pattern, or an integer, which is cut to the type's width.
    Composite,  // `items`: a complex, struct or array (missing items are zero), or a slice of fresh memory.
                // An interface has two: a uintptr for its table word, and a *uint8.
    String,     // `text`.
    New,        // A pointer to fresh memory that holds items[0]: &T{...} or new(5).
    Address,    // A pointer to `global`, or to a part of it: each of `items` is a field number or an index.
    Alias,      // The same value as the earlier argument number `bits`, written as that parameter's name.
  };

  Kind kind = Kind::Zero;
  uint64_t bits = 0;
  const Symbol* global = nullptr;
  std::string text;
  std::vector<Literal> items;

  static Literal scalar(uint64_t bits) { return {.kind = Kind::Scalar, .bits = bits}; }
};

}  // namespace assay
