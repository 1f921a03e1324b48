// With constant distances, a load finds its store by simplification, where a solver would compare 64-bit sums.
#include "oracle/smt/address_cases.h"

#include <algorithm>
#include <set>

#include "backend/lang/term_arithmetic.h"
#include "oracle/smt/linear.h"
#include "oracle/smt/simplify.h"

namespace assay {
namespace {

using enum TermKind;

constexpr size_t most_cases = 64;

// Every term that an address is made of.
std::vector<Term> address_parts(const Logic& logic, std::span<const Term> conjuncts) {
  std::vector<Term> addresses;
  for (const Term term : logic.reachable(conjuncts)) {
    if (logic[term].kind == Load || logic[term].kind == Store) addresses.push_back(logic[term].operands()[1]);
  }
  return logic.reachable(addresses);
}

// Whether the alternative says that two or more of the inputs in addresses are equal to other inputs.
bool equates_parts(Logic& logic, Term alternative, std::span<const Term> parts) {
  std::vector<Term> conjuncts;
  logic.split_conjunction(alternative, conjuncts);
  const auto is_input = [&](Term term) { return logic[term].kind == Input; };
  const auto is_part = [&](Term term) { return std::ranges::count(parts, term) != 0; };
  return std::ranges::count_if(conjuncts, [&](Term conjunct) {
           const TermNode& node = logic[conjunct];
           return node.kind == Equal && std::ranges::all_of(node.operands(), is_input) &&
                  std::ranges::any_of(node.operands(), is_part);
         }) >= 2;
}

// The sign extension of base + distance.
struct Offset {
  Term extension;
  int64_t distance;
};

// If a conjunct says that the base is an earlier term plus a constant, takes that term for the base.
void rebase(Logic& logic, std::span<const Term> conjuncts, Term& base, uint64_t& distance) {
  const unsigned width = logic.width(base);
  for (const Term conjunct : conjuncts) {
    const TermNode node = logic[conjunct];
    if (node.kind != Equal || logic.width(node.operands()[0]) != width) continue;
    LinearSum sum(logic, width);
    const std::map<Term, uint64_t>& terms = sum.add(node.operands()[0]).subtract(node.operands()[1]).coefficients();
    if (terms.size() != 2 || terms.rbegin()->first != base) continue;
    const auto [other, theirs] = *terms.begin();
    const uint64_t own = terms.rbegin()->second;
    if ((own != 1 && theirs != 1) || ((own + theirs) & low_bits(width)) != 0) continue;
    base = other;
    distance -= own * sum.constant();
    return;
  }
}

std::map<Term, std::vector<Offset>> offsets_by_base(Logic& logic, std::span<const Term> conjuncts) {
  std::map<Term, std::vector<Offset>> offsets;
  for (const Term term : address_parts(logic, conjuncts)) {
    const TermNode node = logic[term];
    if (node.kind != SignExtend || node.width > 64) continue;
    const unsigned width = logic.width(node.operands()[0]);
    if (width != 16 && width != 32) continue;
    LinearSum sum(logic, width);
    if (sum.add(node.operands()[0]).coefficients().size() != 1 || sum.coefficients().begin()->second != 1) continue;
    Term base = sum.coefficients().begin()->first;
    uint64_t distance = sum.constant();
    rebase(logic, conjuncts, base, distance);
    offsets[base].push_back({term, width == 16 ? static_cast<int16_t>(distance) : static_cast<int32_t>(distance)});
  }
  return offsets;
}

}  // namespace

std::optional<size_t> AddressCases::choose(size_t count) {
  size_t cases = count;
  for (size_t i = 0; i < depth_; ++i) cases *= path_[i].count;
  if (cases > most_cases) return std::nullopt;
  if (depth_ == path_.size()) path_.push_back({0, count});
  return path_[depth_++].taken;
}

bool AddressCases::next() {
  depth_ = 0;
  while (!path_.empty() && ++path_.back().taken == path_.back().count) path_.pop_back();
  return !path_.empty();
}

std::vector<Term> AddressCases::choose_equalities(Logic& logic, std::span<const Term> conjuncts) {
  const std::vector<Term> parts = address_parts(logic, conjuncts);
  std::vector<Term> chosen(conjuncts.begin(), conjuncts.end());
  for (Term& conjunct : chosen) {
    const TermNode node = logic[conjunct];
    const auto equates = [&](Term alternative) { return equates_parts(logic, alternative, parts); };
    if (node.kind != Or || !std::ranges::all_of(node.operands(), equates)) continue;
    if (const std::optional<size_t> side = choose(2)) conjunct = node.operands()[*side];
  }
  return split_all(logic, chosen);
}

std::vector<Term> AddressCases::choose_overflows(Logic& logic, std::span<const Term> conjuncts) {
  std::map<Term, Term> replacements;
  std::vector<Term> bounds;
  for (const auto& [base, offsets] : offsets_by_base(logic, conjuncts)) {
    if (offsets.size() < 2) continue;
    const unsigned width = logic.width(base);
    const int64_t end = int64_t{1} << (width - 1);
    std::set<int64_t> cuts{-end, end};
    for (const Offset& offset : offsets) cuts.insert((offset.distance > 0 ? end : -end) - offset.distance);
    const std::optional<size_t> range = choose(cuts.size() - 1);
    if (!range) continue;
    const auto cut = std::next(cuts.begin(), static_cast<ptrdiff_t>(*range));
    const int64_t first = *cut, last = *std::next(cut) - 1;
    bounds.push_back(logic.negation(logic.binary(LessSigned, base, logic.constant(width, first))));
    bounds.push_back(logic.negation(logic.binary(LessSigned, logic.constant(width, last), base)));
    for (const auto& [extension, distance] : offsets) {
      const int64_t wrap = first + distance >= end ? -2 * end : first + distance < -end ? 2 * end : 0;
      replacements[extension] = logic.add(logic.resize(base, logic.width(extension), true), distance + wrap);
    }
  }
  if (bounds.empty()) return {conjuncts.begin(), conjuncts.end()};
  std::vector<Term> chosen = substitute(logic, conjuncts, replacements);
  chosen.insert(chosen.end(), bounds.begin(), bounds.end());
  return split_all(logic, chosen);
}

}  // namespace assay
