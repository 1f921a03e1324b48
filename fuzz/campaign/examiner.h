// Turns one failure into a finding: blames it, and reduces it.
#pragma once

#include "fuzz/campaign/blame.h"
#include "fuzz/campaign/checker.h"

namespace assay {

struct Diagnosis {
  const Subject* subject;
  Finding finding;  // Its case stands alone, and has at most one run.
  Culprit culprit;
};

// One for each thread. It costs nothing until there is a failure.
class Examiner {
 public:
  Diagnosis diagnose(const Failure& failure, const std::string& origin);
  // Shrinks the case while it stays the same failure, and then describes the failure afresh. An unmet expectation is
  // left alone, since any change to the function would change what it should give.
  void reduce(Diagnosis& diagnosis);

 private:
  struct Tools {
    explicit Tools(const Subject& subject) : blamer(subject), checker(subject) {}
    Blamer blamer;
    Checker checker;
  };

  Tools& tools_for(const Subject& subject);
  void blame(Diagnosis& diagnosis, const Module& module);
  void attach_stages(Diagnosis& diagnosis, const Module& module);
  std::optional<Failure> recheck(const Diagnosis& diagnosis, const Module& module, uint64_t& effort);
  bool reduce(Diagnosis& diagnosis, bool runs_every_candidate);

  std::map<const Subject*, Tools> tools_;
};

}  // namespace assay
