// Terms: the one form that conditions, aux expressions and op meanings are lowered to. Program runs them, and the
// oracle hands them to a solver.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// An index into a TermGraph. Operands have smaller indices than their users.
enum class Term : uint32_t { None = 0xffffffff };

// Every term is a bit-vector of 1 to max_term_width bits, or a memory, whose width is 0. A bool has one bit; a float
// is its bit pattern; a type, symbol or value is a 64-bit handle, and nil is 0. Every kind is total.
constexpr unsigned max_term_width = 256;

enum class TermKind : uint8_t {
  Constant,   // `immediate`, zero-extended.
  Input,      // Number `immediate`.
  Query,      // A pure question for the host, named by `immediate` (TermGraph::query_name). See host.go.
  Arbitrary,  // Bits that the hardware leaves undefined; `immediate` tells one from another.

  Not,
  Negate,
  PopCount,
  LeadingZeros,
  TrailingZeros,
  ReverseBits,
  ReverseBytes,
  // Both operands are as wide as the result. Division by zero gives what SMT-LIB says.
  And,
  Or,
  Xor,
  Add,
  Subtract,
  Multiply,
  MultiplyHighUnsigned,
  MultiplyHighSigned,
  DivideUnsigned,
  DivideSigned,
  RemainderUnsigned,
  RemainderSigned,
  ShiftLeft,
  ShiftRightUnsigned,
  ShiftRightSigned,  // Too large a count gives 0 or the sign.
  RotateLeft,        // The count is taken modulo the width.
  Equal,
  LessUnsigned,
  LessSigned,
  Select,  // operand 0 ? operand 1 : operand 2. Not for memories.
  ZeroExtend,
  SignExtend,
  Extract,  // `width` bits, from bit `immediate` up.
  Concat,   // Operand 0 is the high part.

  // IEEE 754 at 32 or 64 bits, rounding to nearest even. The bits of a NaN that these make are unspecified.
  FloatAdd,
  FloatSubtract,
  FloatMultiply,
  FloatDivide,
  FloatSquareRoot,
  FloatFusedMultiplyAdd,
  FloatRoundToIntegral,  // `immediate` is a Rounding.
  FloatToFloat,
  SignedToFloat,
  UnsignedToFloat,
  FloatToSigned,
  FloatToUnsigned,  // Toward zero; unspecified if the result does not fit.
  FloatEqual,
  FloatLess,
  FloatLessEqual,

  // Operand 0 is a memory and operand 1 an address. The reader knows the byte order.
  Load,       // Of `width` bits.
  Store,      // Of operand 2.
  ZeroBytes,  // Operand 2 is the count.
  MoveBytes,  // From the address in operand 2, as memmove does; operand 3 is the count.
};

enum class Rounding : uint8_t { NearestEven, NearestAway, Down, Up, TowardZero };

struct TermNode {
  TermKind kind;
  uint8_t operand_count = 0;
  uint16_t width = 0;
  std::array<Term, 4> operand_storage{Term::None, Term::None, Term::None, Term::None};
  uint64_t immediate = 0;

  std::span<const Term> operands() const { return {operand_storage.data(), operand_count}; }
  bool operator==(const TermNode&) const = default;
};

// Equal terms are one node, and constants are folded as terms are made, unless the result is unspecified. A constant
// that needs more than 64 bits is a Concat of constants. A constant operand of a commutative kind is operand 1.
class TermGraph {
 public:
  TermGraph();
  TermGraph(TermGraph&&) noexcept;
  TermGraph& operator=(TermGraph&&) noexcept;
  ~TermGraph();

  const TermNode& operator[](Term term) const { return nodes_[static_cast<size_t>(term)]; }
  size_t size() const { return nodes_.size(); }
  unsigned width(Term term) const { return (*this)[term].width; }
  bool is_constant(Term term) const { return (*this)[term].kind == TermKind::Constant; }
  bool is_constant(Term term, uint64_t value) const { return is_constant(term) && (*this)[term].immediate == value; }
  std::string_view query_name(const TermNode& query) const { return query_names_[query.immediate]; }

  Term make(TermKind kind, unsigned width, std::span<const Term> operands, uint64_t immediate = 0);
  Term make(TermKind kind, unsigned width, std::initializer_list<Term> operands, uint64_t immediate = 0) {
    return make(kind, width, std::span(operands.begin(), operands.size()), immediate);
  }

  Term constant(unsigned width, uint64_t value);  // Cut to the width.
  Term boolean(bool value) { return constant(1, value); }
  Term input(unsigned width, uint64_t number) { return make(TermKind::Input, width, {}, number); }
  Term query(std::string_view name, unsigned width, std::span<const Term> operands);
  Term unary(TermKind kind, Term x) { return make(kind, width(x), {x}); }
  Term binary(TermKind kind, Term x, Term y);  // One bit wide for comparisons, otherwise as wide as x.
  Term select(Term condition, Term x, Term y) { return make(TermKind::Select, width(x), {condition, x, y}); }
  Term resize(Term x, unsigned width, bool is_signed);  // Extends or truncates.

  // Copies terms from another graph, folding as it goes. For each Input, Query and Arbitrary, `replace` gets the
  // node and its copied operands, and returns the term to use, or Term::None to keep the node.
  using Replace = std::function<Term(const TermNode& node, std::span<const Term> operands)>;
  std::vector<Term> import(const TermGraph& from, std::span<const Term> roots, const Replace& replace);

  // The terms that the roots depend on, themselves included, operands first.
  std::vector<Term> reachable(std::span<const Term> roots) const;
  // The same text for the same term, whatever graph it is in.
  std::string to_string(Term term) const;

 private:
  struct Index;

  Term intern(const TermNode& node);
  Term fold(const TermNode& node);      // None unless all operands are constants.
  Term simplify(const TermNode& node);  // None if no simpler form is known.

  std::vector<TermNode> nodes_;
  std::vector<std::string> query_names_;
  std::unique_ptr<Index> index_;
};

}  // namespace assay
