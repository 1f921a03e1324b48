// Quotes paths for the shell.
#include "reports/replay_command.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cstring>

namespace assay {

std::string shell_word(const std::string& path) {
  const bool plain = std::ranges::all_of(
      path, [](unsigned char c) { return std::isalnum(c) != 0 || std::strchr("_./+,=:@-", c) != nullptr; });
  if (plain) return path.starts_with('-') ? "./" + path : path;
  return (path.starts_with('-') ? "./'" : "'") + absl::StrReplaceAll(path, {{"'", "'\\''"}}) + "'";
}

std::string shell_assignment(const std::string& variable) {
  const size_t value = variable.find('=') + 1;
  return variable.substr(0, value) + shell_word(variable.substr(value));
}

std::string replay_command(const std::string& case_path, const std::string& target,
                           std::span<const std::string> rule_paths) {
  std::string command = "assay check " + shell_word(case_path);
  if (!target.empty()) command += " --targets " + shell_word(target);
  for (const std::string& path : rule_paths) command += " --rules " + shell_word(path);
  return command;
}

}  // namespace assay
