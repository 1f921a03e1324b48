// Values and blocks. Use counts and edges are kept right by the methods here; change them no other way.
#pragma once

#include <initializer_list>

#include "backend/ir/arena.h"
#include "backend/ir/type.h"
#include "backend/ops/op.h"

namespace assay {

class Function;
struct Block;
struct Symbol;

// A line of the program that the function was compiled from; 0 for none.
struct Position {
  uint32_t line : 31 = 0;
  uint32_t statement : 1 = 0;  // A debugger should stop here. Written (+12).
};

struct Value {
  Op op = Op::Invalid;
  uint32_t id = 0;     // Dense, below Function::value_limit(): the index into side tables.
  uint32_t label = 0;  // The 7 of v7.
  int32_t uses = 0;    // As an argument of values and terminators.
  Position position;
  Type type = nullptr;
  // An integer is sign-extended from its width, even if unsigned; a bool is 0 or 1; a float is its bit pattern,
  // a float32's sign-extended like an int32.
  int64_t aux_int = 0;
  const void* aux = nullptr;  // A Symbol (for AuxKind::String too) or a Type, as the op table says; or null.
  Block* block = nullptr;

  Value() = default;
  Value(const Value&) = delete;
  Value& operator=(const Value&) = delete;

  const Symbol* symbol() const { return static_cast<const Symbol*>(aux); }
  Type aux_type() const { return static_cast<Type>(aux); }

  std::span<Value* const> args() const { return {args_, arg_count_}; }
  Value* arg(size_t i) const { return args_[i]; }
  size_t arg_count() const { return arg_count_; }
  // The memory that this value reads, which is always its last argument; null for a phi, or if there is none.
  Value* memory_arg() const {
    return op != Op::Phi && arg_count_ != 0 && args().back()->type->is_memory() ? args().back() : nullptr;
  }

  void add_arg(Value* value) {
    if (arg_count_ == arg_capacity_) grow_args();
    args_[arg_count_++] = value;
    ++value->uses;
  }
  void set_arg(size_t i, Value* value) {
    --args_[i]->uses;
    ++value->uses;
    args_[i] = value;
  }
  void remove_last_arg() { --args_[--arg_count_]->uses; }
  void clear_args() {
    while (arg_count_ != 0) remove_last_arg();
  }

  // Becomes another op of the same type, with no aux.
  void reset(Op new_op, std::initializer_list<Value*> new_args = {}) {
    clear_args();
    op = new_op;
    aux_int = 0;
    aux = nullptr;
    for (Value* value : new_args) add_arg(value);
  }
  // How a value is replaced: eliminate_copies then makes its users read `value`.
  void become_copy_of(Value* value) { reset(Op::Copy, {value}); }
  // How a value is deleted: Function::sweep then takes it out of its block.
  void invalidate() { reset(Op::Invalid); }

 private:
  void grow_args();

  uint32_t arg_count_ = 0;
  uint32_t arg_capacity_ = 3;
  Value** args_ = inline_args_;
  Value* inline_args_[3];
};

// One end of an edge. If b->successors[i] is {c, j}, then c->predecessors[j] is {b, i}.
struct Edge {
  Block* block;
  uint32_t index;
};

enum class Likelihood : int8_t { Unlikely = -1, Unknown = 0, Likely = 1 };  // Of the first successor.

struct Block {
  uint32_t id = 0;     // Dense, below Function::block_limit().
  uint32_t label = 0;  // The 2 of b2.
  Likelihood likelihood = Likelihood::Unknown;
  Function* function = nullptr;
  // Until Stage::Scheduled they are in no order, and may come before their arguments.
  ArenaVector<Value*> values;
  // A void value whose op is the block's kind and whose arguments are its controls. It is not among `values`.
  Value* terminator = nullptr;
  ArenaVector<Edge> predecessors;  // A phi has one argument for each.
  ArenaVector<Edge> successors;

  explicit Block(Arena* arena) : values(arena), predecessors(arena), successors(arena) {}

  Op kind() const { return terminator->op; }
  Value* control(size_t i = 0) const { return terminator->arg(i); }
  Block* successor(size_t i = 0) const { return successors[i].block; }
  Block* predecessor(size_t i = 0) const { return predecessors[i].block; }

  // Appends a new value.
  Value* add(Op op, Type type, std::initializer_list<Value*> args = {}, int64_t aux_int = 0, const void* aux = nullptr,
             Position position = {});

  // The caller gives the phis of `to` their new argument.
  void add_edge_to(Block* to);
  // The last successor, and the far end's last predecessor and phi arguments, move into the gaps.
  void remove_successor(size_t i);
  // Points successor i at `to`, as its last predecessor. The caller gives the phis of `to` their new argument.
  void redirect_successor(size_t i, Block* to);
  void swap_successors();  // The likelihood follows.
  // Puts a new Plain block on the edge to successor i. Phis are unaffected.
  Block* split_edge(size_t i);
};

}  // namespace assay
