// The rule sets that a target's pipeline runs, compiled to matchers.
#pragma once

#include <functional>

#include "backend/ir/function.h"
#include "backend/lang/rule.h"

namespace assay {

// A rule is optional if compilation is right without it. `T/` is the target's folder.
enum class RuleSet : uint8_t {
  WordSize,     // rules/word/: ops on words, field addresses and sizes become sized ops. Required.
  Generic,      // The user's rules, then rules/generic/. Optional.
  Division,     // rules/division/: division by constants. Optional.
  Decompose,    // rules/decompose/: aggregates. Required.
  Decompose64,  // rules/decompose64/: 64-bit integers, on 32-bit targets only. Required.
  Lower,        // T/peephole*.rules (optional), then T/lower*.rules, then rules/expand/ (both required).
  Late,         // T/late*.rules: the only rules that may trust a register's bits above its value's type. Optional.
};

struct RuleFile {
  SourceFile source;
  RuleSet set;
  const Target* target = nullptr;  // Null if it names only generic ops.
  bool optional = false;
  bool is_added = false;               // A file of the user's that replaces none.
  std::optional<SourceFile> replaced;  // The built-in file, if this one of the user's takes its place.
};

std::vector<RuleFile> builtin_rule_files();  // Of every target, each file once.
// The same with the user's files. One whose path ends in a built-in file's replaces that; the others come first.
std::vector<RuleFile> all_rule_files(std::span<const SourceFile> user_rules);
RuleReader make_rule_reader(const Target* target);  // For files of that target; with null, of generic ops.

class ConstantFolder;
class Environment;
class RuleIndex;

// Immutable, so threads share it.
class RuleBook {
 public:
  // Raises InputError for a rule that is malformed, or that the engine cannot run.
  RuleBook(const Target& target, std::span<const SourceFile> user_rules);
  ~RuleBook();

  // Rules are numbered densely, over all sets.
  size_t size() const;
  size_t added_count() const;  // The rules of the user's added files are first.
  const Rule& rule(size_t number) const;
  bool is_optional(size_t number) const;

 private:
  friend class Rewriter;
  std::unique_ptr<RuleIndex> index_;
};

// Applies a book's rules. One for each thread.
class Rewriter {
 public:
  explicit Rewriter(const RuleBook& book);
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;
  ~Rewriter();

  // Rewrites until no rule matches, and leaves no copies and no unused values. A block that became First is left for
  // dead code elimination. Raises CompilerFault, naming the rules, if they go round in a cycle or grow without end, and
  // InputError if a user's rule would panic in Go. Operands are rewritten before their users. The Generic set also
  // folds constants.
  void rewrite(Function& f, RuleSet set, std::string_view pass);

  // For passes that fold constants themselves.
  const ConstantFolder& folder() const;
  Environment& environment();

  std::vector<uint64_t> fired;    // By rule number: how often each has been applied.
  std::vector<uint8_t> disabled;  // By rule number: the off switches.
  // For finding the one rewrite that breaks a function: how many more rules may be applied, and the last that was.
  uint64_t allowance = UINT64_MAX;
  size_t last_applied = 0;
  // If set, it is asked before each optional rule is applied, and with no rule before each constant is folded.
  std::function<bool(const Rule* rule)> gate;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
