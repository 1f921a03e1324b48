// Makes each use of flags read the flags that were set last, in its own block. There is one flags register and it
// cannot be saved, so flags that were overwritten, or that come from another block, are computed again.
#include "backend/passes/pass.h"
#include "backend/passes/value_kinds.h"

namespace assay {
namespace {

class FlagAllocator {
 public:
  explicit FlagAllocator(Function& f) : f_(f), order_(&f.scratch), chain_(&f.scratch), originals_(&f.scratch) {}

  // Returns whether anything was computed again.
  bool run() {
    for (Block* b : f_.blocks) {
      order_.clear();
      original_ = current_ = nullptr;
      for (Value* v : b->values) {
        supply_flags(v);
        order_.push_back(v);
        note_effect(v);
      }
      supply_flags(b->terminator);
      if (order_.size() != b->values.size()) b->values.assign(order_.begin(), order_.end());
    }
    return !originals_.empty();
  }

 private:
  // The index of the argument that is flags, or the number of arguments.
  static size_t flags_index(const Value* v) {
    return std::ranges::find_if(v->args(), [](const Value* a) { return a->type->is_flags(); }) - v->args().begin();
  }

  static Value* producer_of(Value* flags) { return is_selector(flags) ? flags->arg(0) : flags; }

  // A producer that has been visited may read a recomputed value; this is the value that it was written with.
  Value* original_of(Value* flags) const {
    return flags->id < first_new_id_ ? flags : originals_[flags->id - first_new_id_];
  }

  void note_effect(Value* v) {
    const OpInfo& info = f_.info(v);
    if (v->type->is_flags()) {
      original_ = current_ = v;
    } else if (info.clobbers_flags || info.is_call() || gives_flags(v)) {
      original_ = current_ = nullptr;
    }
  }

  void supply_flags(Value* user) {
    const size_t index = flags_index(user);
    if (index == user->arg_count()) return;
    if (user->op == Op::Phi) throw CompilerFault("flags cannot pass through a phi", user);

    // The producer may itself read flags that are gone, as in a chain of carries.
    for (Value* flags = user->arg(index); flags != original_;) {
      chain_.push_back(flags);
      const Value* producer = producer_of(flags);
      const size_t inner = flags_index(producer);
      if (inner == producer->arg_count()) break;
      flags = original_of(producer->arg(inner));
    }
    for (; !chain_.empty(); chain_.pop_back()) recompute(chain_.back(), user->block);
    user->set_arg(index, current_);
  }

  void recompute(Value* flags, Block* b) {
    Value* producer = producer_of(flags);
    if (producer->memory_arg() != nullptr || f_.info(producer).has_effect) {
      throw CompilerFault("flags that depend on memory cannot be computed again", producer);
    }
    Value* again = repeat(producer, b);
    for (Value* argument : producer->args()) again->add_arg(argument->type->is_flags() ? current_ : argument);
    if (producer != flags) {
      Value* tuple = again;
      again = repeat(flags, b);
      again->add_arg(tuple);
    }
    original_ = flags;
    current_ = again;
  }

  Value* repeat(Value* v, Block* b) {
    Value* again = f_.make_value(b, v->op, v->type, {.line = v->position.line});
    again->aux_int = v->aux_int;
    again->aux = v->aux;
    order_.push_back(again);
    originals_.push_back(v);
    return again;
  }

  Function& f_;
  const uint32_t first_new_id_ = f_.value_limit();
  ArenaVector<Value*> order_;
  ArenaVector<Value*> chain_;
  ArenaVector<Value*> originals_;  // Of the new values, by id.
  Value* current_ = nullptr;       // What the flags register holds,
  Value* original_ = nullptr;      // and the value that this repeats, or itself.
};

}  // namespace

void allocate_flags(Function& f, PassContext& /*context*/) {
  if (FlagAllocator(f).run()) eliminate_dead_code(f);
}

}  // namespace assay
