// Loads a target's rules and compiles its runtime.
#include "fuzz/campaign/subject.h"

#include "backend/ir/module.h"

namespace assay {

Subject::Subject(const Target& subject_target, std::span<const SourceFile> user_rules)
    : target(subject_target), rules(target, user_rules) {
  Compiler compiler(target, rules);
  for (size_t number = 0; number < rules.size(); ++number) {
    if (std::ranges::count(user_rules, rules.rule(number).position.file, &SourceFile::name) == 0) continue;
    user_rule_numbers.push_back(number);
    compiler.rewriter().disabled[number] = 1;
  }
  for (const Function* routine : runtime_module().functions()) compiler.compile(*routine, runtime.emplace_back());
}

RuleReference Subject::reference_to(size_t rule_number) const {
  const Rule& rule = rules.rule(rule_number);
  return {std::string(rule.position.file), rule.position.line, rule.text};
}

}  // namespace assay
