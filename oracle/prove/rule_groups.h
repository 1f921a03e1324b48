// Finds the rules to prove, and the theory of each file.
#pragma once

#include "oracle/prove/theory.h"

namespace assay {

// The rules of one file, in order.
struct RuleGroup {
  std::shared_ptr<const Theory> theory;
  std::vector<Rule> rules;
};

class GoTree;

// A set is a folder or file under backend/rules or backend/target, such as `division` or `mips/late`; no sets means
// all. With a target, the rules of other targets are left out. Raises InputError for a set that has no file.
std::vector<RuleGroup> builtin_groups(const Target* target, std::span<const std::string> sets);

// A copy of a built-in file, at the same path, is proved as that file is. Any other is a file of generic rules, unless
// it uses the target's ops: then it is lowering, or the late pass if its name starts with `late`.
RuleGroup user_group(const SourceFile& file, const Target* target);

// The sets that are proved when none is named: those that name no machine's ops and have no machine in mind.
std::vector<std::string> default_go_sets(const GoTree& tree);
// The set's own rules, or if there is a draft, the draft as if it were in that set.
RuleGroup go_group(GoTree& tree, std::string_view set, const SourceFile* draft = nullptr);

}  // namespace assay
