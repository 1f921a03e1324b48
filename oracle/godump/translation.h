// Turns a dump into a function of the IR that means the same. translation.cpp has the graph and the plain ops, and
// translation_calls.cpp arguments, calls and panics.
#pragma once

#include "oracle/godump/scope.h"

namespace assay::godump {

struct TranslationOptions {
  Stage stage = Stage::Source;
  bool assumes_facts = false;  // A run is invalid unless its lengths and pointers are as Go promises.
  // It is also invalid if it gets pointers from the runtime, for which the interpreter would make up impossible ones.
  bool screens_runs = false;
  bool needs_pointer_maps = false;  // Otherwise what is zeroed or moved may be of an unknown type.
};

// Values keep their labels. It checks what the validator and the interpreter need in order not to fail themselves, and
// no more, since Go gives values loose types. Raises Unmodelled and Objection.
class Translation {
 public:
  Translation(Scope& scope, const TranslationOptions& options, Function& f);
  void translate(const Dump& dump);

 private:
  static constexpr uint32_t label_step = 8 * Dump::label_limit;

  void make_blocks(const Dump& dump);
  void end_block(const DumpBlock& block);
  void check_order() const;

  Value* value_labelled(uint32_t label) const;
  Value* argument(const DumpValue& text, size_t index) const;
  void become(Value* v, Op op, const DumpValue& text) const;
  Value* add(Op op, Type type, std::initializer_list<Value*> arguments = {}, int64_t aux_int = 0,
             const void* aux = nullptr);
  Op op_named(std::string_view name) const { return go_.ops.find(name).back(); }
  void add_value(const DumpValue& text);
  bool convert_wide_move(Value* v, const DumpValue& text);
  void give_meaning(Value* v, const DumpValue& text);
  void give_aux(Value* v, const DumpValue& text, const Dialect::Found& found);
  std::pair<const Symbol*, int64_t> address_of(const std::string& name);
  void settle_aggregate(Value* v) const;
  void check_types(const Value* v) const;

  bool convert_call(Value* v, const DumpValue& text);
  bool convert_argument(Value* v, const DumpValue& text);
  const Symbol* stack_arguments();
  void extend(Value* v);
  void load_argument(Value* v, int64_t offset);
  bool convert_bounds_panic(Value* v, const DumpValue& text);

  void check_pieces(std::span<const Piece> pieces, std::span<const Field> values, std::span<const Type> given,
                    std::string_view what) const;
  void check_return(const Value* results) const;
  void convert_barrier(Value* v, const DumpValue& text);
  void convert_allocation(Value* v, const DumpValue& text);
  void assume_lengths(Value* v);
  void assume_arithmetic_avoids_nil(Block* block);

  Scope& scope_;
  const GoTarget& go_;
  const TranslationOptions options_;
  Function& f_;
  const unsigned word_size_;
  std::map<uint32_t, Value*> values_;
  std::map<uint32_t, Block*> blocks_;
  std::map<uint32_t, const DumpValue*> allocations_;  // Calls, by label.
  ByName<const Symbol*> locals_;
  const Symbol* stack_arguments_ = nullptr;
  Value *stack_pointer_ = nullptr, *entry_memory_ = nullptr;  // Of its own, which come before all others.
  Block* block_ = nullptr;
  uint32_t next_label_ = 0;  // What is added for a value has labels that follow from that value's.
};

}  // namespace assay::godump
