// The rules for one root op, each behind a test of one word that turns most values away.
#pragma once

#include "backend/rewrite/match.h"

namespace assay {

// One rule, with one order of the root's first two arguments. A value's key holds the ops of its indexed arguments,
// a bit for its type class, and a bit for whether its aux int is zero.
class Candidate {
 public:
  static constexpr unsigned op_bits = 12;

  Candidate() = default;  // Ends a list: it has no rule, and admits every key.
  Candidate(const CompiledRule& rule, bool is_swapped);

  static uint64_t key_of(const Match& match) {
    uint64_t key = first_class_bit << match.type_class() | zero_aux_int_bit << (match.node(0)->aux_int != 0);
    for (size_t i = 0; i < indexed_args; ++i) key |= static_cast<uint64_t>(match.root_arg(i)->op) << op_bits * i;
    return key;
  }

  bool admits(uint64_t key) const { return (key & mask_) == wanted_; }
  const CompiledRule* rule() const { return rule_; }
  bool is_swapped() const { return (mask_ & swapped_bit) != 0; }

 private:
  static constexpr uint64_t zero_aux_int_bit = uint64_t{1} << op_bits * indexed_args;
  static constexpr uint64_t first_class_bit = zero_aux_int_bit << 2;
  static constexpr uint64_t swapped_bit = uint64_t{1} << 63;  // No key has it.
  static_assert(op_bits * indexed_args + 2 + other_class < 63);

  uint64_t mask_ = 0;
  uint64_t wanted_ = 0;
  const CompiledRule* rule_ = nullptr;
};

// Owns the candidates and their rules, side by side in memory.
class CandidateList {
 public:
  explicit CandidateList(size_t rule_count);
  ~CandidateList();

  // Leaves out a rule that can never match on the machine.
  void add(const Rule& rule, const RuleOptions& options, const OpTable& ops, const Machine& machine);
  const Candidate* first() const { return candidates_.data(); }

 private:
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::vector<Candidate> candidates_;
  std::vector<CompiledRule*> rules_;
};

}  // namespace assay
