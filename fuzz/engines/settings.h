// What an engine's program is to do. The engines own the command line, so this travels in the environment.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

enum class FuzzTarget : uint8_t { Pipeline, Allocator, Native, Ssa, Rules };
inline constexpr std::string_view fuzz_target_names[] = {"pipeline", "allocator", "native", "ssa", "rules"};

FuzzTarget find_fuzz_target(std::string_view name);  // Raises InputError, listing the names.
constexpr std::string_view name_of(FuzzTarget target) { return fuzz_target_names[static_cast<size_t>(target)]; }
constexpr bool is_parser(FuzzTarget target) { return target == FuzzTarget::Ssa || target == FuzzTarget::Rules; }

// How an engine's program starts the lines that `assay fuzz` reads.
inline constexpr std::string_view failure_marker = "assay: failure: ";
inline constexpr std::string_view pass_marker = "assay: pass: ";  // Then "TARGET PASS", or nothing after the last.

struct EngineSettings {
  FuzzTarget fuzz_target = FuzzTarget::Pipeline;
  std::vector<std::string> targets;  // All, if none is named.
  std::vector<std::string> rule_paths;
  uint32_t size = 40;    // Of the functions that the mutator generates afresh.
  bool directed = true;  // Whether those have the matches of rules planted in them.
  bool traces = false;   // Name each pass before it runs, so that a death can be blamed.
  // If set, an input that fails is saved in this folder and the engine goes on; otherwise the program aborts.
  std::string finds;

  // The fuzz target is the one that the program is named after, unless a variable says otherwise. Raises InputError.
  static EngineSettings from_environment(std::string_view program_path);
  std::vector<std::string> to_environment() const;  // Each NAME=value.

  size_t max_input_bytes() const { return fuzz_target == FuzzTarget::Rules ? 4096 : 8192 + size_t{200} * size; }
};

}  // namespace assay
