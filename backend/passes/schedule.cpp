// Puts each block's values in execution order.
//
// Phis and register arguments come first, and selectors right after their tuples. Effects, and the values that may free
// a register, keep the order that they were written in. Every other value waits until something needs it: that never
// raises register pressure, puts flags next to their consumer, and leaves a loop's increment to the end. A store needs
// every reader of the memory that it replaces, and a load follows every nil check of its memory whose pointer can be
// computed by then.
#include <utility>

#include "backend/passes/pass.h"
#include "backend/passes/value_kinds.h"

namespace assay {
namespace {

class Scheduler {
 public:
  explicit Scheduler(Function& f)
      : f_(f), values_(f.value_table<ValueState>()), order_(&f.scratch), path_(&f.scratch) {}

  void run() {
    gather_pinned_values();
    order_.reserve(f_.value_limit());
    path_.reserve(64);
    for (Block* b : f_.blocks) schedule_block(b);
    if (has_nil_checks_) make_nil_checks_void();
  }

 private:
  static constexpr int max_address_depth = 4;

  enum class Progress : uint8_t { Waiting, Entered, Placed };

  struct ValueState {
    // A list: of a tuple's selectors, or of the values in the current block that read a memory without replacing it.
    Value* first_dependent = nullptr;
    Value* next_dependent = nullptr;
    // A list of the current block's nil checks: those that wait for this value, or are ready on this memory.
    Value* first_check = nullptr;
    Value* next_check = nullptr;
    Progress progress = Progress::Waiting;
    bool has_user_in_block = false;
  };

  // Lists `v`, unless the list has a value for the same register: then that one stands for both.
  bool add_unique(Value*& first, Value* v) {
    Value** link = &first;
    for (; *link != nullptr; link = &values_[(*link)->id].next_dependent) {
      Value* other = *link;
      const bool same = is_selector(v) ? selected_member(v) == selected_member(other)
                                       : v->op == other->op && v->aux_int == other->aux_int;
      if (!same) continue;
      if (v->type->size(f_.word_size()) > other->type->size(f_.word_size())) other->type = v->type;
      v->become_copy_of(other);
      return false;
    }
    *link = v;
    return true;
  }

  // Leaves one selector for each member of a tuple, in the tuple's block, and one of each argument.
  void gather_pinned_values() {
    eliminate_copies(f_);
    bool merged = false;
    for (const Block* b : f_.blocks) {
      for (Value* v : b->values) {
        if (is_selector(v)) {
          merged |= !add_unique(values_[v->arg(0)->id].first_dependent, v);
        } else if (is_register_argument(v)) {
          merged |= !add_unique(first_argument_, v);
        }
      }
    }
    if (merged) eliminate_copies(f_);
    for (const Block* b : f_.blocks) {
      for (Value* v : b->values) {
        if (is_selector(v)) v->block = v->arg(0)->block;
      }
    }
  }

  void schedule_block(Block* b) {
    order_.clear();
    if (b == f_.entry()) append_list(first_argument_);
    // Selectors and arguments are placed from their lists.
    std::erase_if(b->values, [](const Value* v) { return is_selector(v) || is_register_argument(v); });
    for (Value* v : b->values) {
      if (v->op == Op::Phi || v->op == Op::InitMem || is_base_pointer(v)) append(v);
    }
    note_uses(b->terminator);
    for (auto v = b->values.rbegin(); v != b->values.rend(); ++v) note_uses(*v);

    for (Value* v : b->values) {
      if (keeps_its_turn(v)) place(v);
    }
    // What only other blocks need. A value that replaces a phi goes after the phi's other users, to take its register.
    for (const bool updates : {false, true}) {
      for (Value* v : b->values) {
        if (!values_[v->id].has_user_in_block && (updates || !may_update_phi(v))) place(v);
      }
    }
    for (Value* control : b->terminator->args()) {
      if (control->block == b) place(tuple_or_self(control));
    }

    for (const Value* v : b->values) {
      if (values_[v->id].progress != Progress::Placed) throw CompilerFault("values depend on each other", v);
      if (const Value* memory = v->memory_arg()) values_[memory->id].first_dependent = nullptr;
    }
    b->values.assign(order_.begin(), order_.end());
  }

  static Value* tuple_or_self(Value* v) { return is_selector(v) ? v->arg(0) : v; }

  static bool may_update_phi(const Value* v) { return v->arg_count() == 1 && v->arg(0)->op == Op::Phi; }

  void note_uses(Value* v) {
    if (v->op == Op::Phi) return;
    if (v->op == Op::NilCheck) {
      has_nil_checks_ = true;
      list_check(v);
    }
    for (Value* argument : v->args()) {
      if (argument->block == v->block) values_[tuple_or_self(argument)->id].has_user_in_block = true;
    }
    const Value* memory = v->memory_arg();
    if (memory != nullptr && v != v->block->terminator && !v->type->gives_memory()) {
      values_[v->id].next_dependent = std::exchange(values_[memory->id].first_dependent, v);
    }
  }

  bool is_available(const Value* v, const Block* b) const {
    return v->block != b || values_[v->id].progress == Progress::Placed;
  }

