// Runs a function symbolically, on all of its paths at once. A value is the terms of its leaves, and a memory has one
// leaf for each region. walk_blocks.cpp has control flow, walk_values.cpp ops, and walk_calls.cpp the convention.
#pragma once

#include "oracle/interp/block_order.h"
#include "oracle/validate/walk/barrier_audit.h"

namespace assay::validation {

class Walker {
 public:
  // `other` is the step's other function. Raises GiveUp, and whatever the side does.
  Walker(Attempt& attempt, const Outline& own, const Outline& other, Side& side);
  void walk();

 private:
  using Leaves = std::vector<Term>;
  struct Slot {
    uint32_t first = 0, count = 0;  // In `leaves_`.
    uint32_t time = 0, visits = 0;
    Paths paths = no_paths;
    Term whole = Term::None;          // The register that a machine op leaves, if it is wider than the value.
    Paths with_pointers = all_paths;  // Where no pointer that it depends on fails a nil check in its block.
  };
  struct Arrival {
    Paths paths;
    Leaves phis;
  };
  struct BlockState {
    std::vector<Arrival> arrivals;
    std::vector<Arrival> starts;  // Of a cycle's entry: the arrivals that this iteration began with.
    bool is_entry = false;
  };

  void walk_items(const Cycle& cycle);
  void walk_iteration(const Cycle& cycle);
  Paths arriving_at(const Cycle& cycle);
  Arrival merge(std::span<const Arrival> arrivals);
  Term merge_arms(std::vector<Arm>& arms);
  Term entry_taken(const Cycle& cycle);
  void cut(const Cycle& cycle);
  std::vector<Term> limits_of(const Value* phi, const Cycle& cycle);
  void unroll(const Cycle& cycle);
  std::vector<const Value*> used_outside(const Cycle& cycle) const;
  void walk_block(const Block& block);
  Paths paths_of(const Value* v, Paths stretch, std::span<const Value* const> checked);
  void leave_block(const Block& block);
  void follow(const Edge& edge, Paths paths);

  void start(const Value* v, Paths paths);
  void define(const Value* v);
  void compute(const Value* v);
  void apply(Op op, const Value* v, std::span<const Term> operands);
  Term aux_input(const Value* v, unsigned width);
  Term ask_host(const Meaning& meaning, const TermNode& query, std::span<const Term> operands);
  Term apply_to_memory(const Value* v, const TermNode& node, std::span<const Term> operands, Leaves& memory);
  void load_value(const Value* v);
  void store_value(const Value* v);
  void forget_variable(const Value* v);
  void check_nil(const Value* v);
  void assume_offsets_keep_pointer(const Value* pointer, unsigned depth);

  std::span<const Term> leaves_of(const Value* v) const;
  Leaves memory_of(const Value* v) const;
  size_t leaf_count(Type type) const;
  unsigned bits_of(Type scalar) const;
  Term junk(unsigned width);
  Term resized(Term term, unsigned width);
  Term fitted(Term term, Type type);
  Term read(const Value* v, unsigned width);
  void append(const Value* v, Type type, Leaves& leaves);
  int64_t alignment_for(int64_t size, bool is_float) const;
  Address place(const Address& address, int64_t size, int64_t alignment, bool writes, Type type = nullptr);
  Term load(const Leaves& memory, const Address& address, int64_t size, int64_t alignment);
  void store(Leaves& memory, const Address& address, Term value, int64_t alignment, Type type = nullptr);
  void store_leaves(Leaves& memory, const Address& address, Type type, std::span<const Term> leaves);
  void expose(Term term) { attempt_.setting.escaped |= graph_.regions_in(term); }

  void enter_function();
  void read_argument(const Value* v);
  void call(const Value* v);
  void call_routine(const Value* v);
  Leaves make_call(Event& event, Leaves& memory);
  void panic(PanicKind kind, const Value* v, Paths paths);
  void leave_function(const Value* results);
  const Marshalling& marshalling_for(Type signature);
  Leaves gather(std::span<const Transfer> transfers, std::span<Value* const> registers, const Address& area,
                const Leaves& memory);
  void scatter(std::span<const Transfer> transfers, std::span<const Term> leaves, const Address& area, Leaves& memory);
  Term piece_of(std::span<const Term> leaves, const Transfer& transfer);
  void meet(Event& event);

  Attempt& attempt_;
  Graph& graph_;
  Guards& guards_;
  StackFrame& frame_;
  const Outline &own_, &other_;
  const Function& f_;
  Side& side_;
  const bool is_before_;
  const unsigned word_size_;
  std::optional<BarrierAudit> audit_;

  BlockOrder order_;
  std::vector<Slot> slots_;
  std::vector<BlockState> blocks_;
  Leaves leaves_, made_, entry_memory_, copies_;
  std::deque<CutLoop> loops_;
  int32_t loop_ = -1;
  uint32_t time_ = 0;
  Paths here_ = all_paths;  // Those that have come this far in the block.
  Site site_{};
  absl::flat_hash_map<uint32_t, uint32_t> junk_counts_;                             // By label.
  absl::flat_hash_map<const Value*, std::vector<const Value*>> addressed_results_;  // By call.
  Marshalling callee_;
};

}  // namespace assay::validation
