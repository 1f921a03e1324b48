// Terms are made with few simplifications, so that each value's term is still written in those of its arguments.
#include "oracle/validate/terms/graph.h"

#include "backend/ir/function.h"
#include "backend/lang/term_arithmetic.h"
#include "oracle/smt/linear.h"
#include "oracle/smt/simplify.h"

namespace assay::validation {
namespace {

using enum TermKind;

constexpr std::string_view choice_name = "choose memory", unspecified_name = "unspecified";
constexpr unsigned max_depth = 2000;
constexpr uint64_t guard_bytes = 4096;            // No object is this near to either end of memory.
constexpr int64_t max_offset = int64_t{1} << 29;  // Ranges at nearer offsets cannot meet by wrapping.

}  // namespace

void Graph::spend(uint64_t work) {
  if (work > work_left_) throw GiveUp{"the limit on work was reached"};
  work_left_ -= work;
}

Graph::Nesting::Nesting(Graph& graph) : graph_(graph) {
  graph.spend(1);
  if (graph.depth_ == max_depth) throw GiveUp{"its terms are nested too deeply"};
  ++graph.depth_;
}

// A product of halves, plus two more halves, cannot wrap. Read as unsigned, a negative factor is 2^64 too large.
Term Graph::long_multiplication(Term x, Term y, bool is_signed) {
  const auto half = [&](Term whole, unsigned from) { return fit(slice(whole, from, 32), 64); };
  const auto product = [&](unsigned x_from, unsigned y_from) {
    const Term left = half(x, x_from);
    return binary(Multiply, left, half(y, y_from));
  };
  const Term carried = half(product(0, 0), 32), middle = add(product(32, 0), carried);
  const Term low_half = half(middle, 0), other_middle = add(product(0, 32), low_half);
  const Term high_half = half(middle, 32), top = add(product(32, 32), high_half);
  Term result = add(top, half(other_middle, 32));
  for (const auto& [factor, other] : {std::pair(x, y), std::pair(y, x)}) {
    if (is_signed) result = subtract(result, both(binary(ShiftRightSigned, factor, constant(64, 63)), other));
  }
  return result;
}

Term Graph::build(const TermNode& node, std::span<const Term> operands) {
  if (multiplies_by_halves && node.width == 64 &&
      (node.kind == MultiplyHighUnsigned || node.kind == MultiplyHighSigned)) {
    return long_multiplication(operands[0], operands[1], node.kind == MultiplyHighSigned);
  }
  if (node.kind == Equal) return equal(std::min(operands[0], operands[1]), std::max(operands[0], operands[1]));
  const Term simpler = assay::simplify(*this, node, operands);
  return simpler != Term::None ? simpler : make(node.kind, node.width, operands, node.immediate);
}

Term Graph::slice(Term x, unsigned from, unsigned width) {
  if (width == this->width(x)) return x;
  return build({.kind = Extract, .operand_count = 1, .width = static_cast<uint16_t>(width), .immediate = from},
               {&x, 1});
}

Term Graph::join(Term high, Term low) {
  return build({.kind = Concat, .operand_count = 2, .width = static_cast<uint16_t>(width(high) + width(low))},
               std::array{high, low});
}

Term Graph::choose(Term condition, Term x, Term y) {
  if (width(x) != 0) return select(condition, x, y);
  if (x == y || is_constant(condition)) return is_false(condition) ? y : x;
  if (const TermNode node = (*this)[condition]; node.kind == Not) return choose(node.operands()[0], y, x);
  return query(choice_name, 0, std::array{condition, x, y});
}

bool Graph::is_choice(Term term) const {
  const TermNode& node = (*this)[term];
  return node.kind == Select || (node.kind == Query && query_name(node) == choice_name);
}

Term Graph::junk(uint64_t key, unsigned width) {
  const auto [entry, is_new] = junk_.try_emplace({key, width});
  if (is_new) entry->second = fresh(width);
  return entry->second;
}

Term Graph::specified_if(Term condition, Term value) {
  if (is_true(condition)) return value;
  return make(Select, width(value), {condition, value, query(unspecified_name, width(value), {&value, 1})});
}

bool Graph::is_partly_specified(Term term) const {
  const auto is_unspecified = [&](Term part) {
    return (*this)[part].kind == Query && query_name((*this)[part]) == unspecified_name;
  };
  return is_unspecified(term) || ((*this)[term].kind == Select && is_unspecified((*this)[term].operands()[2]));
}

Graph::Notes& Graph::notes(Term term) {
  while (notes_.size() <= static_cast<size_t>(term)) {
    const TermNode& node = (*this)[static_cast<Term>(notes_.size())];
    Notes made;
    // No address can be had back from a comparison, and one that is in memory has escaped already.
    if (node.width > 1 && node.kind != Load) {
      for (const Term operand : node.operands()) made.regions |= notes_[static_cast<size_t>(operand)].regions;
    }
    notes_.push_back(made);
  }
  return notes_[static_cast<size_t>(term)];
}

int32_t Graph::add_object(int64_t size, int64_t alignment, const Symbol* global, uint32_t region) {
  const auto index = static_cast<int32_t>(objects.size());
  objects.push_back({fresh(word_bits), size, std::max<int64_t>(alignment, 1), global, region});
  notes(objects.back().address) = {.regions = region == 0 ? 0 : 1U << region, .object = index};
  return index;
}

int32_t Graph::object_of(const Symbol* global) {
  const auto [entry, is_new] = globals_.try_emplace(global);
  if (is_new) {
    const Type type = global->type;
    entry->second = global->kind == SymbolKind::Function
                        ? add_object(0, 1, global, 0)
                        : add_object(type->size(machine.word_size), type->alignment(machine.word_size), global, 0);
  }
  return entry->second;
}

int32_t Graph::object_at(Term term) const {
  return static_cast<size_t>(term) < notes_.size() ? notes_[static_cast<size_t>(term)].object : -1;
}

// A pointer plus offsets stays in its object. With a term taken away, it may be one end of a distance instead.
Address Graph::address(Term pointer) {
  if (const auto known = addresses_.find(pointer); known != addresses_.end()) return known->second;
  LinearSum sum(*this, word_bits);
  Address result{.offset = sign_extend(static_cast<int64_t>(sum.add(pointer).constant()), machine.word_size)};
  if (result.offset >= max_offset || result.offset <= -max_offset) result.offset = 0;
  result.base = sum.subtract(word(result.offset)).to_term();
  unsigned origins = 0;
  for (const auto& [term, coefficient] : sum.coefficients()) {
    const bool is_origin = object_at(term) >= 0 || is_pointer_argument(term);
    origins += coefficient == low_bits(word_bits) || (is_origin && coefficient != 1) ? 2 : is_origin;
    if (!is_origin) continue;
    result.object = object_at(term);
    result.from_argument = result.object < 0;
  }
  if (origins != 1) result = {result.base, result.offset};
  return addresses_[pointer] = result;
}

std::vector<Term> Graph::layout_facts(std::span<const Term> inputs) {
  std::vector<Term> facts;
  for (const Term input : inputs) {
    if (object_at(input) < 0) continue;
    const Object object = objects[object_at(input)];
    if (object.alignment > 1)
      facts.push_back(equal(bits_at(input, 0, std::countr_zero(uint64_t(object.alignment))), 0));
    facts.push_back(at_most(word(guard_bytes), input));
    facts.push_back(at_most(input, word(-guard_bytes - object.size)));
    for (const Term other : inputs) {
      const bool is_apart = object_at(other) >= 0 ? other != input && objects[object_at(other)].size != 0
                                                  : object.global == nullptr && is_pointer_argument(other);
      if (is_apart && object.size != 0) facts.push_back(at_most(word(object.size), subtract(other, input)));
    }
  }
  return facts;
}

}  // namespace assay::validation
