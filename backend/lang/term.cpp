// Making, sharing, folding, copying and printing terms.
#include "backend/lang/term.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "backend/lang/term_arithmetic.h"

namespace assay {

template <class Hash>
Hash AbslHashValue(Hash hash, const TermNode& node) {
  const auto pairs = std::bit_cast<std::array<uint64_t, 2>>(node.operand_storage);
  return Hash::combine(std::move(hash), unsigned{node.width} << 8 | static_cast<unsigned>(node.kind), pairs[0],
                       pairs[1], node.immediate);
}

namespace {

// Most graphs are a single rule's. Up to this size a search beats a table, and allocates nothing.
constexpr size_t largest_unindexed = 40;

constexpr std::string_view kind_names[] = {
    "constant", "input",  "query", "arbitrary", "not",  "neg",  "popcount", "clz",   "ctz",    "bitrev", "bswap",
    "and",      "or",     "xor",   "add",       "sub",  "mul",  "umulh",    "smulh", "udiv",   "sdiv",   "urem",
    "srem",     "shl",    "lshr",  "ashr",      "rotl", "eq",   "ult",      "slt",   "select", "zext",   "sext",
    "extract",  "concat", "fadd",  "fsub",      "fmul", "fdiv", "fsqrt",    "fma",   "fround", "ftof",   "stof",
    "utof",     "ftos",   "ftou",  "feq",       "flt",  "fle",  "load",     "store", "zero",   "move"};
static_assert(std::size(kind_names) == static_cast<size_t>(TermKind::MoveBytes) + 1);

size_t index_of(Term term) { return static_cast<size_t>(term); }

bool is_commutative(TermKind kind) {
  using enum TermKind;
  return kind == And || kind == Or || kind == Xor || kind == Add || kind == Multiply || kind == MultiplyHighUnsigned ||
         kind == MultiplyHighSigned || kind == Equal;
}

bool is_comparison(TermKind kind) {
  using enum TermKind;
  return kind == Equal || kind == LessUnsigned || kind == LessSigned || kind == FloatEqual || kind == FloatLess ||
         kind == FloatLessEqual;
}

// The high part of a wide constant is at least 64 bits narrower, which bounds the recursion.
std::optional<WideInteger> constant_value(const TermGraph& graph, Term term) {
  const TermNode& node = graph[term];
  if (node.kind == TermKind::Constant) return node.immediate;
  if (node.kind != TermKind::Concat) return std::nullopt;
  const TermNode& low = graph[node.operands()[1]];
  if (low.kind != TermKind::Constant || low.width != 64) return std::nullopt;
  const std::optional<WideInteger> high = constant_value(graph, node.operands()[0]);
  if (!high) return std::nullopt;
  return *high << 64 | low.immediate;
}

}  // namespace

struct TermGraph::Index {
  absl::flat_hash_map<TermNode, Term> terms;
};

TermGraph::TermGraph() = default;
TermGraph::TermGraph(TermGraph&&) noexcept = default;
TermGraph& TermGraph::operator=(TermGraph&&) noexcept = default;
TermGraph::~TermGraph() = default;

Term TermGraph::intern(const TermNode& node) {
  const auto fresh = static_cast<Term>(nodes_.size());
  if (nodes_.size() < largest_unindexed) {
    // A node comes after its operands.
    const size_t start = node.operand_count == 0 ? 0 : index_of(std::ranges::max(node.operands())) + 1;
    for (size_t i = start; i < nodes_.size(); ++i) {
      if (nodes_[i] == node) return static_cast<Term>(i);
    }
    if (nodes_.empty()) nodes_.reserve(8);
  } else {
    if (!index_) {
      index_ = std::make_unique<Index>();
      index_->terms.reserve(2 * largest_unindexed);
      for (size_t i = 0; i < nodes_.size(); ++i) index_->terms.emplace(nodes_[i], static_cast<Term>(i));
    }
    const auto [entry, is_new] = index_->terms.emplace(node, fresh);
    if (!is_new) return entry->second;
  }
  nodes_.push_back(node);
  return fresh;
}

Term TermGraph::fold(const TermNode& node) {
  std::array<WideInteger, 3> values;
  for (size_t i = 0; i < node.operand_count; ++i) {
    const std::optional<WideInteger> value = constant_value(*this, node.operands()[i]);
    if (!value) return Term::None;
    values[i] = *value;
  }
  const Operation operation = Operation::of(*this, node);
  const WideInteger result = compute_wide(operation, values[0], values[1], values[2]);
  if (is_float_arithmetic(node.kind) &&
      !float_result_is_specified(operation, static_cast<uint64_t>(values[0]), static_cast<uint64_t>(result))) {
    return Term::None;
  }
  unsigned shift = result == 0 ? 0 : (bit_length(result) - 1) / 64 * 64;
  Term term = constant(node.width - shift, static_cast<uint64_t>(result >> shift));
  while (shift != 0) {
    shift -= 64;
    const Term low = constant(64, static_cast<uint64_t>(result >> shift));
    term =
        intern({TermKind::Concat, 2, static_cast<uint16_t>(node.width - shift), {term, low, Term::None, Term::None}});
  }
  return term;
}

Term TermGraph::make(TermKind kind, unsigned width, std::span<const Term> operands, uint64_t immediate) {
  if (kind == TermKind::Constant) return constant(width, immediate);
  TermNode node{.kind = kind,
                .operand_count = static_cast<uint8_t>(operands.size()),
                .width = static_cast<uint16_t>(width),
                .immediate = immediate};
  if (width > max_term_width || operands.size() > node.operand_storage.size()) {
    throw std::logic_error("a term is too wide, or has too many operands");
  }
  std::ranges::copy(operands, node.operand_storage.begin());
  if (is_arithmetic(kind)) {
    if (const Term folded = fold(node); folded != Term::None) return folded;
    if (is_commutative(kind) && is_constant(operands[0])) std::swap(node.operand_storage[0], node.operand_storage[1]);
    if (const Term simpler = simplify(node); simpler != Term::None) return simpler;
  }
  return intern(node);
}

Term TermGraph::constant(unsigned width, uint64_t value) {
  return intern(
      {.kind = TermKind::Constant, .width = static_cast<uint16_t>(width), .immediate = value & low_bits(width)});
}

Term TermGraph::query(std::string_view name, unsigned width, std::span<const Term> operands) {
  const size_t number = std::ranges::find(query_names_, name) - query_names_.begin();
  if (number == query_names_.size()) query_names_.emplace_back(name);
  return make(TermKind::Query, width, operands, number);
}

Term TermGraph::binary(TermKind kind, Term x, Term y) {
  if (kind == TermKind::Concat) return make(kind, width(x) + width(y), {x, y});
  return make(kind, is_comparison(kind) ? 1 : width(x), {x, y});
}

Term TermGraph::resize(Term x, unsigned new_width, bool is_signed) {
  if (new_width <= width(x)) return make(TermKind::Extract, new_width, {x});
  return make(is_signed ? TermKind::SignExtend : TermKind::ZeroExtend, new_width, {x});
}

std::vector<Term> TermGraph::import(const TermGraph& from, std::span<const Term> roots, const Replace& replace) {
  std::vector<Term> copies(from.size(), Term::None);
  for (const Term term : from.reachable(roots)) {
    const TermNode node = from[term];  // A copy, since `from` may be this graph.
    std::array<Term, 4> storage{};
    for (size_t i = 0; i < node.operand_count; ++i) storage[i] = copies[index_of(node.operands()[i])];
    const std::span<const Term> operands(storage.data(), node.operand_count);

    Term& copy = copies[index_of(term)];
    const bool is_open =
        node.kind == TermKind::Input || node.kind == TermKind::Query || node.kind == TermKind::Arbitrary;
    if (is_open && replace) copy = replace(node, operands);
    if (copy != Term::None) continue;
    copy = node.kind == TermKind::Query ? query(from.query_name(node), node.width, operands)
                                        : make(node.kind, node.width, operands, node.immediate);
  }
  std::vector<Term> result(roots.begin(), roots.end());
  for (Term& root : result) root = root == Term::None ? root : copies[index_of(root)];
  return result;
}

std::vector<Term> TermGraph::reachable(std::span<const Term> roots) const {
  // One array serves as the marks and then as the result: a marked place holds its own index.
  size_t limit = 0;
  for (const Term root : roots) limit = root == Term::None ? limit : std::max(limit, index_of(root) + 1);
  std::vector<Term> terms(limit, Term::None);
  for (const Term root : roots) {
    if (root != Term::None) terms[index_of(root)] = root;
  }
  for (size_t i = limit; i-- > 0;) {
    if (terms[i] == Term::None) continue;
    for (const Term operand : nodes_[i].operands()) terms[index_of(operand)] = operand;
  }
  std::erase(terms, Term::None);
  return terms;
}

// "(add:8 input0:8 1:8)". A term that occurs again is written "#n", for the nth opening parenthesis.
std::string TermGraph::to_string(Term term) const {
  std::string text;
  std::vector<uint32_t> numbers(index_of(term) + 1);
  uint32_t opened = 0;
  std::vector<Term> pending{term};  // None closes a parenthesis.
  while (!pending.empty()) {
    const Term next = pending.back();
    pending.pop_back();
    if (next == Term::None) {
      text += ')';
      continue;
    }
    if (!text.empty()) text += ' ';
    if (numbers[index_of(next)] != 0) {
      text += fmt::format("#{}", numbers[index_of(next)]);
      continue;
    }
    const TermNode& node = (*this)[next];
    if (node.operand_count != 0) {
      text += '(';
      numbers[index_of(next)] = ++opened;
      pending.push_back(Term::None);
      pending.insert(pending.end(), node.operands().rbegin(), node.operands().rend());
    }
    if (node.kind == TermKind::Query) {
      text += query_name(node);
    } else {
      if (node.kind != TermKind::Constant) text += kind_names[static_cast<size_t>(node.kind)];
      if (node.operand_count == 0 || node.immediate != 0) text += std::to_string(node.immediate);
    }
    text += fmt::format(":{}", node.width);
  }
  return text;
}

}  // namespace assay
