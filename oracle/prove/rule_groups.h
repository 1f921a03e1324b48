// Finds the rules to prove, and the theory of each file.
#pragma once

#include <map>

#include "oracle/prove/assumptions.h"
#include "oracle/prove/theory.h"

namespace assay {

// The rules of one file, in order.
struct RuleGroup {
  std::shared_ptr<const Theory> theory;
  std::vector<Rule> rules;
  std::map<size_t, std::vector<Premise>> premises;  // By the index of a rule.
  uint32_t first_line = 0, last_line = UINT32_MAX;  // Only the rules that start here are to be proved.
};

// A set is a folder or file under backend/rules or backend/target, such as `division` or `mips/late`; no sets means
// all. With a target, the rules of other targets are left out. Raises InputError for a set that has no file.
std::vector<RuleFile> builtin_files_in(const Target* target, std::span<const std::string> sets);
std::vector<RuleGroup> builtin_groups(const Target* target, std::span<const std::string> sets);

// A copy of a built-in file, at the same path, is proved as that file is. Any other is a file of generic rules, unless
// it uses the target's ops: then it is lowering, or the late pass if its name starts with `late`.
RuleGroup user_group(const SourceFile& file, const Target* target);

// The set's own rules, or if there is a draft, the draft as if it were in that set. After the set's name may come a
// line or a range of them, as in `AMD64:900-920`.
RuleGroup go_group(GoTree& tree, std::string_view set, const SourceFile* draft = nullptr);

}  // namespace assay
