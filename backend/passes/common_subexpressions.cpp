// Replaces a value by an equal one that dominates it. One walk of the dominator tree numbers the values.
#include <absl/container/flat_hash_set.h>

#include <utility>

#include "backend/passes/pass.h"

namespace assay {
namespace {

// Two values are the same expression if they have one op, type, aux and arguments; two phis also need one block.
struct SameExpression {
  const OpTable* ops;

  size_t operator()(const Value* v) const {
    uint64_t sum = static_cast<uint64_t>(v->op) + reinterpret_cast<uintptr_t>(v->type);
    const auto mix = [&](uint64_t part) { sum = (sum ^ (sum >> 29)) * 0x9e3779b97f4a7c15 + part; };
    mix(v->aux_int);
    mix(v->op == Op::Phi ? v->block->id : reinterpret_cast<uintptr_t>(v->aux));
    const size_t swapped = (*ops)[v->op].commutative && v->arg(0)->id > v->arg(1)->id ? 1 : 0;
    for (size_t i = 0; i < v->arg_count(); ++i) mix(v->arg(i < 2 ? i ^ swapped : i)->id);
    return absl::HashOf(sum);
  }

  bool operator()(const Value* a, const Value* b) const {
    if (a->op != b->op || a->type != b->type || a->aux_int != b->aux_int || a->aux != b->aux) return false;
    if (a->arg_count() != b->arg_count() || (a->op == Op::Phi && a->block != b->block)) return false;
    const size_t swapped = (*ops)[a->op].commutative && a->arg(0) != b->arg(0) ? 1 : 0;
    for (size_t i = 0; i < a->arg_count(); ++i) {
      if (a->arg(i) != b->arg(i < 2 ? i ^ swapped : i)) return false;
    }
    return true;
  }
};

class ValueNumbering {
 public:
  explicit ValueNumbering(Function& f)
      : f_(f),
        dominators_(f.dominators()),
        entered_(f.value_table<bool>()),
        path_(f.value_table<Step>()),
        expressions_(0, SameExpression{&f.ops()}, SameExpression{&f.ops()}, &f.scratch) {}

  // Returns whether some value had no use.
  bool run() {
    size_t value_count = 0;
    for (const Block* b : f_.blocks) value_count += b->values.size();
    expressions_.reserve(value_count);
    for (const Block* b : dominators_.preorder()) {
      for (Value* v : b->values) {
        if (!entered_[v->id]) number_after_arguments(v);
      }
    }
    return found_unused_;
  }

 private:
  struct Step {
    Value* value;
    size_t next_argument;
  };

  void number_after_arguments(Value* root) {
    size_t depth = 0;
    entered_[root->id] = true;
    path_[depth++] = {root, 0};
    while (depth != 0) {
      auto& [v, next] = path_[depth - 1];
      if (next == v->arg_count()) {
        number(v);
        --depth;
        continue;
      }
      Value* argument = v->arg(next);
      if (v->op != Op::Phi && !std::exchange(entered_[argument->id], true)) {
        path_[depth++] = {argument, 0};
        continue;
      }
      if (argument->op == Op::Copy) v->set_arg(next, copy_source(argument));
      ++next;
    }
  }

  // An op with a precondition may be merged: the value that stays has already run on every path to the other.
  bool can_merge(const Value* v) const {
    if (v->op == Op::NilCheck) return true;
    if (v->op == Op::Copy || v->type == types::void_ || f_.info(v).has_effect) return false;
    if (v->type->is_tuple()) return !v->type->gives_memory();
    // Memory has one chain, so equal stores stay apart. Equal selectors and phis are one link of it.
    if (v->type->is_memory()) return v->memory_arg() == nullptr;
    return v->type->fits_ssa;
  }

  void number(Value* v) {
    found_unused_ |= v->uses == 0 && !f_.info(v).has_effect;
    if (!can_merge(v)) return;
    const auto [place, is_new] = expressions_.insert({v});
    if (is_new) return;
    if (dominators_.dominates(place->value->block, v->block)) {
      v->become_copy_of(place->value);
    } else {
      place->value = v;  // The walk has left the earlier value's subtree for good.
    }
  }

  struct Entry {
    mutable Value* value;
    operator const Value*() const { return value; }
  };

  Function& f_;
  const DominatorTree& dominators_;
  std::span<bool> entered_;
  std::span<Step> path_;
  absl::flat_hash_set<Entry, SameExpression, SameExpression, std::pmr::polymorphic_allocator<Entry>> expressions_;
  bool found_unused_ = false;
};

}  // namespace

void eliminate_common_subexpressions(Function& f, PassContext& /*context*/) {
  if (ValueNumbering(f).run()) {
    eliminate_dead_code(f);
  } else {
    eliminate_copies(f);
  }
}

}  // namespace assay
