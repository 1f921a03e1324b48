// Decides which values of a function get a variable, which are written where they are used, and which addresses and
// checks Go's own indexing can stand for.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "backend/ir/function.h"

namespace assay {

class ValuePlan {
 public:
  explicit ValuePlan(const Function& f);

  std::span<const Value* const> order(const Block& block) const { return orders_[block.id]; }  // Without phis.
  bool is_used(const Value* v) const { return uses_[v->id].count != 0; }
  bool is_inlined(const Value* v) const { return uses_[v->id].inlined; }

  // sequence[index], where the sequence is a slice, a string, or a pointer to an array.
  struct Element {
    const Value* sequence;
    const Value* index;
  };
  // What an address is the address of, if that index is sure to be in range; or null.
  const Element* element_at(const Value* address) const;
  // The element whose bounds check the block's terminator is, with the panic of its second successor; or null.
  const Element* element_checked_by(const Block& block) const;

 private:
  // All the places where a value is read. A place is a block, and how many writes to memory come before it there.
  struct Uses {
    uint32_t count = 0;
    const Block* block = nullptr;  // Null if the reader wants a variable.
    uint32_t writes = 0;
    uint32_t depth = 0;  // In the deepest expression.
    bool inlined = false;
  };

  void find_elements();
  void find_element(const Value* address, std::span<const Block* const> guards);
  void plan(const Block& block);
  void use(const Value* v, const Uses& place);
  void use_operands(const Value* v, const Uses& place);
  bool is_free_to_repeat(const Value* v) const;

  const Function& f_;
  std::vector<std::vector<const Value*>> orders_;  // By block id.
  std::vector<Uses> uses_;                         // By value id.
  std::vector<bool> addressed_;                    // By stack symbol.
  absl::flat_hash_map<const Value*, Element> elements_;
  absl::flat_hash_map<const Block*, Element> checks_;
};

bool is_go_constant(const Value* v);  // Whether Go's front end may compute with it, by other rules than at run time.
bool is_alias(const Value* v);        // Whether it is its first argument.
// Go checks the base of &p.f and &p[i] for nil, which FieldPtr and PtrIndex do not.
bool is_never_nil(const Value* p);
const Value* returned_by(const Block& block);  // Its MakeResult, or its memory.

}  // namespace assay
