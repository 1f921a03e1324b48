// Reads the entries, and adds their conditions to the rules that they name.
#include "oracle/prove/assumptions.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "backend/source/scanner.h"
#include "oracle/gotree/go_tree.h"
#include "oracle/prove/cache.h"

namespace assay {
namespace {

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

bool has(std::span<const std::string_view> words, std::string_view word) {
  return std::ranges::count(words, word) != 0;
}

void join(std::string& statements, std::string_view more) {
  statements.append(statements.empty() ? "" : "; and ").append(more);
}

}  // namespace

std::string rule_digest(const Rule& rule) {
  constexpr size_t digits = 10;
  std::string text = rule.text;
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t'; });
  return digest(text).substr(0, digits);
}

Assumptions::Assumptions(GoTree& tree, std::string_view set) : tree_(tree), set_(set), ops_(tree.ops(set)) {
  for (const SourceFile& file : tree.machine(set).assumption_files) read(file);
  for (Entry& entry : entries_) {
    const bool names_ops = !entry.roots.empty() || !entry.ops.empty();
    const bool is_fact = entry.kind == Kind::Fact;
    if (names_ops == is_fact || entry.digests.empty() == is_fact) {
      throw InputError(entry.position, "a fact names rules, and a convention or a fault names roots or ops");
    }
    if (entry.given.empty() && ~entry.used_bits == 0) {
      throw InputError(entry.position, "the entry must have a condition to prove its rules under");
    }
    if (is_fact) continue;
    if (~entry.used_bits != 0 && !entry.ops.empty()) throw InputError(entry.position, "`keeps` is only about roots");
    entry.test = with_condition("(Phi ___) => (Phi)", entry.given.empty() ? "true" : entry.given, entry.position);
    if (!entry.test.unsupported.empty()) throw InputError(entry.position, "cannot use " + entry.test.unsupported);
  }
}

void Assumptions::read(const SourceFile& file) {
  SourcePosition position{file.name, 1, 1};
  for (std::string_view rest = file.text; !rest.empty(); ++position.line) {
    const size_t end = std::min(rest.find('\n'), rest.size());
    const std::string_view line = trimmed(rest.substr(0, std::min(end, rest.substr(0, end).find("//"))));
    rest.remove_prefix(std::min(end + 1, rest.size()));
    const std::string_view key = line.substr(0, line.find(' '));
    if (!line.empty()) read_field(key, trimmed(line.substr(key.size())), position);
  }
}

void Assumptions::read_field(std::string_view key, std::string_view value, const SourcePosition& position) {
  if (key == "fact" || key == "convention" || key == "fault") {
    const Kind kind = key == "fact" ? Kind::Fact : key == "fault" ? Kind::Fault : Kind::Convention;
    entries_.push_back({.position = position, .kind = kind, .statement = value});
    return;
  }
  if (entries_.empty()) throw InputError(position, "expected `fact`, `convention` or `fault`");
  Entry& entry = entries_.back();
  if (key == "given" && entry.given.empty()) {
    entry.given = value;
  } else if (key == "keeps" && value.starts_with("0x")) {
    const char* end = value.data() + value.size();
    if (std::from_chars(value.data() + 2, end, entry.used_bits, 16).ptr != end || entry.used_bits == 0) {
      throw InputError(position, "expected a mask with a bit set");
    }
  } else if (key == "rules" || key == "roots" || key == "ops") {
    std::vector<std::string_view>& words = key == "rules" ? entry.digests : key == "roots" ? entry.roots : entry.ops;
    for (Scanner in(value, position, false); !in.at_end();) words.push_back(in.expect_word("a word"));
  } else {
    throw InputError(position, "expected rules, roots, ops, one `given`, or `keeps 0x...`");
  }
}

// The new condition comes last, so that the rule's own still guard it.
Rule Assumptions::with_condition(std::string_view text, std::string_view condition,
                                 const SourcePosition& position) const {
  Scanner in(text, position, false);
  in.expect('(');
  in.until_closed('(', ')');
  const std::string_view match = text.substr(0, in.offset());
  const size_t arrow = text.find("=>", in.offset());
  const std::string_view own = in.accept("&&") ? text.substr(in.offset(), arrow - in.offset()) : "true";
  const std::string draft = fmt::format("{} && ({}) && ({}) {}", match, own, condition, text.substr(arrow));
  return std::move(tree_.read(set_, {position.file, draft}).at(0));
}

std::vector<unsigned> Assumptions::concerned_nodes(const Entry& entry, const Rule& rule) const {
  std::vector<unsigned> nodes;
  for (unsigned node = 0; node < rule.match.size(); ++node) {
    const std::string& op = ops_[rule.match[node].op].name;
    if (has(entry.ops, op) || (node == 0 && has(entry.roots, op))) nodes.push_back(node);
  }
  return nodes;
}

// Several entries may share a statement.
std::vector<std::string_view> Assumptions::statements_about(const Rule& rule, Kind kind) const {
  std::vector<std::string_view> statements;
  for (const Entry& entry : entries_) {
    if (entry.kind == kind && !has(statements, entry.statement) && !concerned_nodes(entry, rule).empty())
      statements.push_back(entry.statement);
  }
  return statements;
}

void Assumptions::add_condition(const Entry& entry, const Rule& rule, Premise& premise) const {
  TermGraph& graph = premise.rule.graph;
  Term& crashes = premise.rule.crashes;
  for (const unsigned node : concerned_nodes(entry, rule)) {
    premise.used_bits &= entry.used_bits;
    const auto move_input = [&](const TermNode& term, std::span<const Term>) {
      if (term.kind != TermKind::Input) return Term::None;
      return graph.input(64, match_input(node, static_cast<MatchField>(term.immediate)));
    };
    for (const Term condition : graph.import(entry.test.graph, entry.test.conditions, move_input)) {
      premise.rule.conditions.push_back(condition);
      if (crashes != Term::None) crashes = graph.binary(TermKind::And, crashes, condition);
    }
  }
}

std::vector<Premise> Assumptions::premises(const Rule& rule) const {
  std::vector<Premise> premises;
  if (!rule.unsupported.empty() || entries_.empty()) return premises;
  std::string facts, given;
  uint64_t used_bits = ~uint64_t{0};
  SourcePosition position = rule.position;
  const std::vector<std::string_view> conventions = statements_about(rule, Kind::Convention);
  const auto add = [&](std::span<const std::string_view> faults) {
    Premise premise{.rule = given.empty() ? std::move(tree_.read(set_, {position.file, rule.text}).at(0))
                                          : with_condition(rule.text, given, position),
                    .conventions = {conventions.begin(), conventions.end()},
                    .facts = facts,
                    .used_bits = used_bits};
    // The same text may mean something else in another release, and then the entry lapses.
    if (!premise.rule.unsupported.empty()) return;
    for (const std::string_view fault : faults) join(premise.faults, fault);
    for (const Entry& entry : entries_) {
      if (entry.kind == Kind::Convention || has(faults, entry.statement)) add_condition(entry, rule, premise);
    }
    premises.push_back(std::move(premise));
  };
  if (!conventions.empty()) add({});

  const std::string own_digest = rule_digest(rule);
  for (const Entry& entry : entries_) {
    if (!has(entry.digests, own_digest)) continue;
    join(facts, entry.statement);
    used_bits &= entry.used_bits;
    if (!entry.given.empty()) given += fmt::format("{}({})", given.empty() ? "" : " && ", entry.given);
    position = entry.position;
  }
  if (!facts.empty()) add({});

  const std::vector<std::string_view> faults = statements_about(rule, Kind::Fault);
  for (const std::string_view& fault : faults) add({&fault, 1});
  if (faults.size() > 1) add(faults);
  return premises;
}

}  // namespace assay
