// Halves the changes by the last bits of their ids. Where neither half fails alone, the failure needs changes from
// both: one half is then searched with all of the other held on, and the other with just what that search found.
#include "fuzz/bisect/search.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <sstream>

#include "backend/bisect/pattern.h"

namespace assay {
namespace {

using Suffixes = std::vector<IdSuffix>;
using End = BisectResult::End;

struct Flakiness {
  std::string evidence;
};

struct Attempt {
  bool fails;
  std::map<uint64_t, std::string> changes;  // Those that it reported.
  std::string output;
};

std::map<uint64_t, std::string> read_reports(const std::string& output) {
  std::map<uint64_t, std::string> changes;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    const size_t start = line.find(bisect_marker);
    if (start == std::string::npos) continue;
    uint64_t id = 0;
    const auto [end, error] =
        std::from_chars(line.data() + start + bisect_marker.size(), line.data() + line.size(), id, 16);
    if (error == std::errc() && *end == ']') changes.emplace(id, end + (end[1] == ' ' ? 2 : 1));
  }
  return changes;
}

std::string to_term(const IdSuffix& suffix) {
  if (suffix.length == 0) return "y";
  return suffix.length == 64 ? fmt::format("x{:016x}", suffix.bits)
                             : fmt::format("{:0{}b}", suffix.bits, suffix.length);
}

Suffixes joined(Suffixes first, const Suffixes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Bisection {
 public:
  explicit Bisection(const BisectOptions& options) : options_(options) {}

  BisectResult run() {
    const Attempt none = attempt("n");
    const Attempt all = attempt("y");
    if (none.fails && all.fails) return {End::AlwaysFails, none.output};
    if (none.changes.empty() && all.changes.empty()) {
      if (none.fails != all.fails) throw Flakiness{"it both failed and succeeded, and reported no change"};
      return {End::NoChanges};
    }
    if (!none.fails && !all.fails) return {End::NeverFails};
    inverted_ = none.fails;
    Attempt rest = inverted_ ? none : all;
    for (uint64_t sets = 0; rest.fails; ++sets) {
      if (sets == options_.max_sets) return {End::MoreRemain};
      const Suffixes culprits = confirm(narrow({}, {}, rest));
      excluded_ = joined(excluded_, culprits);
      rest = attempt(pattern_for({IdSuffix()}));
    }
    return {End::Explained};
  }

 private:
  std::string pattern_for(const Suffixes& chosen, bool with_exclusions = true) const {
    if (chosen.empty()) return inverted_ ? "y" : "n";
    std::string pattern = inverted_ ? "!" : "";
    for (const IdSuffix& suffix : chosen) pattern += (&suffix == chosen.data() ? "" : "+") + to_term(suffix);
    for (const IdSuffix& suffix : with_exclusions ? excluded_ : Suffixes()) pattern += "-" + to_term(suffix);
    return pattern;
  }

  Attempt attempt(const std::string& pattern) const {
    CommandResult result = options_.run(pattern);
    for (uint64_t repeat = 1; repeat < options_.repeats; ++repeat) {
      if (options_.run(pattern).succeeded != result.succeeded)
        throw Flakiness{fmt::format("it both failed and succeeded with {}={}", bisect_variable, pattern)};
    }
    return {!result.succeeded, read_reports(result.output), std::move(result.output)};
  }

  // `failure` had the changes of `suffix` and of `held`. Returns those of `suffix` that it needed. The depth is at
  // most 64.
  Suffixes narrow(IdSuffix suffix, const Suffixes& held, const Attempt& failure) const {
    Suffixes suspects;
    for (const auto& [id, description] : failure.changes) {
      if (suffix.ends(id)) suspects.push_back({id, 64});
    }
    if (suspects.size() <= 1) return suspects;
    const IdSuffix halves[] = {{suffix.bits, suffix.length + 1},
                               {suffix.bits | uint64_t{1} << suffix.length, suffix.length + 1}};
    for (const IdSuffix& half : halves) {
      if (std::ranges::all_of(suspects, [&](const IdSuffix& id) { return half.ends(id.bits); }))
        return narrow(half, held, failure);
    }
    for (const IdSuffix& half : halves) {
      if (const Attempt alone = attempt(pattern_for(joined(held, {half}))); alone.fails)
        return narrow(half, held, alone);
    }
    const Suffixes first = narrow(halves[0], joined(held, {halves[1]}), failure);
    const Suffixes with_first = joined(held, first);
    return joined(first, narrow(halves[1], with_first, expect_failure(joined(with_first, {halves[1]}))));
  }

  // The changes are those that a failing trial is known to have made, so they must fail again.
  Attempt expect_failure(const Suffixes& chosen) const {
    Attempt again = attempt(pattern_for(chosen));
    if (again.fails) return again;
    throw Flakiness{fmt::format("it succeeded with {}={}, after failing with the same changes", bisect_variable,
                                pattern_for(chosen))};
  }

  Suffixes confirm(Suffixes culprits) const {
    Attempt failure = expect_failure(culprits);
    for (size_t i = 0; i < culprits.size();) {
      Suffixes others = culprits;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
      Attempt without = attempt(pattern_for(others));
      if (!without.fails) {
        ++i;
        continue;
      }
      culprits = std::move(others);
      failure = std::move(without);
    }
    if (culprits.empty())
      throw Flakiness{fmt::format("it both failed and succeeded with {}={}", bisect_variable, pattern_for({}))};
    ChangeSet set{.pattern = pattern_for(culprits, false), .when_disabled = inverted_};
    for (const IdSuffix& id : culprits) set.changes.push_back(failure.changes[id.bits]);
    std::ranges::sort(set.changes);
    options_.on_found(set);
    return culprits;
  }

  const BisectOptions& options_;
  bool inverted_ = false;
  Suffixes excluded_;  // The changes of the sets found so far.
};

}  // namespace

BisectResult bisect(const BisectOptions& options) {
  try {
    return Bisection(options).run();
  } catch (const Flakiness& flakiness) {
    return {End::Flaky, flakiness.evidence};
  }
}

}  // namespace assay
