// Simplifies a formula, solves its equalities, and eliminates memories and queries.
#include "oracle/smt/formula.h"

#include <algorithm>
#include <ranges>

#include "backend/lang/term_arithmetic.h"
#include "oracle/smt/linear.h"
#include "oracle/smt/memory.h"

namespace assay {
namespace {

using enum TermKind;

bool is_extension(const TermNode& node) { return node.kind == ZeroExtend || node.kind == SignExtend; }

Term simplify_equal(Logic& logic, Term x, Term y) {
  if (logic.is_constant(x)) std::swap(x, y);
  const TermNode left = logic[x], right = logic[y];
  if (is_extension(left)) {
    const Term narrow = left.operands()[0];
    if (logic.is_constant(y)) {
      const Term cut = logic.fit(y, logic.width(narrow));
      return logic.make(left.kind, left.width, {cut}) == y ? simplify_equal(logic, narrow, cut) : logic.boolean(false);
    }
    if (right.kind == left.kind && logic.width(right.operands()[0]) == logic.width(narrow)) {
      return simplify_equal(logic, narrow, right.operands()[0]);
    }
  }
  if (left.width > 1 && left.width <= 64) {
    LinearSum difference(logic, left.width);
    if (difference.add(x).subtract(y).coefficients().empty()) return logic.boolean(difference.constant() == 0);
  }
  return logic.equal(std::min(x, y), std::max(x, y));
}

// Identities beyond the graph's own, for the shapes that proofs have.
Term simplify(Logic& logic, const TermNode& node, std::span<const Term> operands) {
  switch (node.kind) {
    case Equal: return simplify_equal(logic, operands[0], operands[1]);
    case And:
    case Or:
    case Xor:
    case Add:
    case Multiply:
    case MultiplyHighUnsigned:
    case MultiplyHighSigned:
      return logic.binary(node.kind, std::min(operands[0], operands[1]), std::max(operands[0], operands[1]));
    case Concat: {
      const TermNode high = logic[operands[0]], low = logic[operands[1]];
      if (high.kind != Extract || low.kind != Extract || high.operands()[0] != low.operands()[0]) return Term::None;
      if (high.immediate != low.immediate + low.width) return Term::None;
      return logic.bits_at(low.operands()[0], low.immediate, node.width);
    }
    default: return Term::None;
  }
}

std::vector<Term> split_all(Logic& logic, std::span<const Term> formulas) {
  std::vector<Term> conjuncts;
  for (const Term formula : formulas) logic.split_conjunction(formula, conjuncts);
  const auto contradicts = [&](Term conjunct) {
    const TermNode& node = logic[conjunct];
    return logic.is_false(conjunct) || (node.kind == Not && std::ranges::count(conjuncts, node.operands()[0]) != 0);
  };
  if (std::ranges::any_of(conjuncts, contradicts)) return {logic.boolean(false)};
  return conjuncts;
}

// Inside the others, each conjunct is true. Only larger terms learn from one, so none proves itself.
std::vector<Term> propagate(Logic& logic, std::span<const Term> conjuncts) {
  std::map<Term, Term> known;
  for (const Term conjunct : conjuncts) {
    const TermNode node = logic[conjunct];
    known[node.kind == Not ? node.operands()[0] : conjunct] = logic.boolean(node.kind != Not);
  }
  const auto learn = [&](Term term, const TermNode& node, std::span<const Term> operands) {
    if (node.kind == Not && std::ranges::count(conjuncts, term) != 0) return Term::None;
    std::array<Term, 4> storage{};
    for (size_t i = 0; i < operands.size(); ++i) {
      const Term original = node.operands()[i];
      const bool negated = logic[original].kind == Not;
      const auto found = known.find(negated ? logic[original].operands()[0] : original);
      storage[i] = found == known.end() ? operands[i] : negated ? logic.negation(found->second) : found->second;
    }
    const std::span<const Term> learned(storage.data(), operands.size());
    if (std::ranges::equal(learned, operands)) return simplify(logic, node, operands);
    return logic.make(node.kind, node.width, learned, node.immediate);
  };
  return split_all(logic, logic.rebuild(logic, conjuncts, learn));
}

// The input that a conjunct fixes, and its value. A float's NaN is free, so a value with floats could not be replayed.
std::optional<std::pair<Term, Term>> solved_input(Logic& logic, Term conjunct) {
  const TermNode node = logic[conjunct];
  if (node.kind == Input) return std::pair(conjunct, logic.boolean(true));
  if (node.kind == Not && logic[node.operands()[0]].kind == Input) {
    return std::pair(node.operands()[0], logic.boolean(false));
  }
  if (node.kind != Equal) return std::nullopt;
  for (const size_t side : {1, 0}) {
    const Term input = node.operands()[side], value = node.operands()[1 - side];
    const auto prevents = [&](Term part) { return part == input || is_float_arithmetic(logic[part].kind); };
    if (logic[input].kind == Input && std::ranges::none_of(logic.reachable({&value, 1}), prevents)) {
      return std::pair(input, value);
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Term> substitute(Logic& logic, std::span<const Term> conjuncts, const std::map<Term, Term>& replacements) {
  return split_all(logic, logic.rebuild(logic, conjuncts, [&](Term term, const TermNode& node, auto operands) {
    const auto found = replacements.find(term);
    return found == replacements.end() ? simplify(logic, node, operands) : found->second;
  }));
}

Formula::Formula(const TermGraph& source, std::span<const Term> source_conjuncts, bool big_endian) {
  conjuncts =
      split_all(logic, logic.rebuild(source, source_conjuncts, [&](Term term, const TermNode& node, auto operands) {
        if (node.kind != Input && node.kind != Arbitrary) return simplify(logic, node, operands);
        return leaves_.emplace_back(term, fresh(node.width)).second;
      }));
  solve_equalities();
  eliminate_functions(big_endian);
}

void Formula::solve_equalities() {
  constexpr unsigned most_rounds = 4;
  for (unsigned round = 0; round < most_rounds; ++round) {
    for (size_t i = 0; i < conjuncts.size();) {
      if (const auto solution = solved_input(logic, conjuncts[i++])) {
        solved_.push_back(*solution);
        conjuncts = substitute(logic, conjuncts, {*solution});
        i = 0;
      }
    }
    std::vector<Term> next = propagate(logic, conjuncts);
    if (next == conjuncts) break;
    conjuncts = std::move(next);
  }
}

// The answer is that of the first earlier application with equal operands, if there is one.
Term Formula::apply(Application application, unsigned width) {
  Term value = fresh(width);
  for (const Application& earlier : applications_ | std::views::reverse) {
    if (earlier.query != application.query || earlier.memory != application.memory) continue;
    if (earlier.operands.size() != application.operands.size() || logic.width(earlier.value) != width) continue;
    Term same = logic.boolean(true);
    for (size_t i = 0; i < earlier.operands.size(); ++i) {
      const unsigned bits = std::max(logic.width(earlier.operands[i]), logic.width(application.operands[i]));
      const Term x = logic.fit(earlier.operands[i], bits), y = logic.fit(application.operands[i], bits);
      same = logic.both(same, LinearSum(logic, bits).add(x).subtract(y).is_zero());
    }
    if (logic.is_true(same)) return earlier.value;
    value = logic.select(same, earlier.value, value);
  }
  application.value = value;
  applications_.push_back(std::move(application));
  return value;
}

void Formula::eliminate_functions(bool big_endian) {
  MemoryReader reader(logic, big_endian,
                      [&](Term memory, Term address) { return apply({.memory = memory, .operands = {address}}, 8); });
  std::vector<Term> roots = conjuncts;
  for (const auto& [input, value] : solved_) roots.push_back(value);
  const auto eliminate = [&](Term, const TermNode& node, std::span<const Term> operands) {
    if (node.kind == Load) return reader.load(operands[0], operands[1], node.width);
    if (node.kind != Query || node.width == 0) return Term::None;
    return apply({.query = std::string(logic.query_name(node)), .operands = {operands.begin(), operands.end()}},
                 node.width);
  };
  // An earlier definition may use inputs that were solved later. They must go, or equal addresses would look unequal.
  const std::span<Term> definitions = std::span(roots).subspan(conjuncts.size());
  std::map<Term, Term> later;
  for (size_t i = definitions.size(); i-- > 0;) {
    definitions[i] = logic.rebuild(logic, {&definitions[i], 1}, [&](Term term, const TermNode&, auto) {
      return later.contains(term) ? later[term] : Term::None;
    })[0];
    later[solved_[i].first] = definitions[i];
  }
  roots = logic.rebuild(logic, roots, eliminate);
  for (size_t i = 0; i < solved_.size(); ++i) solved_[i].second = roots[conjuncts.size() + i];
  if (!std::ranges::equal(conjuncts, std::span(roots).first(conjuncts.size()))) {
    conjuncts = substitute(logic, std::span(roots).first(conjuncts.size()), {});
    solve_equalities();
  }
}

Model Formula::source_model(const Model& own) const {
  Model complete = own;
  for (const auto& [input, value] : solved_ | std::views::reverse) {
    complete.values[input] = Replay(logic, complete, false)(value);
  }
  Replay replay(logic, complete, false);
  Model model;
  std::map<Term, Term> source_of;
  for (const auto& [source, input] : leaves_) {
    source_of[input] = source;
    if (logic.width(input) != 0) model.values[source] = replay(input);
  }
  for (const Application& application : applications_) {
    std::vector<uint64_t> operands;
    for (const Term operand : application.operands) operands.push_back(replay(operand));
    if (application.memory == Term::None) {
      model.answers[{application.query, operands}] = replay(application.value);
    } else if (source_of.contains(application.memory)) {
      model.memories[source_of[application.memory]][operands[0]] = replay(application.value);
    }
  }
  return model;
}

}  // namespace assay
