// Loads a target's rules and compiles its runtime.
#include "fuzz/campaign/subject.h"

#include <absl/strings/str_replace.h>

#include "backend/ir/crash_guard.h"
#include "backend/ir/text.h"
#include "backend/passes/rule_passes.h"
#include "backend/source/embedded.h"

namespace assay {
namespace {

std::string unreserved(const std::string& name) { return "routine" + name.substr(name.find('.')); }

Subject::BrokenRoutine describe_broken(const Function& routine, const PassFault& fault) {
  std::vector<std::pair<std::string, std::string>> names;
  for (const Symbol* symbol : runtime_module().symbols()) {
    if (!symbol->panic) names.emplace_back(symbol->name, unreserved(symbol->name));
  }
  std::string text;
  for (const SourceFile& file : backend_files("backend/runtime/", ".ssa")) (text += file.text) += '\n';
  std::unique_ptr<Module> module = parse_module({"runtime.ssa", absl::StrReplaceAll(text, names)});
  const Function* function = module->find(unreserved(routine.symbol->name))->body;
  return {std::move(module), function, fault};
}

}  // namespace

Subject::Subject(const Target& subject_target, std::span<const SourceFile> user_rules)
    : target(subject_target), rules(target, user_rules) {
  recover_from_crashes();
  Compiler compiler(target, rules);
  for (size_t number = 0; number < rules.added_count(); ++number) {
    user_rule_numbers.push_back(number);
    compiler.rewriter().disabled[number] = 1;
  }
  for (const RuleFile& file : user_rules.empty() ? std::vector<RuleFile>() : all_rule_files(user_rules)) {
    const std::string_view pass = first_pass_of(file.set);
    const bool is_edited = (file.is_added || file.replaced) && (file.target == nullptr || file.target == &target);
    if (is_edited && std::ranges::count(edited_passes, pass) == 0) edited_passes.push_back(pass);
  }
  for (const Function* routine : runtime_module().functions()) {
    try {
      compiler.compile(*routine, runtime.emplace_back());
    } catch (const PassFault& fault) {
      broken_routine = describe_broken(*routine, fault);
      return;
    }
  }
}

RuleReference Subject::reference_to(size_t rule_number) const {
  const Rule& rule = rules.rule(rule_number);
  return {std::string(rule.position.file), rule.position.line, rule.text};
}

}  // namespace assay
