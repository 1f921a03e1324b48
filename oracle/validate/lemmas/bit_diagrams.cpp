// A diagram for each bit of each term. They stay small if the bits that meet in a sum or a comparison are neighbours in
// the order of variables, so that order is worked out first.
#include "oracle/validate/lemmas/bit_diagrams.h"

#include <algorithm>
#include <numeric>

#include "backend/lang/term_arithmetic.h"
#include "oracle/validate/lemmas/diagram.h"

namespace assay::validation {
namespace {

using enum TermKind;
using enum Proposition;
using Bits = std::vector<Proposition>;

size_t index_of(Term term) { return static_cast<size_t>(term); }
bool is_shift(TermKind kind) { return kind >= ShiftLeft && kind <= RotateLeft; }

// Whether a product with this factor is a few shifted sums that stay close together.
bool is_light_factor(uint64_t factor, unsigned width) {
  const auto is_short = [&](uint64_t c) { return c == 0 || c >> std::countr_zero(c) < 64; };
  return width <= 16 || is_short(factor) || is_short(-factor & low_bits(width));
}

// Such a term gets variables of its own, as an input does.
bool is_opaque(const TermGraph& graph, const TermNode& node) {
  if (node.kind == Multiply) {
    return !graph.is_constant(node.operands()[1]) || !is_light_factor(graph[node.operands()[1]].immediate, node.width);
  }
  if (node.kind == RotateLeft) return !std::has_single_bit(node.width);
  return node.kind == Input || (node.kind > Multiply && node.kind <= RemainderSigned) ||
         (node.kind >= FloatAdd && node.kind < FloatEqual);
}

// Gives each term a place on one line, so that bit i of it is at its place plus i. The first demand on a pair wins.
class Alignment {
 public:
  Alignment(const TermGraph& graph, std::span<const Term> terms)
      : graph_(graph), parents_(graph.size()), offsets_(graph.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
    for (const Term term : terms) {
      if (!is_opaque(graph, graph[term])) place_operands(term);
    }
  }

  // Single bits and the low bits of shift counts choose between whole words, so they come nearest the root.
  uint32_t level(Term leaf, unsigned bit, uint32_t leaf_number) {
    constexpr int64_t count_bits = 7, middle = 1024;
    const auto [root, start] = find(index_of(leaf));
    int64_t place = start + bit + middle;
    if (place < 0 || place > 2 * middle || std::ssize(counts_) * count_bits >= middle) throw Diagram::TooLarge();
    for (int64_t i = 0; i < std::ssize(counts_); ++i) {
      const auto [count_root, count_start] = find(index_of(counts_[i]));
      const int64_t in_count = start + bit - count_start;
      if (root == count_root && in_count >= 0 && in_count < count_bits)
        place = 2 * middle + 1 + i * count_bits + in_count;
    }
    if (graph_.width(leaf) == 1) place = 3 * middle;
    return static_cast<uint32_t>(place << 20) + leaf_number + 1;
  }

 private:
  std::pair<size_t, int64_t> find(size_t index) const {
    int64_t offset = 0;
    for (; parents_[index] != index; index = parents_[index]) offset += offsets_[index];
    return {index, offset};
  }

  // Puts bit 0 of `x` at bit `bit` of `y`.
  void place(Term x, Term y, int64_t bit) {
    if (graph_.is_constant(x) || graph_.is_constant(y) || graph_.width(x) == 1 || graph_.width(y) == 1) return;
    const auto [x_root, x_offset] = find(index_of(x));
    const auto [y_root, y_offset] = find(index_of(y));
    if (x_root == y_root) return;
    const int64_t distance = y_offset + bit - x_offset;
    parents_[std::max(x_root, y_root)] = std::min(x_root, y_root);
    offsets_[std::max(x_root, y_root)] = x_root > y_root ? distance : -distance;
  }

  void place_operands(Term term) {
    const TermNode& node = graph_[term];
    const Term x = node.operand_storage[0], y = node.operand_storage[1];
    if (node.kind == Extract) return place(term, x, static_cast<int64_t>(node.immediate));
    if (node.kind == Multiply) return place(x, term, std::countr_zero(graph_[y].immediate));
    if (node.kind == Concat) {
      place(y, term, 0);
      return place(x, term, graph_.width(y));
    }
    if (is_shift(node.kind)) {
      if (!graph_.is_constant(y)) counts_.push_back(y);
      return place(x, term, 0);
    }
    if (node.width == 1 && node.operand_count == 2) return place(x, y, 0);
    for (const Term operand : node.operands()) place(operand, term, 0);
  }

  const TermGraph& graph_;
  std::vector<size_t> parents_;
  std::vector<int64_t> offsets_;
  std::vector<Term> counts_;
};

class Circuit {
 public:
  Circuit(const TermGraph& graph, std::span<const Term> conjuncts, uint64_t steps, bool merges)
      : graph_(graph),
        merges_(merges),
        alignment_(graph, graph.reachable(conjuncts)),
        diagram_(steps),
        bits_(graph.size()) {}

