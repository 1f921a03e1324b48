// The types and signatures of one program.
#pragma once

#include "backend/ir/type.h"
#include "fuzz/gen/random.h"

namespace assay {

// A TypeTable never forgets a type, so programs take theirs from a finite family. A palette is a function of its
// number, and each has its own few kinds of type, so that they meet often.
class Palette {
 public:
  static constexpr uint32_t count = 256;
  // Signatures grow with their numbers. The results of an external one have no pointers.
  static constexpr uint32_t signature_count = 10, external_signature_count = 4;

  void reset(TypeTable& table, uint32_t number);

  Type scalar(Random& random) const { return random.among(scalars_); }  // A number or a bool.
  Type integer(Random& random) const { return random.among(integers_); }
  Type value_type(Random& random) { return value_type(random.below(values_.size())); }      // It fits SSA.
  Type memory_type(Random& random) { return memory_type(random.below(memories_.size())); }  // An array or a struct.
  Type signature(uint32_t number, bool external);

 private:
  Type value_type(uint32_t number);
  Type memory_type(uint32_t number);
  Type make_aggregate(Random& random, int depth);
  Type make_part(Random& random, int depth);
  Type make_struct(Random& random, uint32_t field_count, int depth, bool with_arrays);
  Type make_array(Random& random, int depth);
  Type make_passed(Random& random, bool pointers);

  TypeTable* table_ = nullptr;
  uint32_t number_ = 0;
  uint32_t aggregate_share_ = 0;  // In percent.
  uint32_t pointer_share_ = 0;
  std::array<Type, 8> scalars_{};
  std::array<Type, 4> integers_{};
  std::array<Type, 10> values_{};  // These and the next are made on first use.
  std::array<Type, 4> memories_{};
};

inline constexpr std::array integer_types = {types::int8,  types::int16,  types::int32,  types::int64,
                                             types::uint8, types::uint16, types::uint32, types::uint64,
                                             types::int_,  types::uint,   types::uintptr};

}  // namespace assay
