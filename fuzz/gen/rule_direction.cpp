// Chooses rules, and keeps the patterns that have been derived for them.
//
// Everything is made when a program first needs it, from random numbers of its own, so that it is the same whichever
// thread or program asks first.
#include "fuzz/gen/rule_direction.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "backend/target/target.h"
#include "fuzz/gen/derivation.h"
#include "fuzz/gen/rule_library.h"

namespace assay {
namespace {

// Deriving a pattern costs as much as generating a few programs, so a campaign takes on more of them as it goes on.
constexpr uint32_t ordinary_variants = 12, favoured_variants = 96;
constexpr uint64_t programs_for_a_variant = 8192;
constexpr uint32_t ordinary_attempts = 10, favoured_attempts = 60;
// Likewise the solver is asked about one more favoured rule after each such number of programs.
constexpr uint64_t programs_for_a_question = 48;

// Ordinary statements make such a match often enough.
bool is_common(const Rule& rule) {
  const auto reads_aux_int = [&](Term term) {
    const TermNode& node = rule.graph[term];
    return node.kind == TermKind::Input && input_field(node.immediate) == MatchField::AuxInt;
  };
  return is_generic(rule.match[0].op) && is_one_op(rule) &&
         std::ranges::none_of(rule.graph.reachable(rule.conditions), reads_aux_int);
}

std::unique_ptr<RulePattern> solve(std::optional<Sketch> sketch, Random& random) {
  return sketch ? std::make_unique<RulePattern>(std::move(*sketch), random) : nullptr;
}

}  // namespace

struct RuleDirection::State {
  struct Variant {
    std::unique_ptr<RulePattern> pattern;
  };
  struct Favoured {
    explicit Favoured(Aim given) : aim(std::move(given)) {}

    Aim aim;
    std::once_flag asked;
    std::vector<Witness> witnesses;
    std::array<Once<Variant>, favoured_variants> plain, witnessed;
  };

  void take(std::vector<RulePipeline> given, std::vector<Aim> aims) {
    pipelines = std::move(given);
    origins = std::vector<Once<RuleOrigins>>(pipelines.size());
    for (Aim& aim : aims) favoured.emplace_back(std::move(aim));
    for (size_t i = 0; i < pipelines.size(); ++i) {
      for (const std::vector<const Rule*>& pass : pipelines[i].passes) {
        for (const Rule* rule : pass) {
          if (!rule->unsupported.empty()) continue;
          std::vector<size_t>& users = pipelines_of[rule];
          if (users.empty() && !is_common(*rule)) ordinary.push_back(rule);
          users.push_back(i);
        }
      }
    }
    variants = std::vector<Once<Variant>>(ordinary.size() * ordinary_variants);
  }

  // The first pattern that nothing is plainly wrong with, or else the nearest.
  std::unique_ptr<RulePattern> derive(const Rule& rule, const Witness* witness, Random& random,
                                      uint32_t attempts) const {
    const auto users = pipelines_of.find(&rule);
    if (users == pipelines_of.end()) return nullptr;
    std::unique_ptr<RulePattern> best;
    const uint32_t detours = random.among({0, 0, 0, 1});
    for (uint32_t attempt = 0; attempt < attempts; ++attempt) {
      const std::pair<const RuleOrigins*, const LiveRule*> place = place_for(rule, users->second, random);
      if (place.first == nullptr) return nullptr;
      Derivation derivation(*place.first, *place.second, random, attempt < 2 ? detours : random.below(3));
      if (!derivation.run()) continue;
      std::unique_ptr<RulePattern> pattern;
      if (!derivation.would_be_folded()) pattern = solve(derivation.sketch(witness, true), random);
      if (pattern && pattern->is_solved()) return pattern;
      if (best && best->is_solved()) continue;
      pattern = solve(derivation.sketch(witness, false), random);
      if (pattern && (!best || pattern->is_solved())) best = std::move(pattern);
    }
    return best;
  }

