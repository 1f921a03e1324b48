// Lays a literal out as scalars in memory. What memory is, and how a pointer into it is written, is the subclass's.
#pragma once

#include "backend/ir/symbol.h"

namespace assay {

class LiteralWriter {
 public:
  // A place is a byte's position, in whatever numbering `allocate` uses. This one stands for a plain list of leaves.
  static constexpr int64_t in_list = -1;

  explicit LiteralWriter(unsigned word_size) : word_size_(word_size) {}
  virtual ~LiteralWriter() = default;

  void write(const Literal& literal, Type type, int64_t place);  // Not for an Alias.

 protected:
  virtual void put(Type leaf, int64_t place, uint64_t bits) = 0;
  virtual void put_pointer(Type leaf, int64_t place, int64_t target) = 0;
  virtual void put_pointer(Type leaf, int64_t place, const Symbol* global, int64_t offset) = 0;
  virtual int64_t allocate(Type type, uint64_t count, bool read_only) = 0;

  const unsigned word_size_;

 private:
  void write_elements(std::span<const Literal> items, Type element, int64_t count, int64_t place);
  void write_header(Type type, int64_t place, int64_t target, uint64_t length);
  void write_composite(const Literal& literal, Type type, int64_t place);
  void write_string(std::string_view text, Type type, int64_t place);
};

// How far into its global an Address points.
int64_t offset_in_global(const Literal& address, unsigned word_size);

}  // namespace assay
