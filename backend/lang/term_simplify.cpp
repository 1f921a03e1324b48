// The local identities that a TermGraph applies as terms are made. The prover trusts them, so each is a plain one.
#include "backend/lang/term_arithmetic.h"

namespace assay {
namespace {

using enum TermKind;

bool is_all_ones(const TermGraph& graph, Term x) {
  return graph.width(x) <= 64 && graph.is_constant(x, low_bits(graph.width(x)));
}

bool is_extension(const TermNode& node) { return node.kind == ZeroExtend || node.kind == SignExtend; }

Term simplify_select(TermGraph& graph, Term condition, Term x, Term y) {
  if (graph.is_constant(condition)) return graph.is_constant(condition, 1) ? x : y;
  if (x == y) return x;
  if (graph[condition].kind == Not) return graph.select(graph[condition].operands()[0], y, x);
  if (graph.width(x) != 1) return Term::None;
  if (graph.is_constant(y, 0)) return graph.binary(And, condition, x);
  if (graph.is_constant(x, 1)) return graph.binary(Or, condition, y);
  if (graph.is_constant(y, 1)) return graph.binary(Or, graph.unary(Not, condition), x);
  if (graph.is_constant(x, 0)) return graph.binary(And, graph.unary(Not, condition), y);
  return Term::None;
}

Term simplify_extract(TermGraph& graph, Term x, unsigned width, unsigned from) {
  const TermNode whole = graph[x];
  if (width == whole.width) return x;
  const Term first = whole.operand_storage[0], second = whole.operand_storage[1];
  if (whole.kind == Extract) return graph.make(Extract, width, {first}, from + whole.immediate);
  if (is_extension(whole)) {
    if (from + width <= graph.width(first)) return graph.make(Extract, width, {first}, from);
    if (from == 0) return graph.make(whole.kind, width, {first});
    if (from >= graph.width(first) && whole.kind == ZeroExtend) return graph.constant(width, 0);
  }
  if (whole.kind == Concat) {
    if (from + width <= graph.width(second)) return graph.make(Extract, width, {second}, from);
    if (from >= graph.width(second)) return graph.make(Extract, width, {first}, from - graph.width(second));
  }
  return Term::None;
}

Term simplify_equal(TermGraph& graph, Term x, Term y) {
  if (x == y) return graph.boolean(true);
  if (graph.width(x) == 1 && graph.is_constant(y)) return graph.is_constant(y, 1) ? x : graph.unary(Not, x);
  return Term::None;
}

}  // namespace

Term TermGraph::simplify(const TermNode& node) {
  const Term x = node.operand_storage[0], y = node.operand_storage[1];
  const TermNode inner = (*this)[x];
  const auto are_complements = [&] {
    return (inner.kind == Not && inner.operands()[0] == y) || ((*this)[y].kind == Not && (*this)[y].operands()[0] == x);
  };
  switch (node.kind) {
    case Not:
    case Negate:
    case ReverseBits:
    case ReverseBytes: return inner.kind == node.kind ? inner.operands()[0] : Term::None;
    case And:
      if (x == y || is_all_ones(*this, y)) return x;
      return is_constant(y, 0) || are_complements() ? constant(node.width, 0) : Term::None;
    case Or:
      if (x == y || is_constant(y, 0)) return x;
      return is_all_ones(*this, y) || are_complements() ? unary(Not, constant(node.width, 0)) : Term::None;
    case Xor:
      if (is_all_ones(*this, y)) return unary(Not, x);
      [[fallthrough]];
    case Subtract:
      if (x == y) return constant(node.width, 0);
      [[fallthrough]];
    case Add:
    case ShiftLeft:
    case ShiftRightUnsigned:
    case ShiftRightSigned:
    case RotateLeft: return is_constant(y, 0) ? x : Term::None;
    case Multiply:
      if (is_constant(y, 0)) return y;
      [[fallthrough]];
    case DivideUnsigned: return is_constant(y, 1) ? x : Term::None;
    case Equal: return simplify_equal(*this, x, y);
    case LessUnsigned: return x == y || is_constant(y, 0) ? boolean(false) : Term::None;
    case LessSigned: return x == y ? boolean(false) : Term::None;
    case Select: return simplify_select(*this, x, y, node.operand_storage[2]);
    case ZeroExtend:
    case SignExtend:
      if (node.width == inner.width) return x;
      // A zero extension always adds a bit, so its sign is clear.
      if (inner.kind == node.kind || inner.kind == ZeroExtend) return make(inner.kind, node.width, inner.operands());
      return Term::None;
    case Extract: return simplify_extract(*this, x, node.width, node.immediate);
    case Concat: return is_constant(x, 0) ? make(ZeroExtend, node.width, {y}) : Term::None;
    default: return Term::None;
  }
}

}  // namespace assay
