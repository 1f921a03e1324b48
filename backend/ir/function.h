// A function in SSA form, and the storage behind it.
#pragma once

#include "backend/ir/analyses.h"
#include "backend/ir/symbol.h"
#include "backend/ir/value.h"
#include "backend/ops/op_table.h"

namespace assay {

class Module;
struct Target;

// How far the pipeline has taken a function. Each stage keeps what the earlier ones established.
enum class Stage : uint8_t {
  Source,     // The same on every target.
  Expanded,   // Arguments, results and calls follow the target's calling convention.
  Lowered,    // Only machine ops and pseudo-ops are left.
  Scheduled,  // Blocks are in layout order and values in execution order, phis first. NilCheck is void.
  Allocated,  // Values have locations.
};
inline constexpr std::string_view stage_names[] = {"source", "expanded", "lowered", "scheduled", "allocated"};

// Where a value is, after register allocation. Memory, flags, void values, calls and MakeResult have no location.
struct Location {
  Register reg = no_register;
  Register second = no_register;  // For a tuple, `reg` holds member 0 and this member 1.
  const Symbol* slot = nullptr;   // For a StoreReg, or a phi that lives on the stack.
};

// A variable of the source program, or a part of one that decomposition split off ("s.len", "x.hi").
struct Variable {
  std::string name;
  Type type;
  int32_t whole = -1;  // The variable that this is a part of.
  int64_t offset = 0;  // In `whole`.
};

// The value holds the variable.
struct Naming {
  uint32_t variable;
  Value* value;
};

// A broken invariant: a fault in the compiler or in a rule, not in its input.
class CompilerFault : public std::runtime_error {
 public:
  explicit CompilerFault(const std::string& message, const Value* where = nullptr)
      : std::runtime_error(message), value(where) {}
  const Value* value;  // May be null.
};

class Function {
 public:
  Function();
  ~Function();

  // Empties the function, keeping its storage, and gives it one parameter symbol for each name.
  void reset(Module& owner, const Symbol* function_symbol, std::span<const std::string> parameter_names);
  // Becomes a copy with the same ids and labels, and with stack symbols of its own. Keeps its storage.
  void copy_from(const Function& source);

  Module* module = nullptr;
  const Symbol* symbol = nullptr;
  Stage stage = Stage::Source;
  std::vector<Block*> blocks;  // The entry is first, and has no predecessors.
  std::vector<Variable> variables;
  std::vector<Naming> namings;
  std::vector<Location> locations;  // By value id, from Stage::Allocated on.
  // Storage for a pass's side tables and work lists. The pipeline resets it between passes.
  mutable Arena scratch;

  // A function may be bound to a target at any stage, and is past Stage::Source.
  void bind(const Target& target);
  const Target* target() const { return target_; }
  unsigned word_size() const { return word_size_; }  // 0 if unbound.
  const OpTable& ops() const { return *ops_; }
  const OpInfo& info(const Value* v) const { return (*ops_)[v->op]; }
  TypeTable& types() const;
  Type signature() const { return symbol->type; }
  Block* entry() const { return blocks.front(); }

  // Parameters, then the other stack symbols. Pointers to them stay valid.
  size_t stack_symbol_count() const { return stack_symbol_count_; }
  const Symbol* stack_symbol(size_t index) const { return stack_symbols_[index].get(); }
  const Symbol* add_stack_symbol(SymbolKind kind, std::string_view name, Type type);

  // Ids are not reused, so a side table of this size covers every value or block made so far.
  uint32_t value_limit() const { return value_limit_; }
  uint32_t block_limit() const { return block_limit_; }
  template <class T>
  std::span<T> value_table(const T& fill = T()) const {
    return scratch.array<T>(value_limit_, fill);
  }
  template <class T>
  std::span<T> block_table(const T& fill = T()) const {
    return scratch.array<T>(block_limit_, fill);
  }

  Block* add_block(Op kind = Op::Plain);
  // A value that belongs to `block` but is not yet in its list; Block::add is the usual way.
  Value* make_value(Block* block, Op op, Type type, Position position = {});
  // A value with no arguments in the entry block: a constant, SP, SB or InitMem. Equal requests share one value.
  // It may append to entry()->values.
  Value* constant(Op op, Type type, int64_t aux_int = 0);
  Value* integer_constant(Type type, int64_t value);  // Of an integer or bool type; cuts the value to its width.
  // Takes invalidated values out of their blocks, and out of `namings`.
  void sweep();
  // Keeps labels chosen by the caller apart from those of values and blocks made later.
  void reserve_labels(uint32_t last_value, uint32_t last_block);

  // Visits terminators too. Values and blocks added meanwhile may or may not be visited.
  template <class Visit>
  void for_each_value(Visit&& visit) const {
    for (size_t b = 0; b < blocks.size(); ++b) {  // NOLINT(modernize-loop-convert): the lists may grow.
      Block* block = blocks[b];
      for (size_t i = 0; i < block->values.size(); ++i) visit(block->values[i]);  // NOLINT(modernize-loop-convert)
      visit(block->terminator);
    }
  }

  // Cached until an edge changes. The first call writes to the function, so threads may not race to make it.
  std::span<Block* const> postorder() const;  // Of the reachable blocks.
  const DominatorTree& dominators() const;
  const LoopNest& loops() const;
  void invalidate_cfg() { have_postorder_ = have_dominators_ = have_loops_ = false; }

 private:
  friend struct Value;
  struct ConstantCache;

  void clear();

  Arena arena_;
  const Target* target_ = nullptr;
  const OpTable* ops_ = nullptr;
  unsigned word_size_ = 0;
  uint32_t value_limit_ = 0, block_limit_ = 0;
  uint32_t last_value_label_ = 0, last_block_label_ = 0;
  std::vector<std::unique_ptr<Symbol>> stack_symbols_;
  size_t stack_symbol_count_ = 0;
  std::unique_ptr<ConstantCache> constants_;

  mutable std::vector<Block*> postorder_;
  mutable DominatorTree dominators_;
  mutable LoopNest loops_;
  mutable bool have_postorder_ = false, have_dominators_ = false, have_loops_ = false;
};

// `value` as aux_int holds an integer of that many bytes.
constexpr int64_t sign_extend(int64_t value, int64_t bytes) {
  const int64_t unused = 64 - 8 * bytes;
  return static_cast<int64_t>(static_cast<uint64_t>(value) << unused) >> unused;
}

}  // namespace assay
