// Runs the fuzz targets, for either engine.
#pragma once

#include "fuzz/campaign/checker.h"
#include "fuzz/engines/mutator.h"
#include "fuzz/engines/workbench.h"

namespace assay {

class Harness {
 public:
  // Raises InputError. It starts no process or thread, so that an engine may fork afterward.
  explicit Harness(EngineSettings settings);

  // What is wrong with Assay on this input. Empty if nothing is, or if the target has no use for the input.
  std::string test(std::string_view input);
  // The same, but a failure is saved or aborts, as the settings say.
  void run(std::string_view input);

 private:
  // The targets, in targets.cpp.
  std::string test_pipeline(const Module& program, size_t hash);
  std::string test_allocator(const Module& program);
  std::string test_native(const Module& program);
  static std::string test_ssa_parser(const SourceFile& file);
  std::string test_rules_parser(const SourceFile& file) const;

  std::string dispatch(const SourceFile& file);

  EngineSettings settings_;
  SourceStore store_;
  Subjects subjects_;
  std::deque<Workbench> benches_;  // One for each subject.
  std::optional<Checker> checker_;
  std::optional<RuleReader> rule_reader_;
};

}  // namespace assay
