// Writes a rule's pattern among a function's statements, valid whatever constants the pattern has.
//
// A pattern's memory is a buffer of integers, so any access of it is valid if it is aligned and in range. A leaf may be
// pinned: loaded from a global that nothing else touches, so that its value is known here and not to the compiler.
// Whatever is added to a pointer is pinned, so every offset is known. Each group of methods is in the file it names.
#pragma once

#include "fuzz/gen/body_builder.h"
#include "fuzz/gen/rule_pattern.h"

namespace assay {

class Planter {
 public:
  // planting.cpp. It draws the pattern's constants and types, and is good for one of the two calls below.
  Planter(BodyBuilder& builder, const RulePattern& pattern, bool may_miss);

  void plant_statement(bool is_favoured);
  // A program of its own, with runs, whose function has the leaves as parameters.
  const Function& plant_function();

 private:
  // On 32-bit and on 64-bit targets.
  using Known = std::optional<std::array<int64_t, 2>>;
  // A pointer that comes from a buffer, though it may be far outside it.
  struct Address {
    Value* value = nullptr;
    int64_t offset = 0;          // From the buffer's start.
    Symbol* contents = nullptr;  // The buffer, if its initial value is this pattern's to set.
  };
  struct Planted {
    Value* value = nullptr;
    Type parameter = nullptr;  // The type of a leaf that is one.
    Address address;
    Value* place = nullptr;  // Instead of an address, for what a buffer cannot hold.
  };

  // planting.cpp: the leaves, and the root.
  Type type_of(size_t node) const;
  bool is_number_leaf(size_t node) const;
  void plant_leaves();
  Value* number_leaf(size_t node);
  Type carrier_of(size_t node);
  int64_t draw_leaf(Type type);
  Value* pin(Type type, int64_t bits);
  Known known(const Value* v);
  void plant_root(bool is_favoured);

  // planted_values.cpp.
  Value* value(size_t node, Type type);
  Value* plant(size_t node);
  Value* scalar(size_t node);
  Value* member(size_t node);
  Value* aggregate(size_t node);
  Value* part(size_t node);
  Value* length(size_t node, int64_t most);

  // planted_memory.cpp: pointers, and accesses.
  Type buffer_type() const;
  bool is_derived_pointer(size_t node) const;
  Value* index(size_t node);
  Address new_buffer(bool read_only);
  Address base(size_t node, int64_t offset, bool fits);
  Address pointer(size_t node, int64_t offset, int64_t size, int64_t alignment);
  Address address(size_t node, int64_t size, int64_t alignment);
  Value* place(size_t node, Type type);
  void plant_addresses();
  Value* compared_pointer(size_t node);
  void plant_memory(size_t node);
  Value* load(size_t node);
  void store(size_t node);
  void block_copy(size_t node);

  BodyBuilder& builder_;
  Random& random_;
  const RulePattern& pattern_;
  std::span<const PatternNode> nodes_;
  PatternInstance instance_;
  bool pins_all_;
  std::vector<Planted> planted_;  // By node.
  std::vector<std::pair<const Value*, Known>> known_;
  std::optional<int64_t> last_leaf_;
  std::optional<Address> last_buffer_;
};

}  // namespace assay
