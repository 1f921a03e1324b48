// Asks the two protocols about a function and its changes, and logs as they require.
#include "backend/bisect/gates.h"

#include <fmt/core.h>

namespace assay {

Gates::Gates() : hash_("ASSAYHASH") {
  if (const char* text = std::getenv(bisect_variable); text != nullptr && *text != 0) pattern_.emplace(text);
}

void Gates::enter(std::string_view function) {
  function_ = function;
  optimises_ = ask(hash_);
  all_open_ = optimises_ && (!pattern_ || function.empty());
  decisions_.clear();
  for (auto& [name, variable] : own_variables_) variable.answer.reset();
}

bool Gates::ask(const HashMatch& match) const {
  if (!match.is_set() || function_.empty()) return true;
  const HashMatch::Answer answer = match.ask(function_);
  if (!silent && !answer.log_line.empty()) log_hash_match(answer.log_line);
  return answer.on;
}

bool Gates::is_chosen_by(std::string_view variable) {
  auto known = own_variables_.find(variable);
  if (known == own_variables_.end())
    known = own_variables_.emplace(variable, OwnVariable{HashMatch(std::string(variable))}).first;
  std::optional<bool>& answer = known->second.answer;
  if (!answer) answer = ask(known->second.match);
  return *answer;
}

bool Gates::decide(std::string_view change, std::string_view place) {
  if (!optimises_ || !pattern_) return optimises_;
  if (const auto known = decisions_.find(change); known != decisions_.end()) return known->second;
  const std::string digits = hash_digits(fmt::format("{} {}", function_, change));
  const uint64_t id = std::stoull(digits.substr(digits.size() - 64), nullptr, 2);
  if (!silent && pattern_->reports(id))
    fmt::print(stderr, "{}{:016x}] {}: {}{}\n", bisect_marker, id, function_, place, change);
  return decisions_.emplace(change, pattern_->enables(id)).first->second;
}

}  // namespace assay
