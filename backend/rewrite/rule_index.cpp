// Builds the table of candidates for one root op.
#include "backend/rewrite/rule_index.h"

#include <algorithm>

namespace assay {

Dispatch::Dispatch(std::span<const uint32_t> numbers, std::span<const Rule> rules, const OpTable& ops) {
  for (const uint32_t number : numbers) {
    candidates_.push_back({number, false});
    if (order_matters(rules[number], 0, ops)) candidates_.push_back({number, true});
  }
  const auto wanted_op = [&](const Candidate& candidate, size_t i) {
    const std::vector<MatchNode>& match = rules[candidate.rule].match;
    if (candidate.is_swapped && i < 2) i = 1 - i;
    return static_cast<size_t>(i < match[0].args.size() ? match[match[0].args[i]].op : Op::Invalid);
  };
  for (const Candidate& candidate : candidates_) {
    for (size_t i = arg_count_; i < indexed_args; ++i) {
      if (wanted_op(candidate, i) != 0) arg_count_ = i + 1;
    }
  }
  words_ = (candidates_.size() + 63) / 64;
  set_numbers_.resize(ops.size() * arg_count_);

  // Set i has the candidates that take any op as argument i. Each op that some candidate wants there adds to a copy.
  sets_.resize(arg_count_ * words_);
  const auto insert = [&](size_t set, size_t c) { sets_[set * words_ + c / 64] |= uint64_t{1} << c % 64; };
  for (size_t i = 0; i < arg_count_; ++i) {
    for (size_t op = 0; i != 0 && op < ops.size(); ++op) set_numbers_[op * arg_count_ + i] = i;
    for (size_t c = 0; c < candidates_.size(); ++c) {
      if (wanted_op(candidates_[c], i) == 0) insert(i, c);
    }
    for (size_t c = 0; c < candidates_.size(); ++c) {
      const size_t op = wanted_op(candidates_[c], i);
      if (op == 0) continue;
      uint16_t& set = set_numbers_[op * arg_count_ + i];
      if (set == i) {
        set = sets_.size() / words_;
        sets_.resize(sets_.size() + words_);
        std::copy_n(&sets_[i * words_], words_, &sets_[set * words_]);
      }
      insert(set, c);
    }
  }
}

}  // namespace assay
