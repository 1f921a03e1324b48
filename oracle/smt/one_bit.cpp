// Follows one bit back through a term.
#include "oracle/smt/one_bit.h"

#include <map>

#include "backend/lang/term_arithmetic.h"
#include "oracle/smt/linear.h"

namespace assay {
namespace {

using enum TermKind;

// Holds any index and any count that is in range, and their sum.
constexpr unsigned index_width = 10;

class BitTracer {
 public:
  explicit BitTracer(Logic& logic) : logic_(logic) {}

  // Meaningful where the index is below the term's width.
  Term bit(Term term, Term index) {
    const auto [entry, is_new] = bits_.try_emplace({term, index});
    if (is_new) entry->second = trace(term, index);
    return entry->second;
  }

  unsigned unknown_shifts = 0;

 private:
  Term number(uint64_t value) { return logic_.constant(index_width, value); }
  Term offset(Term index, Term by, bool subtract) {
    return LinearSum(logic_, index_width).add(index).add(by, subtract ? ~uint64_t{0} : 1).to_term();
  }

  // The n of 1<<n - 1, or None.
  Term ones_in_mask(const TermNode& sum) const {
    const TermNode& power = logic_[sum.operands()[0]];
    const bool is_mask = sum.width <= 64 && power.kind == ShiftLeft && logic_.is_constant(power.operands()[0], 1) &&
                         logic_.is_constant(sum.operands()[1], sum.kind == Add ? low_bits(sum.width) : 1);
    return is_mask ? power.operands()[1] : Term::None;
  }

  Term trace_shift(const TermNode& node, Term index) {
    const Term x = node.operands()[0], count = node.operands()[1];
    unknown_shifts += !logic_.is_constant(count);
    const Term source = offset(index, logic_.fit(count, std::max<unsigned>(node.width, index_width)),
                               node.kind == ShiftLeft || node.kind == RotateLeft);
    if (node.kind == RotateLeft) return bit(x, logic_.both(source, number(node.width - 1)));
    const Term inside = logic_.both(logic_.below(count, node.width), logic_.below(source, node.width));
    const Term outside = node.kind == ShiftRightSigned ? bit(x, number(node.width - 1)) : logic_.boolean(false);
    return logic_.select(inside, bit(x, source), outside);
  }

  Term trace(Term term, Term index) {
    constexpr size_t most_bits = 2000;
    const TermNode node = logic_[term];
    const auto [x, y, z, unused] = node.operand_storage;
    if (node.kind == Constant && node.width <= 64 && (node.immediate & (node.immediate + 1)) == 0) {
      return logic_.below(index, std::popcount(node.immediate));
    }
    if (bits_.size() > most_bits || node.width < 8) return pick(term, index);
    switch (node.kind) {
      case Not: return logic_.negation(bit(x, index));
      case And:
      case Or:
      case Xor: {
        const Term first = bit(x, index);
        return logic_.binary(node.kind, first, bit(y, index));
      }
      case Select: {
        const Term first = bit(y, index);
        return logic_.select(x, first, bit(z, index));
      }
      case Extract: return bit(x, offset(index, number(node.immediate), false));
      case ZeroExtend:
      case SignExtend: {
        const Term above = node.kind == SignExtend ? bit(x, number(logic_.width(x) - 1)) : logic_.boolean(false);
        const Term inside = logic_.below(index, logic_.width(x));
        return logic_.select(inside, bit(x, index), above);
      }
      case Concat: {
        const Term high = bit(x, offset(index, number(logic_.width(y)), true));
        const Term inside = logic_.below(index, logic_.width(y));
        return logic_.select(inside, bit(y, index), high);
      }
      case Add:
      case Subtract:
        if (const Term count = ones_in_mask(node); count != Term::None) {
          ++unknown_shifts;
          return logic_.either(logic_.negation(logic_.below(count, node.width)),
                               logic_.below(index, logic_.fit(count, index_width)));
        }
        break;
      case RotateLeft:
        if (!std::has_single_bit(node.width)) break;
        [[fallthrough]];
      case ShiftLeft:
      case ShiftRightUnsigned:
      case ShiftRightSigned: return trace_shift(node, index);
      default: break;
    }
    return pick(term, index);
  }

  // It is the same as an earlier pick at an equal index. That is implied, but saves the solver finding it.
  Term pick(Term term, Term index) {
    const unsigned width = logic_.width(term), used = std::bit_width(width - 1);
    if (width == 1) return term;
    const Term low = logic_.fit(index, used);
    Term result = logic_.fit(logic_.binary(ShiftRightUnsigned, term, logic_.fit(low, width)), 1);
    for (const auto& [earlier_index, earlier] : picks_[term])
      result = logic_.select(logic_.equal(low, earlier_index), earlier, result);
    picks_[term].emplace_back(low, result);
    return result;
  }

  Logic& logic_;
  std::map<std::pair<Term, Term>, Term> bits_;
  std::map<Term, std::vector<std::pair<Term, Term>>> picks_;
};

}  // namespace

std::vector<Term> compare_at_one_bit(Logic& logic, std::span<const Term> conjuncts) {
  for (size_t i = conjuncts.size(); i-- > 0;) {
    if (logic[conjuncts[i]].kind != Not) continue;
    const TermNode equal = logic[logic[conjuncts[i]].operands()[0]];
    if (equal.kind != Equal) continue;
    BitTracer tracer(logic);
    const Term index = logic.input(index_width, logic.size());
    const Term first = tracer.bit(equal.operands()[0], index), second = tracer.bit(equal.operands()[1], index);
    if (tracer.unknown_shifts == 0) continue;
    std::vector<Term> result(conjuncts.begin(), conjuncts.end());
    result[i] = logic.below(index, logic.width(equal.operands()[0]));
    result.push_back(logic.binary(Xor, first, second));
    return result;
  }
  return {};
}

}  // namespace assay
