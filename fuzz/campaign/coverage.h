// Which passes changed a function, and which ops appeared, in a campaign.
#pragma once

#include <mutex>

#include "fuzz/campaign/subject.h"

namespace assay {

// Threads share it.
class Coverage {
 public:
  explicit Coverage(const Subjects& subjects);

  // A machine op counts only if it is still there when the function is encoded.
  void note_encoded(const Function& f);
  // Compiles the module again, looking at each pass's work, unless every pass and generic op has been seen.
  void watch_passes(const Module& module);

  CoverageReport report() const;

 private:
  struct Watched {
    explicit Watched(const Subject& subject)
        : compiler(subject.target, subject.rules), ops(subject.target.ops->size()) {}
    Compiler compiler;
    std::vector<bool> ops;
  };

  uint64_t note_generic_ops(const Function& f);

  mutable std::mutex mutex_;
  std::deque<Watched> targets_;
  std::vector<bool> generic_ops_, passes_;
};

}  // namespace assay
