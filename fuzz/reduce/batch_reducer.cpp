// Each round collects what the reducer would try if nothing were interesting, and goes on from the best that is.
#include "fuzz/reduce/batch_reducer.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace assay {
namespace {

constexpr size_t values_in_a_round = 4000;

struct Candidate {
  uint64_t weight;
  std::string text;

  bool operator<(const Candidate& other) const {
    return std::tuple(weight, text.size(), std::string_view(text)) <
           std::tuple(other.weight, other.text.size(), std::string_view(other.text));
  }
};

}  // namespace

std::string reduce_in_batches(std::string text, const Target& target, const BatchTest& test, size_t max_rounds) {
  absl::flat_hash_set<std::string> refused;
  size_t limit = values_in_a_round;
  for (size_t round = 0; round < max_rounds; ++round) {
    std::vector<Candidate> candidates;
    size_t values = 0;
    reduce(text, target, [&](const Module& module, const std::string& candidate) {
      if (refused.contains(candidate)) return TestAnswer();
      candidates.push_back({weigh(module), candidate});
      values += count_values(module) + 5;
      return TestAnswer{.effort = values >= limit ? UINT32_MAX : 0};
    });
    if (candidates.empty()) break;
    std::sort(candidates.begin(), candidates.end());
    std::vector<std::string> texts;
    for (Candidate& candidate : candidates) texts.push_back(std::move(candidate.text));
    const size_t best = test(texts).value_or(texts.size());
    if (best == texts.size() && values < limit) break;
    limit = best < texts.size() ? values_in_a_round : 2 * limit;
    if (best < texts.size()) text = texts[best];
    refused.insert(texts.begin(), texts.begin() + static_cast<std::ptrdiff_t>(best));
  }
  return text;
}

}  // namespace assay
