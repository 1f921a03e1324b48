// Generates the body of one function, a statement at a time.
//
// Statements take their operands from a pool of the values that dominate them, preferring those that nothing has used.
// When a scope closes, what is still unused flows into a phi or is stored to a global of its own, so that nearly every
// value is observed. Each group of methods below is in the file that it names.
#pragma once

#include "fuzz/gen/draft.h"
#include "fuzz/gen/emitter.h"
#include "fuzz/gen/pool.h"

namespace assay {

class BodyBuilder : private ValueEmitter {
 public:
  // `inner` builds this one's callees. With none, it calls only those that exist already, and external functions.
  BodyBuilder(Draft& draft, BodyBuilder* inner) : draft_(draft), random_(draft.random), inner_(inner) {}

  // `self` is null for a program's main function.
  Function& build(Symbol* symbol, uint32_t size, const Callee* self);

 private:
  static constexpr uint32_t max_depth = 7;         // Of nested statements, and so of recursion.
  static constexpr uint32_t max_repetitions = 96;  // Of any statement, by the loops around it.

  struct Scope {
    size_t values, locals;
  };
  // Running sums, by sort, of values that would otherwise be seen only through ops that may mask them.
  struct Taps {
    std::array<Value*, integer_sorts + 1> sums{};
    uint32_t count = 0;
  };
  // The elements of an array, a slice or a string.
  struct Sequence {
    Value* base;  // A pointer to an array, or the slice or string.
    Value* length;
    Type element;
    int64_t likely_length;  // It is seldom shorter.
  };
  struct Counter {
    Value* phi = nullptr;
    Value* step = nullptr;
    Stem stem = Stem::Add;
  };
  struct LoopFrame {
    JoinLabel header, exit;
    Counter induction, fuel;  // Fuel is absent if the induction variable alone ends the loop.
    bool may_continue = true;
  };

  // body_builder.cpp: statements, scopes and sinks.
  Function& start(Symbol* symbol, uint32_t size, const Callee* self);
  void take_parameters(const Callee* self);
  void statements(uint32_t end);  // Until the function has that many values.
  void statement(uint32_t room);
  bool loses_nothing(uint32_t first_id) const;
  void tap(Value* v, Taps& taps);
  uint32_t nested_end(uint32_t room);
  Value* offer(Value* v, Traits traits = 0);
  Scope open_scope() const { return {pool_.size(), locals_.size()}; }
  void close_scope(const Scope& scope);
  void observe(Value* v);
  void observe_local(const Symbol* local);
  void sink(Value* v);
  void return_results(const Scope& scope);

  // operands.cpp. None of these changes the current block or memory.
  Value* subject();  // A number or a bool to compute with.
  Value* integer_subject();
  Value* variable(Type type);  // Of the type's sort, and seldom a constant.
  Value* variable_or_constant(Type type);
  Value* random_constant(Type type);
  Value* operand(Type type, Traits forbidden = trait::confined);  // Of that type, but for its sign.
  Value* fresh_pointer(Type type, Traits forbidden);
  Value* convert(Value* x, Type type);
  Value* exact(Value* x);
  Value* comparison(Value* x);
  Value* condition();
  Value* rare_condition();
  Value* settled_condition();

  // scalars.cpp: ops from the catalog, and their guards.
  void scalar_statement();
  const ScalarOp& choose_op(const Value* x);
  Value* shift_count(Type shifted, Type type);
  // With `verbatim`, it tries to guard the op without coming between it and its arguments.
  Value* compute(const ScalarOp& op, std::span<Value*> args, bool flag, bool verbatim);
  void offer_results(Value* v);
  Value* member(Value* pair, int64_t index);
  void guard(const ScalarOp& op, const Guard& guard, std::span<Value*> args, bool flag);
  Value* non_zero(Value* x, bool divisor);
  Value* in_range(Value* x, Type integer);
  void select_statement();
  void select_from(Value* x);
  void repeat_statement();

  // late_constants.cpp.
  void late_constant_statement();
  Value* late_constant(Type type, int64_t number);

  // idioms.cpp: what programmers write, and optimisers look for.
  void idiom_statement();
  Value* maybe_widen(Value* x);
  Value* shift_idiom(Value* x);
  Value* bit_idiom(Value* x);
  Value* algebra_idiom(Value* x);
  Value* comparison_idiom(Value* x);
  Value* division_idiom(Value* x);
  Value* width_idiom(Value* x);
  Value* float_idiom(Value* x);
  void carry_chain(Value* x);

  // planting.cpp: the match of a rule.
  friend class Planter;
  void plant_statement();

