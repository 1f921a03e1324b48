// The fuzz targets. Each returns what is wrong, or nothing; it may also raise, or die.
#include <fmt/core.h>

#include "backend/ir/text.h"
#include "fuzz/engines/feedback.h"
#include "fuzz/engines/harness.h"
#include "fuzz/engines/program.h"

namespace assay {

// The interpreter must make the same of the allocated code as of the source. Verifying after each pass is costly, so
// the input's hash picks one target for that. A user's rules are also judged before a later pass can hide their work.
std::string Harness::test_pipeline(const Module& program, size_t hash) {
  const Workbench& chosen = benches_[hash % benches_.size()];
  for (Workbench& bench : benches_) {
    std::string detail;
    if (&bench == &chosen && !settings_.rule_paths.empty()) {
      bench.compile(program, find_pass("opt"));
      detail = bench.difference(program);
    }
    bench.compile(program, pipeline().size() - 1, &bench == &chosen);
    if (detail.empty()) detail = bench.difference(program);
    if (!detail.empty()) return fmt::format("miscompile on {}: {}", bench.subject().target.name(), detail);
  }
  return "";
}

// The allocation must be right on every path. Only the edges of the passes from there on guide the engine.
std::string Harness::test_allocator(const Module& program) {
  for (Workbench& bench : benches_) bench.compile(program, find_pass("schedule"));
  forget_edges();
  for (Workbench& bench : benches_) bench.finish_closely();
  return "";
}

// The machine code must do what the interpreter does.
std::string Harness::test_native(const Module& program) {
  for (Workbench& bench : benches_) bench.compile(program, pipeline().size() - 1);  // For the rule counters.
  const Job job{&program, program.runs, false, program_fuel};
  const Tally tally = checker_->check({&job, 1});
  if (tally.failures.empty()) return "";
  return fmt::format("miscompile on {}: {}", tally.failures[0].subject->target.name(), tally.failures[0].detail);
}

// A file is refused with a position, or else it prints as a file that reads back as the same.
std::string Harness::test_ssa_parser(const SourceFile& file) {
  const std::string printed = to_string(*parse_module(file));
  try {
    return to_string(*parse_module({"printed", printed})) == printed ? "" : "a printed file reads back as another";
  } catch (const InputError& error) {
    return fmt::format("a printed file is refused: {}", error.what());
  }
}

// A file is refused with a position, or else each of its rules knows its place.
std::string Harness::test_rules_parser(const SourceFile& file) const {
  const auto is_placed = [](const Rule& rule) { return rule.position.line != 0; };
  return std::ranges::all_of(rule_reader_->read(file), is_placed) ? "" : "a rule has no position";
}

}  // namespace assay
