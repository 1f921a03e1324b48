// A chain is the ops on the way down from the root of a match to one of its nodes. A rule has every chain of a rule
// that covers it, so a family is listed under just one of its chains. Its members are then told apart by their bounds.
#include "oracle/prove/cover_index.h"

#include <fmt/core.h>

#include <algorithm>

namespace assay {
namespace {

using namespace proving;

template <class T>
void make_set(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

// Their hashes.
std::vector<uint64_t> chains_of(const Rule& rule) {
  constexpr unsigned max_length = 8;  // With shared nodes, their number may grow exponentially.
  std::vector<uint64_t> chains;
  std::vector<std::pair<uint16_t, uint64_t>> level{{0, 0}};
  for (unsigned length = 0; length < max_length; ++length) {
    for (const auto& [node, above] : std::exchange(level, {})) {
      if (rule.match[node].op == Op::Invalid) continue;
      const uint64_t chain =
          chains.emplace_back((above + static_cast<uint64_t>(rule.match[node].op)) * 0x9e3779b97f4a7c15);
      for (const uint16_t argument : rule.match[node].args) level.emplace_back(argument, chain);
    }
    make_set(level);
  }
  make_set(chains);
  return chains;
}

std::string family_name(const Rule& rule, std::span<const Bound> bounds) {
  std::string name;
  for (const MatchNode& node : rule.match) {
    name += fmt::format("({} {}", static_cast<unsigned>(node.op), node.more_args);
    for (const uint16_t argument : node.args) name += fmt::format(" {}", argument);
  }
  for (const Bound& bound : bounds) name += "\n" + name_of(bound, rule);
  return name;
}

}  // namespace

void CoverIndex::Column::sort() {
  for (uint32_t member = 0; member < by_member_.size(); ++member) by_low_end_.push_back({of(member), member});
  std::ranges::sort(by_low_end_, {}, [](const Entry& entry) { return entry.interval.low; });
  uint64_t highest = 0;
  for (Entry& entry : by_low_end_) entry.highest = highest = std::max(highest, entry.interval.high);
}

std::span<const CoverIndex::Column::Entry> CoverIndex::Column::around(Interval interval) const {
  const auto first = std::ranges::lower_bound(by_low_end_, interval.low, {}, &Entry::highest);
  return {first, std::partition_point(first, by_low_end_.end(),
                                      [&](const Entry& entry) { return entry.interval.low <= interval.high; })};
}

CoverIndex::CoverIndex(const RuleGroup& group) : theory_(*group.theory) {
  absl::flat_hash_map<std::string, size_t> numbers;
  for (const Rule& rule : group.rules) {
    if (!rule.unsupported.empty()) continue;
    const std::vector<Bound> bounds = bounds_of(rule);
    const auto [number, is_new] = numbers.try_emplace(family_name(rule, bounds), families_.size());
    if (is_new) families_.push_back({{}, bounds, std::vector<Column>(bounds.size())});
    Family& family = families_[number->second];
    family.members.push_back(&rule);
    for (size_t i = 0; i < bounds.size(); ++i) family.columns[i].add(bounds[i].interval);
  }
  absl::flat_hash_map<uint64_t, size_t> uses;
  for (const Family& family : families_) {
    for (const uint64_t chain : chains_of(*family.members[0])) ++uses[chain];
  }
  for (Family& family : families_) {
    for (Column& column : family.columns) column.sort();
    const auto rarest =
        std::ranges::min(chains_of(*family.members[0]), {}, [&](uint64_t chain) { return uses[chain]; });
    by_rarest_chain_[rarest].push_back(&family);
  }
}

std::vector<const Rule*> CoverIndex::members_within(const Family& family, const Cover& cover,
                                                    const NamedBounds& bounds) {
  std::vector<std::pair<const Column*, Interval>> tests;
  for (size_t i = 0; i < family.bounds.size() && !bounds.empty(); ++i) {
    const auto own = bounds.find(name_of(family.bounds[i], *cover.rule, cover.nodes));
    if (own != bounds.end()) tests.emplace_back(&family.columns[i], own->second);
  }
  if (tests.empty()) return family.members;
  const auto [narrowest, interval] =
      std::ranges::min(tests, {}, [](const auto& test) { return test.first->around(test.second).size(); });
  std::vector<const Rule*> members;
  for (const Column::Entry& entry : narrowest->around(interval)) {
    if (std::ranges::all_of(tests, [&](const auto& test) { return test.first->of(entry.member).meets(test.second); }))
      members.push_back(family.members[entry.member]);
  }
  return members;
}

std::vector<Cover> CoverIndex::covers_of(const Rule& rule) const {
  if (!rule.unsupported.empty()) return {};
  // An earlier rule of Go's may keep this one from a crash on values that its conditions would then have refused.
  NamedBounds bounds;
  if (!theory_.conventions.go || !may_crash(rule)) {
    for (const Bound& bound : bounds_of(rule)) bounds[name_of(bound, rule)] = bound.interval;
  }
  std::vector<std::tuple<const Rule*, size_t, std::vector<uint32_t>>> found;
  for (const uint64_t chain : chains_of(rule)) {
    const auto listed = by_rarest_chain_.find(chain);
    if (listed == by_rarest_chain_.end()) continue;
    for (const Family* family : listed->second) {
      if (family->members[0] >= &rule) break;
      const std::vector<Cover> ways = find_covers(*family->members[0], rule, theory_.ops);
      for (size_t way = 0; way < ways.size(); ++way) {
        for (const Rule* member : members_within(*family, ways[way], bounds)) {
          if (member < &rule) found.emplace_back(member, way, ways[way].nodes);
        }
      }
    }
  }
  std::ranges::sort(found);
  std::vector<Cover> covers;
  covers.reserve(found.size());
  for (auto& [member, way, nodes] : found) covers.push_back({member, std::move(nodes)});
  return covers;
}

}  // namespace assay
