// The state of a run in the interpreter, and the steps that change it.
#pragma once

#include <deque>

#include "oracle/interp/interpreter.h"
#include "oracle/interp/routine.h"

namespace assay {

// It is also the environment in which the meanings of ops run.
class Execution final : private Environment {
 public:
  Execution(const Target& target, InterpreterOptions options);

  void prepare(const Module& module, std::span<const Function* const> bodies);
  void run(const Invocation& invocation, Outcome& outcome, uint64_t fuel, const Interpreter::Watcher* watcher,
           uint64_t junk_seed);

 private:
  void run_once(const Invocation& invocation, Outcome& outcome, uint64_t fuel, const Interpreter::Watcher* watcher,
                uint64_t junk_seed);
  struct Frame {
    const Routine* routine;
    const Instruction* call;  // In the caller; null for the first frame.
    size_t first_cell;
    Memory::Frame memory;
    uint64_t stack_pointer;
  };
  using Inputs = std::array<uint64_t, Meaning::first_argument + max_operands>;
  using Outputs = std::array<uint64_t, 4>;

  // In execution.cpp. A step returns the next instruction, or null once the run has ended.
  void execute_one(const Instruction& instruction);
  void execute(const Instruction* next);
  void execute_watched(const Instruction* next, const Interpreter::Watcher* watcher);
  bool is_stray(Cell pointer) const;
  const Instruction* step(const Instruction& instruction);
  const Instruction* jump(uint32_t index);
  void spend(uint64_t fuel);
  void clobber(RegisterMask registers, bool flags);
  void load_value(const Instruction& instruction);
  void store_value(const Instruction& instruction);
  void spill(const Instruction& instruction);
  void reload(const Instruction& instruction);
  unsigned alignment_for(unsigned size, bool is_float) const;
  void require_specified(Tag tag, std::string_view what) const;

  // Returns whether any is tainted.
  bool read_operands(const Instruction& instruction, Inputs& inputs) const {
    inputs[Meaning::aux_int_input] = instruction.aux_int;
    inputs[Meaning::aux_input] = instruction.aux;
    inputs[Meaning::type_input] = reinterpret_cast<uintptr_t>(instruction.value->type);
    bool tainted = false;
    for (size_t i = 0; i < instruction.operand_count; ++i) {
      const Cell& cell = cells_[instruction.operands[i]];
      inputs[Meaning::first_argument + i] = cell.bits;
      tainted |= static_cast<bool>(cell.tag);
    }
    return tainted;
  }

  // In evaluate.cpp.
  void gather_sources(const Instruction& instruction);
  Tag result_tag(const Instruction& instruction, size_t result, uint64_t bits) const;
  void evaluate(const Instruction& instruction);
  void check_precondition(const Instruction& instruction, const Inputs& inputs, bool holds);
  void check_access(uint64_t address, uint64_t size, size_t pointer, bool is_scalar);
  void wrote(uint64_t address, uint64_t size);
  uint64_t load(uint64_t memory, uint64_t address, unsigned bytes) override;
  uint64_t store(uint64_t memory, uint64_t address, unsigned bytes, uint64_t value) override;
  uint64_t zero_bytes(uint64_t memory, uint64_t address, uint64_t count) override;
  uint64_t move_bytes(uint64_t memory, uint64_t to, uint64_t from, uint64_t count) override;
  uint64_t arbitrary(uint64_t /*number*/) override { return junk_.next(); }

  // In calls.cpp. Arguments and results pass through `leaves_`.
  const Routine& routine_of(const Symbol* function);
  const Symbol* function_at(Cell address, Type signature) const;
  const Instruction* call(const Instruction& instruction);
  const Instruction* invoke(const Symbol* callee, const Instruction* call, std::optional<Cell> context);
  const Instruction* enter(const Routine& routine, const Instruction* call, std::optional<Cell> context);
  void switch_to(const Frame& frame);
  const Instruction* leave(const Instruction& instruction);
  const Instruction* resume(const Instruction* call);
  void call_external(const Symbol* callee);
  void gather(Range ports);
  void scatter(Range ports);
  void observe_leaves(std::span<const Field> values, std::string_view what, std::vector<uint64_t>& bits) const;

  // In panics.cpp. `last` is the last instruction of the innermost frame that was dealt with, if there is a frame.
  const Instruction* panic(PanicKind kind, const Instruction* last);
  const Instruction* check_nil(const Instruction& instruction);
  const Instruction* run_independent_values(const Instruction& nil_check);

  const Target& target_;
  const InterpreterOptions options_;
  const unsigned word_size_;
  const uint64_t word_mask_;
  Junk junk_;
  Memory memory_;
  Decoder decoder_;

  // Of the module. Its functions are decoded on first use.
  const Module* module_ = nullptr;
  Rigour rigour_ = Rigour::Exact;
  GlobalLayout globals_;
  struct Body {
    const Function* function = nullptr;
    const Routine* routine = nullptr;
  };
  std::array<std::vector<Body>, 2> bodies_;  // By Symbol::in_runtime and index.
  std::deque<Routine> routines_;
  size_t routine_count_ = 0;

  // Of the run.
  const Invocation* invocation_ = nullptr;
  Outcome* outcome_ = nullptr;
  uint64_t fuel_ = 0;
  std::vector<Frame> frames_;
  std::vector<Cell> all_cells_, leaves_, moving_;
  const Instruction* current_ = nullptr;
  const Routine* routine_ = nullptr;  // These three are the last frame's.
  Cell* cells_ = nullptr;
  uint64_t stack_pointer_ = 0;
  Sources sources_;  // Of the current op.
};

}  // namespace assay
