// The statements of a Go function, before its variables are declared.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "fuzz/go/expression.h"

namespace assay {

struct GoStatement;
using GoStatements = std::vector<GoStatement>;

struct GoStatement {
  enum class Kind : uint8_t {
    Assign,  // targets = values
    Effect,  // A call.
    Check,   // _ = text, which may panic.
    Leave,   // return, panic, break or continue, whole in `text`.
    Goto,    // To the label in `text`.
    Label,
    If,      // `text` is the condition, and `otherwise` the else branch.
    For,     // `text` is the condition, if any.
    Switch,  // On `text`. The body holds only cases.
    Case,    // `text` is what comes before the colon.
  };

  Kind kind = Kind::Assign;
  std::string text;
  std::vector<std::string> targets;
  std::vector<GoExpression> values;
  GoStatements body, otherwise;
  bool declares = false;

  static GoStatement assign(std::string target, GoExpression value) {
    return {.targets = {std::move(target)}, .values = {std::move(value)}};
  }
};

bool falls_through(const GoStatements& statements);

struct GoVariable {
  std::string type;
  bool lives_throughout = false;  // Its address is taken, so it may not be declared again on each trip of a loop.
};

// The lines of a function's body. Each of `variables` is declared as late as Go's rules for scopes and gotos allow.
std::string print_body(GoStatements body, const absl::flat_hash_map<std::string, GoVariable>& variables);

}  // namespace assay
