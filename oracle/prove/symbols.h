// Symbols in a proof: a handle is any number, 0 for nil, and what is known of one is an unknown function of it.
#pragma once

#include "oracle/prove/scene.h"

namespace assay::proving {

class Symbols {
 public:
  explicit Symbols(Scene& scene) : scene_(scene), logic_(scene.logic) {}

  // What it stands for in a meaning: a global's address, or a local's offset from SP.
  Term address(Term symbol) { return property("symbol address", scene_.word_bits, symbol); }
  Term is_on_stack(Term symbol) { return property("symbol on stack", 1, symbol); }
  Term size(Term symbol) { return logic_.fit(property("symbol size", 31, symbol), 64); }
  Term stack_pointer() { return scene_.variable(scene_.word_bits, "stack pointer"); }

  Term alignment(Term symbol) {
    const Term bytes = logic_.small_power(property("symbol alignment", 2, symbol));
    scene_.assume(logic_.is_aligned(address(symbol), bytes));
    return logic_.select(logic_.equal(symbol, 0), scene_.number(8), bytes);
  }

  // 0 for nil. A choice of symbols is settled first, so that sums of addresses stay sums.
  Term property(std::string_view name, unsigned width, Term symbol) {
    const TermNode node = logic_[symbol];
    if (node.kind == TermKind::Select)
      return property(name, width, node.operands()[scene_.decide(node.operands()[0]) ? 1 : 2]);
    return logic_.select(logic_.equal(symbol, 0), logic_.constant(width, 0), logic_.query(name, width, {&symbol, 1}));
  }

  // Whether a query of a formula is one of the above, and so may really have any answer.
  static bool is_property(std::string_view query) { return query.starts_with("symbol "); }

 private:
  Scene& scene_;
  Logic& logic_;
};

}  // namespace assay::proving
