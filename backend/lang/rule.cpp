// Reads a rule file, and decides which failures stop it and which only mark one rule as unsupported.
#include "backend/lang/rule.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "backend/lang/rule_lowering.h"
#include "backend/lang/rule_scanner.h"

namespace assay {

namespace {

SourcePosition position_in(const SourceFile& file, const char* at) {
  return advance({file.name, 1, 1}, file.text, at - file.text.data());
}

}  // namespace

struct RuleReader::Scope {
  void read(const SourceFile& file, const lang::RuleScanner& scanner, size_t choice, Rule& rule);

  bool foreign = false;
  std::mutex mutex;
  lang::Package package;
  std::optional<lang::RuleLowering> lowering;
};

RuleReader::RuleReader(const OpTable& ops, std::string_view arch) : scope_(std::make_unique<Scope>()) {
  scope_->package.add_built_in(ops);
  scope_->lowering.emplace(ops, arch, nullptr, scope_->package);
}

RuleReader::RuleReader(const OpTable& ops, const Dialect& dialect) : scope_(std::make_unique<Scope>()) {
  scope_->foreign = true;
  scope_->package.add(ops);
  scope_->package.add(dialect.helper_files(), lang::Origin::Foreign);
  scope_->package.add_library();
  for (const SourceFile& file : dialect.host_files()) scope_->package.add(std::span(&file, 1), lang::Origin::Host);
  scope_->lowering.emplace(ops, "", &dialect, scope_->package);
}

RuleReader::~RuleReader() = default;

void RuleReader::Scope::read(const SourceFile& file, const lang::RuleScanner& scanner, size_t choice, Rule& rule) {
  std::array<std::byte, 8192> first_block;
  std::pmr::monotonic_buffer_resource arena(first_block.data(), first_block.size());
  bool parsed = false;
  try {
    const lang::RuleSyntax syntax = lang::parse_rule(rule.text, arena);
    parsed = true;
    lowering->lower(syntax, rule, arena);
  } catch (const lang::Failure& failure) {
    const bool in_rule = lang::contains(rule.text, failure.at);
    const char* at = in_rule ? failure.at : lowering->outermost_call();
    const bool has_place = lang::contains(rule.text, at);
    const size_t offset = has_place ? at - rule.text.data() : 0;
    std::string cause = failure.cause;
    if (const std::optional<SourcePosition> helper = in_rule ? std::nullopt : package.locate(failure.at)) {
      cause += " at " + to_string(*helper);
      if (has_place) cause = fmt::format("the helper {} ({})", lang::Lexer(at).next().text, cause);
    }
    // Another compiler's rules may use Go that the subset mistakes for an error, so only their syntax must be right.
    if (failure.unsupported || (foreign && parsed)) {
      rule = {rule.position, std::move(rule.text), cause};
      return;
    }
    throw InputError(position_in(file, scanner.origin(choice, offset)), cause);
  }
}

std::vector<Rule> RuleReader::read(const SourceFile& file) const {
  const std::lock_guard lock(scope_->mutex);
  std::vector<Rule> rules;
  lang::RuleScanner scanner(file.text);
  try {
    while (scanner.next()) {
      for (size_t choice = 0; choice < scanner.expansion_count(); ++choice) {
        Rule& rule = rules.emplace_back();
        rule.position = {file.name, scanner.line(), scanner.column()};
        rule.text = scanner.expansion(choice);
        scope_->read(file, scanner, choice, rule);
      }
    }
  } catch (const lang::Failure& failure) {
    throw InputError(position_in(file, failure.at), failure.cause);
  }
  return rules;
}

}  // namespace assay
