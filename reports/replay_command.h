// Writes the shell commands that show findings again.
#pragma once

#include <span>
#include <string>

namespace assay {

std::string shell_word(const std::string& path);            // Quoted if need be, and never taken for an option.
std::string shell_assignment(const std::string& variable);  // Of NAME=value, to put before a command.

// An empty target stands for all.
std::string replay_command(const std::string& case_path, const std::string& target,
                           std::span<const std::string> rule_paths);

}  // namespace assay
