// Simplifies a formula, solves its equalities, and eliminates memories and queries.
#include "oracle/smt/formula.h"

#include <algorithm>
#include <ranges>

#include "backend/lang/term_arithmetic.h"
#include "oracle/smt/linear.h"
#include "oracle/smt/memory.h"
#include "oracle/smt/simplify.h"

namespace assay {
namespace {

using enum TermKind;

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

// Where the conjunct says that an input is the extension of its own low bits, that extension.
std::optional<TermNode> own_extension(const Logic& logic, Term conjunct) {
  if (logic[conjunct].kind != Equal) return std::nullopt;
  const Term input = std::ranges::min(logic[conjunct].operands());
  const TermNode extension = logic[std::ranges::max(logic[conjunct].operands())];
  if (logic[input].kind != Input || (extension.kind != SignExtend && extension.kind != ZeroExtend)) return std::nullopt;
  const TermNode& low = logic[extension.operands()[0]];
  if (low.kind != Extract || low.immediate != 0 || low.operands()[0] != input) return std::nullopt;
  return extension;
}

}  // namespace

Formula::Formula(const TermGraph& source, std::span<const Term> source_conjuncts, bool big_endian,
                 AddressCases* cases) {
  conjuncts =
      split_all(logic, logic.rebuild(source, source_conjuncts, [&](Term term, const TermNode& node, auto operands) {
        if (node.kind != Input && node.kind != Arbitrary) return simplify(logic, node, operands);
        return leaves_.emplace_back(term, fresh(node.width)).second;
      }));
  solve_equalities();
  if (cases != nullptr) {
    if (std::vector<Term> chosen = cases->choose_equalities(logic, conjuncts); chosen != conjuncts) {
      conjuncts = std::move(chosen);
      solve_equalities();
    }
    conjuncts = cases->choose_overflows(logic, conjuncts);
  }
  eliminate_functions(big_endian);
}

void Formula::solve_equalities() {
  constexpr unsigned most_rounds = 4;
  for (unsigned round = 0; round < most_rounds; ++round) {
    for (size_t i = 0; i < conjuncts.size();) {
      const Term conjunct = conjuncts[i++];
      auto solution = solved_input(logic, conjunct);
      if (const std::optional<TermNode> extension = own_extension(logic, conjunct)) {
        const Term input = std::ranges::min(logic[conjunct].operands());
        const Term low = fresh(logic.width(extension->operands()[0]));
        solution = {input, logic.make(extension->kind, extension->width, {low})};
      }
      if (solution) {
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
