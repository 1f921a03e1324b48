// Finds the earlier rules that may take something from a rule, without looking at the rest.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "oracle/prove/bounds.h"
#include "oracle/prove/prover.h"
#include "oracle/prove/rule_groups.h"

namespace assay {

// Threads may share one. The group must outlive it.
class CoverIndex {
 public:
  explicit CoverIndex(const RuleGroup& group);

  // Those of earlier_covers, in its order, but for any whose bounds are apart from the rule's own.
  std::vector<Cover> covers_of(const Rule& rule) const;

 private:
  // A family's intervals for one subject.
  class Column {
   public:
    struct Entry {
      proving::Interval interval;
      uint32_t member;
      uint64_t highest = 0;  // Of the intervals up to this one.
    };

    void add(proving::Interval interval) { by_member_.push_back(interval); }
    void sort();
    proving::Interval of(uint32_t member) const { return by_member_[member]; }
    std::span<const Entry> around(proving::Interval interval) const;  // It has all that meet the interval.

   private:
    std::vector<proving::Interval> by_member_;
    std::vector<Entry> by_low_end_;
  };

  // Rules with one match, and bounds on the same subjects.
  struct Family {
    std::vector<const Rule*> members;
    std::vector<proving::Bound> bounds;  // The first member's.
    std::vector<Column> columns;         // One for each bound.
  };
  using NamedBounds = absl::flat_hash_map<std::string, proving::Interval>;

  static std::vector<const Rule*> members_within(const Family& family, const Cover& cover, const NamedBounds& bounds);

  const Theory& theory_;
  std::vector<Family> families_;
  absl::flat_hash_map<uint64_t, std::vector<const Family*>> by_rarest_chain_;
};

}  // namespace assay
