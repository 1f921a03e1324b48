// Reads the rule files, and lays them out as each target's passes.
#include "fuzz/gen/rule_library.h"

#include <algorithm>

#include "backend/target/target.h"

namespace assay {
namespace {

bool holds(const RuleLibrary::File& file, const Rule& rule) {
  return std::ranges::any_of(file.rules, [&](const Rule& own) { return &own == &rule; });
}

}  // namespace

bool RuleLibrary::File::is_for(const Target& target) const {
  if (file.set == RuleSet::Decompose64 && target.machine.word_size != 4) return false;
  return file.target == nullptr || file.target == &target;
}

RuleLibrary::RuleLibrary(std::span<const SourceFile> user_rules) {
  RuleReaders readers;
  for (const RuleFile& file : all_rule_files(user_rules)) {
    const RuleReader& reader = readers.of(file.target);
    const File& read = files_.emplace_back(file, reader.read(file.source));
    if (!file.is_added && !file.replaced) continue;
    const std::vector<Rule> old = file.replaced ? reader.read(*file.replaced) : std::vector<Rule>();
    for (const Rule& rule : read.rules) {
      if (std::ranges::count(old, rule.text, &Rule::text) == 0) new_rules_.push_back(&rule);
    }
  }
}

const RuleLibrary::File& RuleLibrary::file_of(const Rule& rule) const {
  return *std::ranges::find_if(files_, [&](const File& file) { return holds(file, rule); });
}

RulePipeline RuleLibrary::pipeline(const Target& target) const {
  RulePipeline pipeline{target.ops, target.machine};
  pipeline.passes.resize(static_cast<size_t>(RuleSet::Late) + 1);
  for (const File& file : files_) {
    if (!file.is_for(target)) continue;
    for (const Rule& rule : file.rules) pipeline.passes[static_cast<size_t>(file.file.set)].push_back(&rule);
  }
  return pipeline;
}

std::vector<const Rule*> RuleLibrary::tried_before(const Rule& rule, const Target* target) const {
  const RuleFile& own = file_of(rule).file;
  if (target == nullptr) target = own.target;
  std::vector<const Rule*> earlier;
  for (const File& file : files_) {
    if (file.file.set != own.set || (file.file.target != nullptr && file.file.target != target)) continue;
    for (const Rule& other : file.rules) {
      if (&other == &rule) return earlier;
      earlier.push_back(&other);
    }
  }
  return earlier;
}

}  // namespace assay
