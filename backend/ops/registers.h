// Registers, as a target's op table declares them, and what an op asks of the allocator.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace assay {

using Register = uint8_t;       // An index into OpTable::registers(); a table has at most 64.
using RegisterMask = uint64_t;  // One bit for each Register.

constexpr Register no_register = 0xff;
constexpr RegisterMask mask_of(Register r) { return RegisterMask{1} << r; }

enum class RegisterBank : uint8_t { Integer, Float };

struct RegisterInfo {
  std::string name;
  RegisterBank bank;
  uint8_t number;  // As the hardware encodes it.
};

struct RegisterConstraints {
  // Indexed by argument and by result; 0 for memory and flags.
  std::array<RegisterMask, 6> inputs{};
  std::array<RegisterMask, 2> outputs{};
  // Overwritten by the op. An input may sit in one of them, and is then lost.
  RegisterMask clobbers = 0;
  bool result_in_arg0 = false;      // The first result overwrites the first argument.
  bool result_not_in_args = false;  // Results are written before the last argument is read.
};

}  // namespace assay
