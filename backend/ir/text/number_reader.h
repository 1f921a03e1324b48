// Reads Go's literals for numbers, bools and strings.
#pragma once

#include "backend/source/scanner.h"

namespace assay {

// Written signed or unsigned; the result is sign-extended from `bits`.
int64_t read_integer(Scanner& in, unsigned bits);
int64_t read_count(Scanner& in, int64_t limit, std::string_view what);  // From 0 to the limit.
bool read_bool(Scanner& in);
// The bit pattern. -0 is negative, and NaN(0x7ff0000000000001) gives a NaN's bits.
uint64_t read_float(Scanner& in, unsigned bits);
std::string read_string(Scanner& in);

constexpr uint64_t plain_nan(unsigned bits) { return bits == 32 ? 0x7fc00000 : 0x7ff8000000000000; }

}  // namespace assay