  // The first conjunct that says that two words differ is taken bit by bit, since all bits together may be far larger.
  BitAnswer decide(std::span<const Term> conjuncts) {
    Proposition context = True;
    const TermNode* compared = nullptr;
    for (const Term conjunct : conjuncts) {
      const TermNode& node = graph_[conjunct];
      if (compared == nullptr && node.kind == Not && graph_[node.operands()[0]].kind == Equal) {
        compared = &graph_[node.operands()[0]];
      } else {
        context = diagram_.both(context, bits(conjunct)[0]);
      }
      if (context == False) return BitAnswer::Unsatisfiable;
    }
    if (compared != nullptr) {
      const Bits &x = bits(compared->operands()[0]), &y = bits(compared->operands()[1]);
      const auto agree = [&](Proposition a, Proposition b) { return diagram_.choose(context, a, b) == b; };
      if (std::ranges::equal(x, y, agree)) return BitAnswer::Unsatisfiable;
    }
    return is_exact_ ? BitAnswer::Satisfiable : BitAnswer::Inexact;
  }

 private:
  const Bits& bits(Term term) {
    Bits& known = bits_[index_of(term)];
    if (known.empty()) known = is_opaque(graph_, graph_[term]) ? variables(term) : compute(graph_[term]);
    return known;
  }

  template <class Bit>
  static Bits each(size_t width, Bit bit) {
    Bits result(width);
    for (size_t i = 0; i < width; ++i) result[i] = bit(i);
    return result;
  }
  static Bits number(size_t width, uint64_t value) {
    return each(width, [&](size_t i) { return i < 64 && (value >> i & 1) != 0 ? True : False; });
  }
  static Bits negations(const Bits& x) {
    return each(x.size(), [&](size_t i) { return ~x[i]; });
  }

  Bits variables(Term term) {
    const TermNode& node = graph_[term];
    is_exact_ &= node.kind == Input;
    if (merges_ && node.kind != Input) {
      for (const Term operand : node.operands()) bits(operand);
      const auto same_bits = [&](Term x, Term y) { return bits(x) == bits(y); };
      for (const Term twin : opaque_) {
        const TermNode& other = graph_[twin];
        const bool is_alike = other.kind == node.kind && other.width == node.width && other.immediate == node.immediate;
        if (is_alike && std::ranges::equal(node.operands(), other.operands(), same_bits)) return bits(twin);
      }
      opaque_.push_back(term);
    }
    ++leaves_;
    return each(graph_.width(term), [&](size_t i) { return diagram_.variable(alignment_.level(term, i, leaves_)); });
  }

  Bits choose(Proposition condition, const Bits& x, const Bits& y) {
    return each(x.size(), [&](size_t i) { return diagram_.choose(condition, x[i], y[i]); });
  }

  Bits add(const Bits& x, const Bits& y, Proposition carry = False) {
    return each(x.size(), [&](size_t i) {
      const Proposition odd = diagram_.differ(x[i], y[i]), sum = diagram_.differ(odd, carry);
      if (i + 1 < x.size()) carry = diagram_.choose(odd, carry, x[i]);
      return sum;
    });
  }

  Bits scale(const Bits& x, uint64_t factor) {
    Bits sum = number(x.size(), 0);
    for (size_t shift = 0; factor != 0 && shift < x.size(); ++shift, factor >>= 1) {
      if (factor % 2 == 0) continue;
      const Bits shifted = each(x.size(), [&](size_t i) { return i < shift ? False : x[i - shift]; });
      // A run of ones is its end less its start. Past 64 bits the end would be lost.
      const bool subtracts = factor % 4 == 3 && x.size() <= 64;
      sum = subtracts ? add(sum, negations(shifted), True) : add(sum, shifted);
      factor += subtracts;
    }
    return sum;
  }

  Proposition equal(std::span<const Proposition> x, std::span<const Proposition> y) {
    Proposition all = True;
    for (size_t i = 0; i < x.size(); ++i) all = diagram_.choose(diagram_.differ(x[i], y[i]), False, all);
    return all;
  }

  Proposition less(std::span<const Proposition> x, std::span<const Proposition> y, bool is_signed = false) {
    Proposition result = False;
    for (size_t i = 0; i < x.size(); ++i) {
      result = diagram_.choose(diagram_.differ(x[i], y[i]), is_signed && i + 1 == x.size() ? x[i] : y[i], result);
    }
    return result;
  }