  // One of the pipelines in which the rule can match.
  std::pair<const RuleOrigins*, const LiveRule*> place_for(const Rule& rule, std::span<const size_t> users,
                                                           Random& random) const {
    for (size_t tried = 0, first = random.below(users.size()); tried < users.size(); ++tried) {
      const size_t pipeline = users[(first + tried) % users.size()];
      const RuleOrigins& found =
          origins[pipeline].get([&] { return std::make_unique<RuleOrigins>(pipelines[pipeline]); });
      if (const LiveRule* live = found.find(rule)) return {&found, live};
    }
    return {};
  }

  const RulePattern* variant(const Once<Variant>& kept, const Rule& rule, const Witness* witness, Random random,
                             uint32_t attempts) const {
    return kept.get([&] { return std::make_unique<Variant>(derive(rule, witness, random, attempts)); }).pattern.get();
  }

  std::optional<RuleLibrary> library;
  std::vector<RulePipeline> pipelines;
  std::vector<Once<RuleOrigins>> origins;
  std::unordered_map<const Rule*, std::vector<size_t>> pipelines_of;
  std::vector<const Rule*> ordinary;
  std::vector<Once<Variant>> variants;  // For each ordinary rule in turn.
  std::deque<Favoured> favoured;
};

RuleDirection::RuleDirection(std::span<const SourceFile> user_rules, WitnessFinder find)
    : state_(std::make_unique<State>()) {
  const RuleLibrary& library = state_->library.emplace(user_rules);
  std::vector<RulePipeline> pipelines;
  for (const std::string_view name : target_names()) pipelines.push_back(library.pipeline(find_target(name)));
  std::vector<Aim> aims;
  for (const Rule* rule : library.new_rules()) {
    Aim& aim = aims.emplace_back(rule);
    if (find != nullptr) aim.witnesses = [find, &library, rule] { return find(library, *rule); };
  }
  state_->take(std::move(pipelines), std::move(aims));
}

RuleDirection::RuleDirection(std::vector<RulePipeline> pipelines, std::vector<Aim> favoured)
    : state_(std::make_unique<State>()) {
  state_->take(std::move(pipelines), std::move(favoured));
}

RuleDirection::~RuleDirection() = default;

bool RuleDirection::has_favoured_rules() const { return !state_->favoured.empty(); }

RuleDirection::Choice RuleDirection::choose(Random& random, uint64_t seed, uint64_t program) const {
  State& state = *state_;
  const auto draw_variant = [&](uint64_t in_use, uint32_t count) {
    return static_cast<uint32_t>((seed % count + random.below(std::min<uint64_t>(in_use, count))) % count);
  };
  if (!has_favoured_rules() || random.one_in(4)) {
    if (state.ordinary.empty()) return {};
    const size_t rule = random.below(state.ordinary.size());
    const uint32_t variant = draw_variant(1 + program / programs_for_a_variant, ordinary_variants);
    return {state.variant(state.variants[rule * ordinary_variants + variant], *state.ordinary[rule], nullptr,
                          Random(rule, variant), ordinary_attempts)};
  }

  const size_t rule = random.below(state.favoured.size());
  State::Favoured& favoured = state.favoured[rule];
  const uint32_t variant = draw_variant(4 + program / state.favoured.size(), favoured_variants);
  const Witness* witness = nullptr;
  if (favoured.aim.witnesses && program / programs_for_a_question > rule) {
    std::call_once(favoured.asked, [&] { favoured.witnesses = favoured.aim.witnesses(); });
    if (!favoured.witnesses.empty() && random.one_in(2))
      witness = &favoured.witnesses[variant % favoured.witnesses.size()];
  }
  const Once<State::Variant>& kept = (witness != nullptr ? favoured.witnessed : favoured.plain)[variant];
  return {state.variant(kept, *favoured.aim.rule, witness, Random(rule, variant), favoured_attempts), true};
}

std::unique_ptr<RulePattern> RuleDirection::derive(const Rule& rule, const Witness* witness, Random& random) const {
  return state_->derive(rule, witness, random, favoured_attempts);
}

}  // namespace assay
