// What the interpreter keeps for each leaf: its bits, and how far they can be trusted.
#pragma once

#include <string>

#include "backend/ir/value.h"

namespace assay {

// How closely a run is watched. Preconditions, and that each access is to some object, are checked at every level.
enum class Rigour : uint8_t {
  Concrete,  // Compiled copies of a valid input. Nothing is tainted: whatever is unspecified is junk.
  Values,    // An input past Stage::Source, which treats addresses as numbers and copies padding through registers.
  Exact,     // An input at Stage::Source.
};

enum class Taint : uint8_t {
  None,
  Address,  // Good as a pointer into its object, but not as a number.
  Nan32,    // Good as a float, but not as bits.
  Nan64,
  // The rest are good for nothing but being computed and copied.
  OutOfRange,
  NanBits,
  AddressBits,
  Uninitialised,
  Unreached,  // The run panics before this is computed. Never stored in memory.
};

// A taint, with the object of an Address, or else the value that it comes from.
class Tag {
 public:
  Tag() = default;
  Tag(Taint taint, const Value* origin)
      : bits_(reinterpret_cast<uintptr_t>(origin) << 4 | static_cast<uint8_t>(taint)) {}
  static Tag address(uint64_t object) { return Tag(object << 4 | static_cast<uint8_t>(Taint::Address)); }

  Taint taint() const { return static_cast<Taint>(bits_ & 15); }
  uint64_t object() const { return bits_ >> 4; }
  const Value* origin() const { return reinterpret_cast<const Value*>(bits_ >> 4); }
  bool is_address() const { return taint() == Taint::Address; }
  bool is_nan() const { return taint() == Taint::Nan32 || taint() == Taint::Nan64; }
  explicit operator bool() const { return bits_ != 0; }
  bool operator==(const Tag&) const = default;

  // What is left when `user` looks at the bits.
  Tag exposed(const Value* user) const {
    return is_address() ? Tag(Taint::AddressBits, user) : is_nan() ? Tag(Taint::NanBits, origin()) : *this;
  }

 private:
  explicit Tag(uint64_t bits) : bits_(bits) {}

  uint64_t bits_ = 0;
};

struct Cell {
  uint64_t bits = 0;
  Tag tag;
};

// Thrown to end a run. The interpreter adds the function and the value.
struct InvalidRun {
  std::string cause;
  bool is_precondition = false;
};
struct AbandonedRun {
  std::string cause;
};

}  // namespace assay
