// The facts from outside that some of Go's rules lean on, as the assumed.txt files of oracle/gotree state them.
#pragma once

#include "backend/lang/rule.h"

namespace assay {

class GoTree;

// Stands for a rule's text, whatever its spacing.
std::string rule_digest(const Rule& rule);

// A rule with further conditions, to try if it is not right by itself.
struct Premise {
  Rule rule;
  std::vector<std::string> conventions;  // They hold of every value, so the rule still counts as proved.
  std::string facts;                     // Empty if there are none.
  std::string faults;                    // Known ones, whose cases are left out. The rule stays refuted.
  uint64_t used_bits = ~uint64_t{0};     // Of the root.
};

class Assumptions {
 public:
  Assumptions(GoTree& tree, std::string_view set);  // Raises InputError for a malformed entry.

  // Under the conventions that concern the rule, then under its facts too, and then without its known faults: each
  // alone, and last all of them.
  std::vector<Premise> premises(const Rule& rule) const;

 private:
  enum class Kind : uint8_t { Fact, Convention, Fault };

  struct Entry {
    SourcePosition position;
    Kind kind = Kind::Fact;
    std::string_view statement, given;
    std::vector<std::string_view> digests, roots, ops;
    uint64_t used_bits = ~uint64_t{0};
    Rule test;  // Unless it is a fact: its conditions are about node 0.
  };

  void read(const SourceFile& file);
  void read_field(std::string_view key, std::string_view value, const SourcePosition& position);
  Rule with_condition(std::string_view text, std::string_view condition, const SourcePosition& position) const;
  void add_condition(const Entry& entry, const Rule& rule, Premise& premise) const;
  std::vector<unsigned> concerned_nodes(const Entry& entry, const Rule& rule) const;
  std::vector<std::string_view> statements_about(const Rule& rule, Kind kind) const;

  GoTree& tree_;
  const std::string set_;
  const OpTable& ops_;
  std::vector<Entry> entries_;
};

}  // namespace assay
