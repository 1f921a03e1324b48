// What Go's compiler says of the rewrites that it makes, and so which of its rules may have fired.
#pragma once

#include "fuzz/go/go_rules.h"

namespace assay {

class RewriteLog {
 public:
  RewriteLog(const GoPlatform& platform, const Trial& trial);  // Compiles it once more.

  // Go names no rule, only the value before and after. So this goes by the ops of the rule's root, of its result, and
  // of those of the root's arguments that the log has shown.
  bool may_have_fired(const GoRule& rule) const;

 private:
  struct Rewrite {
    std::string from, to;
    std::vector<std::string> arguments;  // Their ops; empty where unknown.
  };

  std::vector<Rewrite> rewrites_;
};

}  // namespace assay
