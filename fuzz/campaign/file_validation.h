// Validates the functions of files, with the fuzzer's inputs as the first runs to try on a step that is not proved.
#pragma once

#include "oracle/validate/pipeline_validator.h"

namespace assay {

// The function's own runs, then boundary runs, which are made only if they are asked for.
PipelineValidator::Tests tests_for(const Function& f);

struct FileValidation {
  std::vector<const Target*> targets;
  std::vector<std::string> functions;  // Empty for all.
  std::vector<std::string> rule_paths;
  std::vector<SourceFile> rules;
  ValidationLimits limits;
  unsigned jobs = 1;
  std::string case_folder;
  std::function<void(size_t done, size_t total)> progress;  // May be empty.
};

// Each pass on each function. Saves a case for each step at fault.
ValidationReport validate_passes(const std::string& path, const Module& module, const FileValidation& options);
// Each function of `after` against that of `before` with its name. Changes both modules.
ValidationReport validate_pair(const std::string& before_path, Module& before, const std::string& after_path,
                               Module& after, const FileValidation& options);

}  // namespace assay
