// Sets up what the chosen fuzz target needs, and deals with its failures.
#include "fuzz/engines/harness.h"

#include <fmt/core.h>

#include "backend/source/output.h"
#include "fuzz/engines/feedback.h"
#include "fuzz/engines/program.h"
#include "fuzz/exec/guest.h"

namespace assay {
namespace {

constexpr size_t find_slots = 64;  // A later find replaces an earlier one that nobody has taken yet.

// Unless told otherwise, code runs only where it needs no emulator.
std::vector<std::string> target_names_for(const EngineSettings& settings) {
  std::vector<std::string> names = settings.targets;
  if (names.empty()) names.assign(target_names().begin(), target_names().end());
  if (settings.fuzz_target == FuzzTarget::Native && std::ranges::count(names, host_target_name()) != 0)
    return {std::string(host_target_name())};
  return names;
}

}  // namespace

Harness::Harness(EngineSettings settings) : settings_(std::move(settings)) {
  if (settings_.fuzz_target == FuzzTarget::Rules) rule_reader_.emplace(generic_ops());
  if (is_parser(settings_.fuzz_target)) return;
  std::vector<SourceFile> rules;
  for (const std::string& path : settings_.rule_paths) rules.push_back(store_.read(path));
  size_t rule_count = 0;
  for (const std::string& name : target_names_for(settings_)) {
    const Subject& subject = subjects_.emplace_back(find_target(name), rules);
    benches_.emplace_back(subject, rule_count);
    rule_count += subject.rules.size();
  }
  if (settings_.fuzz_target == FuzzTarget::Native) checker_.emplace(subjects_);
}

std::string Harness::dispatch(const SourceFile& file) {
  if (settings_.fuzz_target == FuzzTarget::Ssa) return test_ssa_parser(file);
  if (settings_.fuzz_target == FuzzTarget::Rules) return test_rules_parser(file);
  const std::unique_ptr<Module> program = read_program(file.text);
  forget_edges();  // Reading is another target's concern.
  if (program == nullptr) return "";
  if (settings_.traces) {
    for (Workbench& bench : benches_) bench.trace(*program);
  }
  if (settings_.fuzz_target == FuzzTarget::Allocator) return test_allocator(*program);
  if (settings_.fuzz_target == FuzzTarget::Native) return test_native(*program);
  return test_pipeline(*program, std::hash<std::string_view>()(file.text));
}

std::string Harness::test(std::string_view input) {
  SourceStore store;
  try {
    return dispatch(store.add("input", std::string(input)));
  } catch (const PassFault& fault) {
    return fmt::format("in pass \"{}\": {}", fault.pass, fault.what());
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    if (!is_parser(settings_.fuzz_target)) return error.what();
    return message.starts_with("input:") ? "" : fmt::format("an error has no position: {}", message);
  }
}

void Harness::run(std::string_view input) {
  const std::string failure = test(input);
  if (failure.empty()) return;
  if (!settings_.finds.empty()) {
    const size_t slot = std::hash<std::string_view>()(input) % find_slots;
    return write_file(fmt::format("{}/failure-{}", settings_.finds, slot), input);
  }
  fmt::print(stderr, "{}{}\n", failure_marker, failure);
  std::abort();
}

}  // namespace assay
