// A function decoded for the interpreter. Every stage comes down to the same instructions, over a frame of cells.
//
// Before allocation each value has a cell for each of its leaves. After it, the first cells are the registers and the
// flags, and a value is read and written where its location says.
#pragma once

#include "oracle/interp/block_order.h"
#include "oracle/interp/marshal.h"
#include "oracle/interp/prepared_op.h"

namespace assay {

// There is one memory, the current one, as the verifier makes sure; so a memory value needs no cell.
inline size_t cell_count(Type type) { return count_leaves(type) - type->gives_memory(); }

// x, y and z are the first operands. Those in brackets are numbers, not cells.
enum class Action : uint8_t {
  Compute,       // An op whose PreparedOp is plain.
  Evaluate,      // Any other op with a meaning.
  Copy,          // [aux] cells from x.
  Narrow,        // The low [aux] bytes of x.
  Choose,        // [aux] cells from z ? x : y.
  Zero,          // [aux] cells.
  Load,          // From address x.
  Store,         // y at address x.
  Spill,         // A value of type [aux] from x, at [aux_int] in the frame.
  Reload,        // From [aux_int] in the frame.
  Forget,        // [aux] bytes at [aux_int] in the frame.
  FrameAddress,  // Of [aux_int] in the frame.
  MarkLocal,     // Tags the result as the address of the frame's object [aux].
  MarkGlobal,    // Likewise, of object [aux].
  Clobber,       // The registers in [aux], and the flags if [aux_int].
  NilCheck,
  // The rest change memory for good or leave the block.
  Call,       // Of site [aux].
  Panic,      // Of kind [aux].
  Branch,     // Along edge [results[0]] if the op says so, or else the next.
  Jump,       // Along edge [aux].
  JumpTable,  // Along edge [aux] + x, of [aux_int].
  Return,     // By site [aux].
  Exit,
};

struct Instruction {
  Action action;
  uint8_t operand_count = 0;
  std::array<uint32_t, 2> results{};
  std::array<uint32_t, max_operands> operands{};
  const Value* value;
  const PreparedOp* op = nullptr;
  uint64_t aux_int = 0;
  uint64_t aux = 0;
};

struct Range {
  uint32_t first = 0, count = 0;

  template <class T>
  std::span<const T> of(const std::vector<T>& items) const {
    return {items.data() + first, count};
  }
};

struct Routine {
  static constexpr uint32_t no_cell = 0xffffffff;
  static constexpr uint32_t flags_cell = 64;  // In allocated code, after the registers.

  // Where a transfer starts or ends: in a cell, or else at its stack offset from this function's SP.
  struct Port {
    Transfer transfer;
    uint32_t cell;
  };
  // A call, or with `arguments` alone, a return.
  struct Site {
    Type signature = nullptr;
    const Symbol* callee = nullptr;  // Null if `code` holds its address.
    uint32_t code = no_cell, context = no_cell;
    uint32_t stack_bytes = 0;
    Range arguments, results;  // Of `ports`.
  };
  struct Move {
    uint32_t to, from;
  };
  struct Jump {
    uint32_t target;  // An instruction.
    uint32_t cost;    // The fuel for the block there.
    Range moves;      // For its phis.
  };
  struct Object {
    int32_t offset;  // From SP. Outgoing arguments are above it, and all else below.
    uint32_t size, alignment;
    const Symbol* symbol;
  };
  struct Constant {
    uint32_t cell;
    uint64_t bits;
  };

  const Function* function = nullptr;
  std::vector<Instruction> instructions;
  std::vector<Constant> constants;
  std::vector<Jump> jumps;  // The first enters the function.
  std::vector<Move> moves;
  std::vector<Site> sites;
  std::vector<Port> ports;
  std::vector<Object> objects;
  Range parameters;  // Of `ports`.
  uint32_t context_cell = no_cell;
  uint32_t unused_cell = 0;  // Stands for the values that have no bits. It is never tainted.
  uint32_t cell_count = 0;
  uint32_t bytes_below = 0, bytes_above = 0;  // Of SP; multiples of 16.
};

// Raises InvalidRun for a function that breaks the calling convention's shape, and AbandonedRun for one too large.
class Decoder {
 public:
  explicit Decoder(const Target& target)
      : target_(target), word_size_(target.machine.word_size), ops_(*target.ops, target.machine) {}

  // Overwrites `routine`, keeping its storage.
  void decode(const Function& f, const GlobalLayout& globals, Rigour rigour, Environment& environment,
              Routine& routine);

 private:
  uint32_t new_cells(size_t count);
  void assign_cells();
  uint32_t cell(const Value* v) const { return cells_[v->id]; }
  uint32_t result_cell(const Value* v, size_t member) const;
  uint32_t add_object(int64_t size, int64_t alignment, const Symbol* symbol);
  uint32_t object_of(const Symbol* symbol);
  int32_t offset_of(const Symbol* symbol) {
    const uint32_t object = object_of(symbol);
    return routine_->objects[object].offset;
  }
  uint64_t address_of(const Symbol* symbol);

  Instruction& add(Action action, const Value* v, std::initializer_list<uint32_t> operands = {}, uint64_t aux = 0);
  void add_copy(const Value* v, uint32_t to, uint32_t from, size_t count);
  void decode_value(const Value* v);
  void decode_meaning(const Value* v);
  void decode_copy(const Value* v);
  void decode_argument(const Value* v);
  void decode_terminator(const Block& block);
  void add_jump(const Edge& edge);
  void mark_address(const Value* v, const Symbol* symbol);

  // In decode_calls.cpp.
  void decode_entry();
  void spill_parameters();
  void decode_call(const Value* v);
  void decode_write_barrier(const Value* v);
  void decode_return(const Value* v);
  void add_leaf_ports(Type type, uint32_t first_cell, uint32_t& leaf);
  template <class CellOf>
  Range add_piece_ports(std::span<const Transfer> transfers, int32_t stack_base, CellOf cell_of);
  Range ports_since(size_t first) const;

  const Target& target_;
  const unsigned word_size_;
  PreparedOps ops_;
  BlockOrder order_;
  Marshalling own_, callee_;
  Junk junk_;
  std::vector<uint32_t> cells_;           // By value id: the first.
  std::vector<uint32_t> symbol_objects_;  // By stack symbol.
  std::vector<uint32_t> parameter_cells_;
  std::vector<const Value*> addressed_parameters_;  // The values that take their addresses.
  std::vector<Routine::Jump> block_starts_;

  const Function* function_ = nullptr;
  const GlobalLayout* globals_ = nullptr;
  Environment* environment_ = nullptr;
  Routine* routine_ = nullptr;
  Rigour rigour_ = Rigour::Exact;
  bool allocated_ = false;
  uint32_t incoming_object_ = 0;  // The StackArguments, once expanded.
};

}  // namespace assay
