// Each product becomes a new input, or an earlier one's if the operands are equal.
#include "oracle/smt/opaque_products.h"

#include <ranges>

namespace assay {

std::vector<Term> with_opaque_products(Logic& logic, std::span<const Term> conjuncts) {
  using enum TermKind;
  struct Product {
    TermKind kind;
    Term x, y, value;
  };
  std::vector<Product> products;
  const auto hide = [&](Term, const TermNode& node, std::span<const Term> operands) {
    if (node.kind < Multiply || node.kind > RemainderSigned || node.width < 16) return Term::None;
    const Term x = operands[0], y = operands[1];
    Term value = logic.input(node.width, logic.size());
    for (const Product& earlier : products | std::views::reverse) {
      if (earlier.kind != node.kind || logic.width(earlier.value) != node.width) continue;
      Term same = logic.both(logic.equal(x, earlier.x), logic.equal(y, earlier.y));
      if (node.kind <= MultiplyHighSigned) {
        same = logic.either(same, logic.both(logic.equal(x, earlier.y), logic.equal(y, earlier.x)));
      }
      value = logic.select(same, earlier.value, value);
    }
    return products.emplace_back(node.kind, x, y, value).value;
  };
  const std::vector<Term> hidden = logic.rebuild(logic, conjuncts, hide);
  return products.empty() ? std::vector<Term>() : hidden;
}

}  // namespace assay
