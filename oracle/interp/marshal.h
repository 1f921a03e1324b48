// How leaves travel in a call: a CallLayout flattened into the form that the interpreter and the guests both follow.
#pragma once

#include "backend/ir/function.h"
#include "backend/target/target.h"
#include "oracle/interp/leaves.h"

namespace assay {

// The journey of one leaf, or of half of one.
struct Transfer {
  uint32_t leaf = 0;   // Among the leaves of all arguments, or of all results.
  uint32_t piece = 0;  // In the CallLayout's list.
  int32_t stack_offset = 0;
  Register reg = no_register;
  uint8_t shift = 0;         // Where in the leaf its bits are.
  uint8_t bytes = 0;         // Of the leaf.
  uint8_t travel_bytes = 0;  // With the sender's extension.
  bool sign_extended = false;

  bool in_register() const { return reg != no_register; }
  // What the sender provides: the part of the leaf, extended.
  uint64_t send(uint64_t leaf_bits) const { return extend(leaf_bits >> shift); }
  // The receiver's share of the leaf, in its place.
  uint64_t receive(uint64_t bits) const { return (bits & byte_mask(bytes)) << shift; }
  bool is_extended(uint64_t bits) const { return extend(bits) == (bits & byte_mask(travel_bytes)); }

 private:
  uint64_t extend(uint64_t bits) const {
    const uint64_t wide = sign_extended ? sign_extend(static_cast<int64_t>(bits), bytes) : bits & byte_mask(bytes);
    return wide & byte_mask(travel_bytes);
  }
};

class Marshalling {
 public:
  // Keeps its storage.
  void compute(const Target& target, Type signature);

  std::vector<Transfer> arguments, results;
  size_t argument_leaves = 0, result_leaves = 0;
  int64_t stack_bytes = 0;

 private:
  CallLayout layout_;
};

}  // namespace assay
