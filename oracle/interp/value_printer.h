// Reads values out of a run's memory, and writes them as Go literals.
#pragma once

#include "oracle/interp/leaves.h"
#include "oracle/interp/outcome.h"

namespace assay {

// Removes the leaves of one value from the front of the list, and returns them.
inline std::span<const uint64_t> take_leaves(std::span<const uint64_t>& leaves, Type type) {
  const std::span<const uint64_t> taken = leaves.first(count_leaves(type));
  leaves = leaves.subspan(taken.size());
  return taken;
}

class ValuePrinter {
 public:
  // If it follows pointers, strings, slices and pointers to fresh objects are shown by what `memory` holds for them.
  ValuePrinter(const Invocation& invocation, const Machine& machine, std::span<const uint8_t> memory,
               bool follow_pointers)
      : invocation_(invocation), machine_(machine), memory_(memory), depth_(follow_pointers ? 3 : 0) {}

  std::string list(std::span<const Field> fields, std::span<const uint64_t> leaves) const;  // "1, true"
  static std::string list(std::span<const Field> fields, std::span<const Literal> literals);
  std::string leaf(Type type, uint64_t bits) const;

  struct Place {
    std::string name;  // "table[2].next", or "object1+17" where there is no leaf.
    Type leaf;         // That covers the address; or null.
    uint64_t address;  // Of the leaf.
  };
  // It looks no deeper than a part of type `stop` that starts at the address.
  Place place_of(uint64_t address, Type stop = nullptr) const;

  // Nothing, unless all the bytes are in one object.
  std::optional<std::vector<uint64_t>> leaves_at(uint64_t address, Type element, uint64_t count) const;
  std::optional<std::string> text_at(uint64_t address, uint64_t length) const;

 private:
  std::string value(Type type, std::span<const uint64_t> leaves) const;
  std::string elements(Type element, std::span<const uint64_t> leaves) const;
  std::string pointer(Type type, uint64_t address) const;
  ValuePrinter deeper() const;

  const Invocation& invocation_;
  const Machine& machine_;
  std::span<const uint8_t> memory_;
  int depth_;  // How many more pointers to follow.
};

}  // namespace assay
