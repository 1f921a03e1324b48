// Finds where a .ssa file's declarations are, without reading them, so that they can come in any order.
#pragma once

#include <exception>

#include "backend/source/scanner.h"

namespace assay {

struct Outline {
  enum class Keyword : uint8_t { Func, Var, Const, Run, Type, Target, Shuffle };

  struct Item {
    Keyword keyword;
    uint32_t line, column;
    uint32_t offset;        // Of what follows the keyword, as are the line and the column.
    uint32_t body_end = 0;  // Of a function that has a body.
  };

  // Each is in the order of the text.
  std::vector<Item> symbols, runs, directives;
  std::exception_ptr error;  // If set, the outline ends there.
};

// `in` is at the start of the file. The outline does not depend on `jobs`.
Outline find_outline(const Scanner& in, unsigned jobs);

}  // namespace assay
