// Images of calls: a target's registers and stack arguments as bytes, written and read by its calling convention.
#pragma once

#include "fuzz/exec/protocol.h"
#include "oracle/interp/marshal.h"

namespace assay {

// A register is found by its bank and hardware number. On arm, a float register whose name starts with S is that
// single-precision register, and any other is a D register, with a float32 in its low half.
class CallImages {
 public:
  explicit CallImages(const Target& target);

  // The image is junk everywhere else.
  void write(std::span<uint8_t> image, std::span<const Transfer> transfers, std::span<const uint64_t> leaves,
             Junk& junk) const;
  // Returns how the sender broke the convention, or "".
  std::string read(const uint8_t* image, std::span<const Transfer> transfers, std::span<uint64_t> leaves) const;

  uint64_t stack_pointer(const uint8_t* image) const;
  void set_stack_pointer(uint8_t* image, uint64_t value) const;
  const RegisterInfo* changed_saved_register(const uint8_t* before, const uint8_t* after) const;  // Or null.
  // By hardware number: what a call may overwrite.
  uint32_t caller_saved(RegisterBank bank) const { return caller_saved_[static_cast<size_t>(bank)]; }

 private:
  struct Slot {
    uint32_t offset, bytes;
  };

  uint32_t offset_of(const Transfer& transfer) const;
  bool is_boxed(const Transfer& transfer) const;

  const Target& target_;
  bool big_endian_;
  bool high_float32_;        // A float32 is the high half of its register.
  bool boxed_float32_;       // The other half is all ones.
  std::vector<Slot> slots_;  // By Register.
  std::array<uint32_t, 2> caller_saved_{};
};

}  // namespace assay
