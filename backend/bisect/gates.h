// Decides, by ASSAYHASH and ASSAYBISECT, which optional changes the compiler makes to a function.
#pragma once

#include <map>
#include <optional>

#include "backend/bisect/hash_match.h"
#include "backend/bisect/pattern.h"

namespace assay {

// Each Compiler has one. A function gets the same answer to the same question every time, and it is logged once.
class Gates {
 public:
  Gates();  // Reads the environment. Raises InputError for a malformed value.

  // Starts on a function. One with no name is the compiler's own, for which every gate is open.
  void enter(std::string_view function);
  bool are_all_open() const { return all_open_; }
  bool optimises() const { return optimises_; }  // What ASSAYHASH says.

  // For a pass to ask just before it makes a change that it could leave out. ASSAYBISECT knows the change by its name
  // and the function's, so the name must not depend on what other changes were made. `place` is only for the report.
  bool allows(std::string_view change, std::string_view place = "") { return all_open_ || decide(change, place); }
  // Whether a hash-match variable of the pass's own, such as "LOOPHASH", chooses the function.
  bool is_chosen_by(std::string_view variable);

  bool silent = false;  // For compiling a function again, after its changes have been logged.

 private:
  struct OwnVariable {
    HashMatch match;
    std::optional<bool> answer;
  };

  bool ask(const HashMatch& match) const;
  bool decide(std::string_view change, std::string_view place);

  HashMatch hash_;
  std::optional<BisectPattern> pattern_;
  std::map<std::string, OwnVariable, std::less<>> own_variables_;

  std::string_view function_;
  bool all_open_ = true;
  bool optimises_ = true;
  std::map<std::string, bool, std::less<>> decisions_;
};

}  // namespace assay
