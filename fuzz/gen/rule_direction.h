// The rules that the generator aims at: it plants their matches in its programs.
#pragma once

#include <deque>

#include "fuzz/gen/rule_pattern.h"

namespace assay {

// Immutable, so threads share it. The files must outlive it.
class RuleDirection {
 public:
  // The built-in generic rules, and those of the files. Raises InputError for a malformed file.
  explicit RuleDirection(std::span<const SourceFile> user_rules = {});

  bool has_user_rules() const { return !user_.empty(); }
  // Three times in four, one of the user's.
  const RulePattern& choose(Random& random) const;

 private:
  std::deque<RulePattern> built_in_, user_;
};

}  // namespace assay