  // A value that must be placed before `v` can be computed by a few ops that take no memory; or null.
  const Value* obstacle_to(const Value* v, const Block* b, int depth) const {
    if (is_available(v, b)) return nullptr;
    if (depth == 0 || v->memory_arg() != nullptr || is_selector(v)) return v;
    for (const Value* argument : v->args()) {
      if (const Value* obstacle = obstacle_to(argument, b, depth - 1)) return obstacle;
    }
    return nullptr;
  }

  // An access may have taken in the arithmetic that makes the pointer, so a check does not wait for that.
  void list_check(Value* check) {
    const Value* owner = obstacle_to(check->arg(0), check->block, max_address_depth);
    if (owner == nullptr) owner = check->memory_arg();
    values_[check->id].next_check = std::exchange(values_[owner->id].first_check, check);
  }

  Value* take_check(const Value* owner) {
    Value* check = values_[owner->id].first_check;
    if (check != nullptr) values_[owner->id].first_check = values_[check->id].next_check;
    return check;
  }

  // A load may use the unchecked pointer, and rely on the check's coming first.
  void append_ready_checks(const Value* memory) {
    while (Value* check = take_check(memory)) append_with_operands(check, check->block);
  }

  void append_with_operands(Value* v, const Block* b) {
    if (is_available(v, b)) return;
    for (Value* argument : v->args()) append_with_operands(argument, b);
    append(v);
  }

  bool keeps_its_turn(const Value* v) const {
    if (values_[v->id].progress == Progress::Placed || v->op == Op::MakeResult) return false;
    if (v->type->gives_memory() || f_.info(v).has_effect) return true;
    return v->arg_count() >= 2 && !gives_flags(v) && count_held_arguments(f_, v) >= 2;
  }

  // Places what the value needs, and then the value.
  void place(Value* root) {
    if (values_[root->id].progress == Progress::Placed) return;
    enter(root);
    while (!path_.empty()) {
      Value* v = path_.back().value;
      const bool expanded = path_.back().expanded;
      path_.pop_back();
      if (expanded) {
        if (v->memory_arg() != nullptr && v->op != Op::NilCheck) append_ready_checks(v->memory_arg());
        if (values_[v->id].progress != Progress::Placed) append(v);
        if (v->type->is_tuple()) append_list(values_[v->id].first_dependent);
      } else if (values_[v->id].progress == Progress::Waiting) {
        enter(v);
      } else if (values_[v->id].progress == Progress::Entered) {
        throw CompilerFault("a value needs memory that has been replaced, or needs itself", v);
      }
    }
  }

  // What is pushed last is placed first: memory, its readers, operands from left to right, and then flags.
  void enter(Value* v) {
    values_[v->id].progress = Progress::Entered;
    path_.push_back({v, true});
    const auto need = [&](Value* other) {
      if (!is_available(other, v->block)) path_.push_back({tuple_or_self(other), false});
    };
    for (Value* argument : v->args()) {
      if (argument->type->is_flags()) need(argument);
    }
    for (size_t i = v->arg_count(); i-- > 0;) {
      if (!v->arg(i)->type->is_flags() && !v->arg(i)->type->is_memory()) need(v->arg(i));
    }
    Value* memory = v->memory_arg();
    if (memory == nullptr) return;
    if (v->type->gives_memory()) {
      const size_t first = path_.size();
      for (Value* reader = values_[memory->id].first_dependent; reader != nullptr;
           reader = values_[reader->id].next_dependent) {
        need(reader);
      }
      std::reverse(path_.begin() + static_cast<ptrdiff_t>(first), path_.end());
    }
    need(memory);
  }

  void append(Value* v) {
    values_[v->id].progress = Progress::Placed;
    order_.push_back(v);
    if (v->type->is_memory()) return;
    while (Value* check = take_check(v)) list_check(check);
  }

  void append_list(Value* first) {
    for (Value* v = first; v != nullptr; v = values_[v->id].next_dependent) append(v);
  }

  // The order now keeps a pointer's users after its check.
  void make_nil_checks_void() {
    const auto checked_pointer = [](Value* v) {
      while (v->op == Op::NilCheck) v = v->arg(0);
      return v;
    };
    f_.for_each_value([&](Value* v) {
      if (v->op == Op::NilCheck) v->type = types::void_;
      for (size_t i = 0; i < v->arg_count(); ++i) {
        if (v->arg(i)->op == Op::NilCheck) v->set_arg(i, checked_pointer(v->arg(i)));
      }
    });
    for (Naming& naming : f_.namings) naming.value = checked_pointer(naming.value);
  }

  struct Step {
    Value* value;
    bool expanded;  // What it needs is above it on the path.
  };

  Function& f_;
  std::span<ValueState> values_;
  Value* first_argument_ = nullptr;
  ArenaVector<Value*> order_;
  ArenaVector<Step> path_;
  bool has_nil_checks_ = false;
};

}  // namespace

void schedule(Function& f, PassContext& /*context*/) {
  Scheduler(f).run();
  f.stage = Stage::Scheduled;
}

}  // namespace assay
