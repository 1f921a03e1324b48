// Assay's own rules and the user's, each file read once for all the targets that use it.
#pragma once

#include <map>

#include "backend/rewrite/rule_book.h"
#include "fuzz/gen/rule_direction.h"

namespace assay {

// A reader for each target's files, made when it is first needed. For one thread.
class RuleReaders {
 public:
  const RuleReader& of(const Target* target) { return readers_.try_emplace(target, target).first->second.reader; }

 private:
  // It is made in place, since a reader cannot be moved.
  struct Entry {
    explicit Entry(const Target* target) : reader(make_rule_reader(target)) {}
    RuleReader reader;
  };

  std::map<const Target*, Entry> readers_;
};

class RuleLibrary {
 public:
  struct File {
    RuleFile file;
    std::vector<Rule> rules;

    bool is_for(const Target& target) const;
  };

  // Raises InputError for a malformed file. The files must outlive it.
  explicit RuleLibrary(std::span<const SourceFile> user_rules);

  std::span<const File> files() const { return files_; }
  const File& file_of(const Rule& rule) const;
  // Those of added files, and those of a replacement that the built-in file does not have.
  std::span<const Rule* const> new_rules() const { return new_rules_; }
  RulePipeline pipeline(const Target& target) const;
  // The rules of its pass that are tried before it: on that target or, given none, on every one that has the rule.
  std::vector<const Rule*> tried_before(const Rule& rule, const Target* target) const;

 private:
  std::vector<File> files_;
  std::vector<const Rule*> new_rules_;
};

}  // namespace assay
