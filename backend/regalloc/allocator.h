// The register allocator. docs/allocation.md has the whole story.
//
// It walks the blocks once, in order, knowing what each register holds. An instruction's operands are brought into
// registers that suit it; when none is free, the value whose next use is farthest gives way. Giving way emits nothing:
// any value can be reloaded later, and only then is it given a spill. A block with several predecessors chooses its own
// registers, and when the walk is over each edge into it gets the moves that make them so.
#pragma once

#include "backend/passes/shuffle.h"
#include "backend/regalloc/preferences.h"
#include "backend/regalloc/spills.h"

namespace assay {

class Allocator {
 public:
  // The function has no copies and no critical edges, and each block comes after one of its predecessors.
  Allocator(Function& f, Shuffle& shuffle);
  void run();

 private:
  struct ValueState {
    bool rematerialized = false;  // It is computed where it is needed, and not where it stood.
    // While an edge is resolved:
    bool slot_overwritten = false;  // A phi on the stack already has its next value,
    Value* temporary = nullptr;     // and this is where its last one was put.
    uint32_t unfinished_moves = 0;  // Those that want it.
  };
  // A value that the allocator made, and the value that it is equal to.
  struct Twin {
    const Value* original;
    Value* copy;
  };

  // allocator.cpp: the walk, and the steps that its parts share.
  void allocate_block(Block* b);
  void take_arguments();
  bool is_rematerializable(const Value* v);
  void name_twins();
  RegisterMask bank_of(const Value* v) const { return demands_.bank_of(v->type); }
  bool is_cheap(const Value* v) const { return states_[v->id].rematerialized || is_base_pointer(v); }
  uint32_t eviction_score(const Value* v);
  Register any_of(RegisterMask registers) const;
  Register best_victim(RegisterMask candidates);
  Register choose_free(const Value* v, RegisterMask free, bool is_definition) const;
  Register choose(const Value* v, RegisterMask candidates, bool is_definition);
  Value* make_twin(const Value* v, Op op, Type type, Register r);
  Value* read(Register r);
  Value* reload_source(Value* v, Value* reload);
  void fill(Value* v, Register r, Value* promised = nullptr);
  void occupy(Register r, Value* v, Value* copy);
  void define(Value* v, Register r);

  // instructions.cpp
  struct Instruction;
  void allocate_instruction(Value* v, std::span<Value* const> following);
  void commute_if_better(Value* v);
  void gather_inputs(Instruction& instruction);
  bool rescue(Register r, RegisterMask excluded);
  void place_fixed_inputs(Instruction& instruction);
  void place_free_inputs(Instruction& instruction);
  void protect_first_input(Instruction& instruction);
  void place_results(Instruction& instruction, std::span<Value* const> following);

  // merges.cpp
  void drop_dead_values();
  void enter_merge();
  size_t choose_leading_edge();
  void drop_doubtful_values(const Block* leader);
  RegisterMask idle_registers();
  void place_phis();
  void place_phi(Value* phi);
  void prepare_loop(const Block* leader);
  void finish_loop(const Region& region);

  // edges.cpp
  struct Move {
    Value* value;
    const Holding* destination;
  };
  void resolve_edge(Block* from);
  void store_stack_phi(Value* phi, size_t edge);
  void move_into_registers();
  RegisterMask needed_registers(RegisterMask among) const;
  void give_up(Register r);
  Register load_anywhere(Value* v);

  struct Input {
    Value* value;
    size_t index;  // Among the arguments.
    RegisterMask allowed;
    Register reg = no_register;
  };
  struct PhiSource {
    Value* phi;
    RegisterMask registers;  // Of its argument on the leading edge.
  };

  Function& f_;
  Shuffle& shuffle_;
  const Abi& abi_;
  const LinearOrder order_;
  Demands demands_;
  Liveness liveness_;
  Preferences preferences_;
  RegisterFile file_;
  Boundaries boundaries_;
  Spills spills_;
  std::span<ValueState> states_;
  std::span<RegisterMask> loop_registers_;  // By region: what the next iteration expects to be filled.
  ArenaVector<Point> last_read_;            // By id, for new values too.
  ArenaVector<Twin> twins_;
  ArenaVector<Value*> rematerialized_;
  RegisterMask unsaved_;  // The callee-saved registers not yet used, each of which would cost a save and a restore.

  // Where the walk is.
  Block* block_ = nullptr;
  Point point_ = 0;
  uint32_t line_ = 0;

  // Storage that is reused.
  ArenaVector<Value*> block_values_;
  ArenaVector<Value*> chosen_;
  ArenaVector<Input> inputs_;
  ArenaVector<PhiSource> phi_sources_;
  ArenaVector<Move> moves_;
};

}  // namespace assay
