// Go's untyped constants: exact rational numbers.
#pragma once

#include <memory>
#include <optional>

#include "backend/lang/lexer.h"

namespace assay::lang {

struct Rational;

// An integer that fits in `small` is always kept there.
struct Constant {
  int64_t small = 0;
  const Rational* big = nullptr;
};

bool is_float_literal(std::string_view literal);
bool is_integer(Constant x);
int compare(Constant x, Constant y);
bool fits(Constant x, unsigned bits, bool is_signed);
uint64_t bits_from(Constant x, unsigned low);                   // 64 bits of an integer's two's complement.
std::optional<uint64_t> float_bits(Constant x, unsigned bits);  // Rounded to nearest even; nothing if too large.
std::string to_string(Constant x);

// Does arithmetic, and owns the large results.
class ConstantPool {
 public:
  static constexpr unsigned max_bits = 10000;

  ConstantPool();
  ~ConstantPool();

  Constant parse(std::string_view literal);
  // Any arithmetic operator. Division is exact unless `truncate` is set.
  Constant apply(TokenKind operation, Constant x, Constant y, bool truncate, const char* at);

 private:
  struct Storage;
  std::unique_ptr<Storage> storage_;
};

}  // namespace assay::lang