  Bits shift(TermKind kind, Bits x, const Bits& count) {
    const size_t width = x.size();
    const Proposition fill = kind == ShiftRightSigned ? x.back() : False;
    Proposition too_far = False;
    for (size_t bit = 0; bit < count.size(); ++bit) {
      if (bit >= 16 || size_t{1} << bit >= width) {
        if (kind != RotateLeft) too_far = diagram_.either(too_far, count[bit]);
        continue;
      }
      const size_t by = size_t{1} << bit;
      const auto moved = [&](size_t i) {
        if (kind == RotateLeft) return x[(i + width - by) % width];
        if (kind == ShiftLeft) return i < by ? False : x[i - by];
        return i + by < width ? x[i + by] : fill;
      };
      x = choose(count[bit], each(width, moved), x);
    }
    return choose(too_far, Bits(width, fill), x);
  }

  Bits count(TermKind kind, const Bits& x, size_t width) {
    Bits result = number(width, kind == PopCount ? 0 : x.size());
    const Bits zero = number(width, 0);
    for (size_t i = 0; i < x.size(); ++i) {
      if (kind == PopCount) {
        result = add(result, zero, x[i]);
      } else {
        result = choose(x[kind == LeadingZeros ? i : x.size() - 1 - i], number(width, x.size() - 1 - i), result);
      }
    }
    return result;
  }

  // Floats are ordered by sign and magnitude, but for NaNs and the two zeros.
  Proposition compare_floats(TermKind kind, const Bits& x, const Bits& y) {
    const size_t size = x.size() - 1;
    const std::span a(x.data(), size), b(y.data(), size);
    const Bits infinity = number(size, size == 31 ? 0x7f800000 : uint64_t{0x7ff} << 52), zero = number(size, 0);
    const Proposition ordered = diagram_.both(~less(infinity, a), ~less(infinity, b));
    const Proposition same = diagram_.either(equal(x, y), diagram_.both(equal(a, zero), equal(b, zero)));
    if (kind == FloatEqual) return diagram_.both(ordered, same);
    const Proposition below = diagram_.choose(x.back(), diagram_.either(~y.back(), less(b, a)),  //
                                              diagram_.both(~y.back(), less(a, b)));
    return diagram_.both(ordered, diagram_.choose(same, kind == FloatLess ? False : True, below));
  }

  Bits compute(const TermNode& node) {
    const size_t width = node.width;
    if (node.kind == Constant) return number(width, node.immediate);
    const Bits &x = bits(node.operands()[0]), &y = node.operand_count > 1 ? bits(node.operands()[1]) : x;
    switch (node.kind) {
      case Not: return negations(x);
      case Negate: return add(negations(x), number(width, 0), True);
      case PopCount:
      case LeadingZeros:
      case TrailingZeros: return count(node.kind, x, width);
      case ReverseBits: return {x.rbegin(), x.rend()};
      case ReverseBytes: return each(width, [&](size_t i) { return x[width - 8 - i / 8 * 8 + i % 8]; });
      case And: return each(width, [&](size_t i) { return diagram_.both(x[i], y[i]); });
      case Or: return each(width, [&](size_t i) { return diagram_.either(x[i], y[i]); });
      case Xor: return each(width, [&](size_t i) { return diagram_.differ(x[i], y[i]); });
      case Add: return add(x, y);
      case Subtract: return add(x, negations(y), True);
      case Multiply: return scale(x, graph_[node.operands()[1]].immediate);
      case Equal: return {equal(x, y)};
      case LessUnsigned:
      case LessSigned: return {less(x, y, node.kind == LessSigned)};
      case Select: return choose(x[0], y, bits(node.operands()[2]));
      case ZeroExtend: return each(width, [&](size_t i) { return i < x.size() ? x[i] : False; });
      case SignExtend: return each(width, [&](size_t i) { return x[std::min(i, x.size() - 1)]; });
      case Extract: return each(width, [&](size_t i) { return x[i + node.immediate]; });
      case Concat: return each(width, [&](size_t i) { return i < y.size() ? y[i] : x[i - y.size()]; });
      case FloatEqual:
      case FloatLess:
      case FloatLessEqual: return {compare_floats(node.kind, x, y)};
      default:
        if (!is_shift(node.kind)) throw Diagram::TooLarge();
        return shift(node.kind, x, y);
    }
  }

  const TermGraph& graph_;
  const bool merges_;
  std::vector<Term> opaque_;  // Those that have variables, but for inputs.
  Alignment alignment_;
  Diagram diagram_;
  std::vector<Bits> bits_;
  uint32_t leaves_ = 0;
  bool is_exact_ = true;
};

}  // namespace

BitAnswer decide_by_bits(const TermGraph& graph, std::span<const Term> conjuncts, uint64_t steps, bool merges) {
  try {
    return Circuit(graph, conjuncts, steps, merges).decide(conjuncts);
  } catch (const Diagram::TooLarge&) {
    return BitAnswer::TooLarge;
  }
}

}  // namespace assay::validation
