// Follows the write barriers that a step adds. They may change nothing but the log, and while the flag is on, the old
// and the new pointer of each slot that is written outside the stack must have been logged since the last call.
#pragma once

#include "oracle/validate/walk/side.h"

namespace assay::validation {

class BarrierAudit {
 public:
  explicit BarrierAudit(Attempt& attempt) : attempt_(attempt), flag_(attempt.graph.fresh(1)) {}

  Term make_room(const Site& site, int64_t entries);
  // The value of a load of the flag, or None for a load of anything else.
  Term flag_at(const Address& address, int64_t size) const;
  // Whether the store is to the log. All of these raise Unproved.
  bool logs(const Site& site, const Address& address, Term value);
  // Of `size` bytes that hold values of `type`. `before` and `after` are the heap around the write.
  void check_write(const Site& site, const Address& address, int64_t size, Type type, Term before, Term after);
  void forget(Paths paths);  // At a call, or at a loop's entry.

 private:
  void check_logged(const Site& site, std::span<const Term> pointers, std::string_view which);

  Attempt& attempt_;
  const Term flag_;
  absl::flat_hash_map<Term, std::vector<Paths>> rooms_;  // Where each entry has been filled.
  absl::flat_hash_map<Term, Paths> logged_;
};

}  // namespace assay::validation
