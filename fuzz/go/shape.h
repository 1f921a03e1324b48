// What a reduced case computes, by which to know its fault in other programs when no pass can be turned off for it.
#pragma once

#include <set>

#include "backend/ir/module.h"

namespace assay {

class Shape {
 public:
  Shape(const Module& reduced, unsigned word_size);

  std::string describe() const;  // Its ops.
  // Whether another reduced case has one of the same ops on the same op's result, or the op that this one has alone.
  bool is_in(const Module& other, unsigned word_size) const;
  // The case, with what each such value held in its one run in the value's place. Empty if it has none.
  std::string cut_from(const std::string& text, const Target& target) const;

 private:
  bool matches(const Value* v, unsigned word_size) const;

  std::set<std::string> ops_;                            // Those on numbers; or if there are none, all.
  std::set<std::pair<std::string, std::string>> links_;  // An op on numbers, and one that gives it an operand.
  bool computes_ = false;
};

}  // namespace assay