  // aggregates.cpp.
  void aggregate_statement();
  Value* make_aggregate(Type type);
  Value* make_slice(Type type);
  Value* string_constant();
  void take_apart(Value* whole);
  void reslice(Value* whole);

  // places.cpp: addresses that are not nil. They may start new blocks.
  Value* place(Traits forbidden);
  Value* place_of(Type type, Traits forbidden);
  const Symbol* declare_local(Type type);
  Value* new_local(Type type);
  Value* non_nil(Value* p);
  Value* descend(Value* p);
  Value* field_address(Value* p, size_t field);
  Value* offset_address(Value* p, Type element, int64_t offset);
  Sequence sequence_of(Value* base);
  Value* length_of(const Sequence& sequence);
  Value* some_element(const Sequence& sequence);
  void check_index(const Sequence& sequence, Value* index);
  Value* element_address(const Sequence& sequence, Value* index);
  void pointer_statement();

  // accesses.cpp.
  void access(Value* p);
  Value* read(Value* p);
  void write(Value* p);
  void overlapping_access(Value* p);
  void aliased_accesses();
  void combinable_accesses();
  void indexed_access();
  void block_copy();
  void zero_whole(Value* p);
  void copy_whole(Value* to, Value* from);
  void atomic_statement();
  void marker_statement();
  void use_huge_frame();

  // hazards.cpp.
  struct Hazard;
  Value* risky_pointer();
  void intrude(const Hazard& hazard);
  void hazard_statement();

  // calls.cpp.
  void call_statement(uint32_t room);
  Callee choose_callee(uint32_t room);
  Callee make_callee(Type signature, Type context, bool borrows);
  Value* code_pointer(const Callee& callee);
  ArenaVector<Value*> passed_values(std::span<const Field> fields, Traits forbidden);
  void dereference_large(std::span<Value*> values, std::span<const Field> fields);
  Type result_tuple(Type signature);  // Its results, and memory.
  void take_results(Value* call, Type signature);
  void pressure_statement(uint32_t room);

  // branches.cpp.
  bool take_risk();
  void check(Value* ok, PanicKind kind, Value* index = nullptr, Value* length = nullptr);
  Value* choose(Value* condition, Value* x, Value* y);
  Value* choose_by_branch(Value* condition, Value* x, Value* y);
  void branch_on_condition(const JoinLabel& yes, const JoinLabel& no, int depth);
  void declare_phis(JoinLabel& label, uint32_t count, bool loop);
  void supply(const JoinLabel& label, bool back_edge = false);
  void offer_phis(const JoinLabel& label);
  void leave_to(const JoinLabel& label, const Scope& scope);
  void arm(const JoinLabel& start, JoinLabel& join, uint32_t end);
  void branch_statement(uint32_t room);
  void early_exit(uint32_t room);
  void switch_statement(uint32_t room);
  void use_far_branches();

  // loops.cpp.
  void loop_statement(uint32_t room);
  void counted_loop(uint32_t end, uint32_t max_trips);
  void sequence_loop(Value* base, uint32_t end);
  Counter start_counter(const JoinLabel& header, Value* start, Stem stem, Value* step);
  Value* advance(const Counter& counter);
  void open_loop(LoopFrame& loop);
  void stay_while(Value* condition, const LoopFrame& loop);
  void loop_body(const LoopFrame& loop, uint32_t end, uint32_t trips);
  void continue_loop(const LoopFrame& loop, const Scope& scope);
  void close_loop(const LoopFrame& loop, size_t available);
  void rotate_in_loop(std::span<Value*> values);
  void tangle_statement(uint32_t room);

  // relations.cpp: tests that decide one another.
  void relations_statement();
  Value* near(Value* x);
  Value* related_term(std::span<Value* const> terms);
  Value* related_test(std::span<Value* const> terms);
  void probe(std::span<Value* const> terms);
  void guarded_probes(Value* x);
  void guarded_shift(Value* x);
  void probed_loop(Value* start);
  void range_branches(Value* x);
  void flag_branches(Value* x);

  Draft& draft_;
  Random& random_;
  BodyBuilder* inner_;
  Pool pool_;
  std::vector<const Symbol*> locals_;  // Those in scope, all initialised.
  std::vector<const Symbol*> sinks_;
  FamilyWeights families_{};
  const LoopFrame* loop_ = nullptr;  // The innermost.
  uint32_t size_ = 0;
  uint32_t depth_ = 0;
  uint32_t repetitions_ = 1;
  uint32_t risks_left_ = 0;
  uint32_t line_ = 0;
};

}  // namespace assay
