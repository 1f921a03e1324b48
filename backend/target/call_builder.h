// Lays out calls. A target states its convention as data, and overrides `place` for the rules that data cannot give.
#pragma once

#include "backend/ir/alignment.h"
#include "backend/ops/op_table.h"
#include "backend/target/abi.h"

namespace assay {

// The named registers, in order.
std::vector<Register> register_list(const OpTable& ops, std::string_view names);

struct Convention {
  // For one direction: arguments, or results.
  struct Side {
    std::vector<Register> integers;
    std::vector<Register> floats;
    int64_t extend_to = 0;  // A narrower integer or bool is extended to this many bytes.
  };

  unsigned word_size = 8;
  bool big_endian = false;
  Side arguments;
  Side results;
  int64_t reserved_bytes = 0;  // At the caller's stack pointer, before the first stack argument.
};

// By default integers and floats each take the next register of their bank, and then stack slots of at least a word.
// On a 32-bit target a 64-bit integer takes an even pair of registers, or an aligned slot.
class CallBuilder {
 public:
  CallBuilder(const Convention& convention, CallLayout& layout) : convention_(convention), layout_(layout) {}
  virtual ~CallBuilder() = default;

  void lay_out(Type signature);

 protected:
  // Places one scalar leaf, by calling the functions below.
  virtual void place(Type leaf);

  // As an integer, even if it is a float: in integer registers while they last.
  void place_as_integer(Type leaf);
  // Returns false, having done nothing, if the float registers have run out.
  bool place_in_float_register(Type leaf);
  void place_on_stack(Type leaf);

  bool in_results() const { return side_ == &convention_.results; }
  bool in_aggregate() const { return in_aggregate_; }

  size_t next_integer_ = 0;  // Indices into the side's lists.
  size_t next_float_ = 0;
  int64_t next_offset_ = 0;
  Piece piece_;  // The one being placed. `place` may set sign_extended, to extend an unsigned leaf by its top bit.

 private:
  void lay_out_side(std::span<const Field> fields, const Convention::Side& side, std::vector<Piece>& pieces);
  void add(Piece::Part part, Type type, Register reg);
  void add_halves(Register first, Register second);
  void add_whole(Type leaf, Type travels_as, Register reg);
  int64_t size_of(Type type) const { return type->size(convention_.word_size); }

  const Convention& convention_;
  CallLayout& layout_;
  const Convention::Side* side_ = nullptr;
  std::vector<Piece>* pieces_ = nullptr;
  bool in_aggregate_ = false;
};

}  // namespace assay
