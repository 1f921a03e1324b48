// Small changes to a function's values and edges.
#include <map>
#include <utility>

#include "fuzz/engines/mutations.h"
#include "fuzz/gen/constants.h"
#include "fuzz/gen/op_catalog.h"

namespace assay {
namespace {

constexpr Type number_types[] = {types::int8,  types::uint8,  types::int16,   types::uint16,
                                 types::int32, types::uint32, types::int64,   types::uint64,
                                 types::int_,  types::uint,   types::float32, types::float64};
constexpr size_t integer_type_count = 10;

bool is_base(const Value* v) { return v->op == Op::SB || v->op == Op::SP; }
bool holds_number(const Value* v) { return is_number(v->type) && !is_base(v); }
bool is_constant(const Value* v) {
  return holds_number(v) && v->arg_count() == 0 && v->aux == nullptr && v->op != Op::Phi;
}

bool can_stand_for(Type a, Type b) {
  if (is_number(a) && is_number(b)) return sort_of(a) == sort_of(b);
  return a == b && !a->is_memory() && !a->is_tuple() && a->fits_ssa;
}

bool have_same_sorts(std::span<const Type> a, std::span<const Type> b) {
  return std::ranges::equal(a, b, [](Type x, Type y) { return x == y || (x && y && can_stand_for(x, y)); });
}

class BodyMutation {
 public:
  BodyMutation(Function& f, Random& random) : f_(f), random_(random) {
    f.for_each_value([&](Value* v) { values_.push_back(v); });
  }

  void mutate() {
    constexpr uint32_t weights[] = {5, 2, 5, 4, 6, 1, 1, 1, 1, 2, 1};
    switch (random_.weighted(weights)) {
      case 0: return change_constant();
      case 1: return use_constant();
      case 2: return change_op();
      case 3: return change_operand();
      case 4: return insert_op();
      case 5: return swap_operands();
      case 6: return change_aux();
      case 7: return add_load();
      case 8: return add_store();
      case 9: return add_branch();
      default: return flip_branch();
    }
  }

  void graft(const Function& donor) {
    std::vector<const Value*> roots;
    donor.for_each_value([&](const Value* v) {
      if (is_plain_op(v)) roots.push_back(v);
    });
    if (roots.empty() || !choose_use(holds_number)) return;
    std::map<const Value*, Value*> copies;
    const Value* root = random_.among(roots);
    replace_operand(copy_expression(root, random_.between(1, 4), copies));
  }

 private:
  static bool is_plain_op(const Value* v) { return op_catalog().find(v->op) != nullptr && is_number(v->type); }

  template <class Test>
  Value* choose(std::span<Value* const> values, Test test) {
    Value* chosen = nullptr;
    uint32_t count = 0;
    for (Value* v : values) {
      if (test(v) && random_.one_in(++count)) chosen = v;
    }
    return chosen;
  }

  // New values go where that operand is needed. They may use whatever dominates that place and does not need the user.
  void work_at(Value* user, size_t index) {
    user_ = user;
    index_ = index;
    block_ = user->op == Op::Phi ? user->block->predecessor(index) : user->block;
    std::vector<bool> later(f_.value_limit());
    later[user->id] = user->op != Op::Phi;
    for (bool grew = true; std::exchange(grew, false);) {
      for (const Value* v : block_->values) {
        if (later[v->id] || v->op == Op::Phi) continue;
        if (std::ranges::any_of(v->args(), [&](const Value* arg) { return later[arg->id]; }))
          later[v->id] = grew = true;
      }
    }
    available_.clear();
    for (Value* v : values_) {
      if (!later[v->id] && !is_base(v) && f_.dominators().dominates(v->block, block_)) available_.push_back(v);
    }
  }

  template <class Test>
  bool choose_use(Test test, bool with_memory = false) {
    std::vector<std::pair<Value*, size_t>> uses;
    for (Value* v : values_) {
      if (with_memory && v->memory_arg() == nullptr) continue;
      for (size_t i = 0; i < v->arg_count(); ++i) {
        if (test(v->arg(i))) uses.emplace_back(v, i);
      }
    }
    if (uses.empty()) return false;
    const auto [user, index] = random_.among(uses);
    work_at(user, index);
    return true;
  }

  Value* old_operand() const { return user_->arg(index_); }

  void replace_operand(Value* v) {
    if (Value* converted = convert(v, old_operand()->type)) user_->set_arg(index_, converted);
  }

  // Often the neighbour, the opposite or the complement of a constant that the function has.
  int64_t new_bits(Type type, const Value* like) {
    const int64_t bytes = type->size.wide;
    if (type->is_bool()) return random_.below(2);
    if (type->is_float()) return sign_extend(boundary_float(random_, 8 * bytes), bytes);
    if (like == nullptr || random_.one_in(3)) return sign_extend(boundary_integer(random_, 8 * bytes), bytes);
    const auto old = static_cast<uint64_t>(like->aux_int);
    const uint64_t bit = uint64_t{1} << random_.below(8 * bytes);
    return sign_extend(random_.among({old, old + 1, old - 1, -old, ~old, old * 2, old / 2, old ^ bit}), bytes);
  }

  Value* some_integer_constant() {
    return choose(values_, [](const Value* v) { return is_constant(v) && v->type->is_integer(); });
  }

  Value* new_constant(Type type) {
    const int64_t bits = new_bits(type, some_integer_constant());
    if (!type->is_float()) return f_.integer_constant(type, bits);
    return f_.constant(type->size.wide == 4 ? Op::Const32F : Op::Const64F, type, bits);
  }

  // With no type, an integer of any width.
  Value* new_operand(Type type, uint32_t constant_percent = 35) {
    if (type == nullptr) type = number_types[random_.below(integer_type_count)];
    if (random_.percent(constant_percent)) return new_constant(type);
    const auto is_variable = [](const Value* v) { return holds_number(v) && !is_constant(v); };
    Value* v = choose(available_, [&](const Value* c) { return is_variable(c) && can_stand_for(c->type, type); });
    if (v == nullptr || random_.one_in(6)) v = choose(available_, is_variable);
    if (v != nullptr) v = convert(v, type);
    return v != nullptr ? v : new_constant(type);
  }

  // A value of that sort that depends on `v`, or null.
  Value* convert(Value* v, Type type) {
    const Type from = v->type;
    if (can_stand_for(from, type)) return v;
    if (from->is_integer() && type->is_integer()) return block_->add(op_catalog().resize(from, type), type, {v});
    if (from->is_bool()) return block_->add(Op::CondSelect, type, {new_operand(type), new_constant(type), v});
    if (!is_number(from)) return nullptr;
    const Stem stem = from->is_float()
                          ? random_.among({Stem::Eq, Stem::Neq, Stem::Less, Stem::Leq})
                          : random_.among({Stem::Eq, Stem::Neq, Stem::Less, Stem::Leq, Stem::LessU, Stem::LeqU});
    return convert(block_->add(op_catalog().sized(stem, from), types::bool_, {v, new_operand(from, 60)}), type);
  }

  Value* apply_some_op(Value* x) {
    std::span<const ScalarOp* const> ops;
    while (ops.empty()) ops = op_catalog().taking(sort_of(x->type), static_cast<Family>(random_.below(family_count)));
    const ScalarOp& op = *random_.among(ops);
    std::vector<Value*> args{x};
    for (const Type parameter : std::span(op.parameters).subspan(1)) args.push_back(new_operand(parameter));
    if (args.size() > 1 && can_stand_for(args[1]->type, x->type) && random_.one_in(3)) std::swap(args[0], args[1]);
    const bool pair = op.results.size() == 2;
    const Type single = can_stand_for(op.results[0], x->type) ? x->type : op.results[0];
    Value* v = block_->add(op.op, pair ? f_.types().tuple_of(op.results) : single);
    for (Value* arg : args) v->add_arg(arg);
    if (!pair) return v;
    const uint32_t member = random_.below(2);
    return block_->add(member == 0 ? Op::Select0 : Op::Select1, op.results[member], {v});
  }

  Value* copy_expression(const Value* original, uint32_t depth, std::map<const Value*, Value*>& copies) {
    Value*& copy = copies[original];
    if (copy != nullptr) return copy;
    if (is_constant(original)) return copy = f_.constant(original->op, original->type, original->aux_int);
    if (depth == 0 || !is_plain_op(original) || !std::ranges::all_of(original->args(), holds_number))
      return copy = new_operand(original->type, 0);
    std::vector<Value*> args;
    for (const Value* arg : original->args()) args.push_back(copy_expression(arg, depth - 1, copies));
    copy = block_->add(original->op, original->type, {}, original->aux_int);
    for (Value* arg : args) copy->add_arg(arg);
    return copy;
  }

  Value* some_pointer_to_number() {
    return choose(available_,
                  [](const Value* v) { return v->type->is(TypeKind::Pointer) && is_number(v->type->element); });
  }

  void change_constant() {
    Value* v = choose(values_, is_constant);
    if (v != nullptr) v->aux_int = new_bits(v->type, random_.one_in(4) ? some_integer_constant() : v);
  }

  void use_constant() {
    if (choose_use(holds_number)) replace_operand(new_constant(old_operand()->type));
  }

  void change_op() {
    Value* v = choose(values_, [](const Value* c) { return op_catalog().find(c->op) != nullptr; });
    if (v == nullptr || !holds_number(v->arg(0))) return;
    const ScalarOp& old = *op_catalog().find(v->op);
    const bool any_family = random_.one_in(2);
    std::vector<Op> ops;
    for (size_t family = 0; family < family_count; ++family) {
      for (const ScalarOp* op : op_catalog().taking(sort_of(v->arg(0)->type), static_cast<Family>(family))) {
        if (op != &old && (any_family || op->family == old.family) && have_same_sorts(op->results, old.results) &&
            have_same_sorts(op->parameters, old.parameters)) {
          ops.push_back(op->op);
        }
      }
    }
    if (ops.empty()) return;
    v->op = random_.among(ops);
    v->aux_int = 0;
  }

  void change_operand() {
    if (!choose_use([](const Value* v) { return !is_base(v) && can_stand_for(v->type, v->type); })) return;
    const Value* old = old_operand();
    Value* v = choose(available_, [&](const Value* c) { return c != old && can_stand_for(c->type, old->type); });
    if (v != nullptr) user_->set_arg(index_, v);
  }

  void insert_op() {
    if (!choose_use(holds_number)) return;
    Value* v = apply_some_op(old_operand());
    replace_operand(random_.one_in(3) ? apply_some_op(v) : v);
  }

  void swap_operands() {
    Value* v = choose(values_, [](const Value* c) {
      return c->op != Op::Phi && c->arg_count() > 1 && can_stand_for(c->arg(0)->type, c->arg(1)->type);
    });
    if (v == nullptr) return;
    Value* first = v->arg(0);
    v->set_arg(0, v->arg(1));
    v->set_arg(1, first);
  }

  // An offset, or the flag by which a shift or a division promises more.
  void change_aux() {
    Value* v = choose(values_, [](const Value* c) {
      return c->op == Op::OffPtr || (op_catalog().find(c->op) != nullptr && op_catalog().find(c->op)->has_flag);
    });
    if (v == nullptr) return;
    v->aux_int =
        v->op == Op::OffPtr ? wrapping_add(v->aux_int, random_.among({1, -1, 2, -2, 4, -4, 8, -8})) : v->aux_int ^ 1;
  }

  void add_load() {
    if (!choose_use(holds_number, true)) return;
    if (Value* pointer = some_pointer_to_number())
      replace_operand(block_->add(Op::Load, pointer->type->element, {pointer, user_->memory_arg()}));
  }

  void add_store() {
    Value* next = choose(values_, [](const Value* v) { return v->op == Op::Store || v->op == Op::MakeResult; });
    if (next == nullptr) return;
    work_at(next, next->arg_count() - 1);
    Value* pointer = some_pointer_to_number();
    if (pointer == nullptr) return;
    const Type type = pointer->type->element;
    next->set_arg(index_, block_->add(Op::Store, types::mem, {pointer, new_operand(type), old_operand()}, 0, type));
  }

  // One edge into a block with phis becomes two, by which the phis may get different values.
  void add_branch() {
    Value* phi = choose(values_, [](const Value* v) { return v->op == Op::Phi && v->arg_count() != 0; });
    if (phi == nullptr) return;
    Block* merge = phi->block;
    const size_t edge = random_.below(phi->arg_count());
    Block* fork = merge->predecessor(edge)->split_edge(merge->predecessors[edge].index);
    work_at(phi, edge);
    fork->terminator->reset(Op::If, {new_operand(types::bool_, 0)});
    block_ = f_.add_block();
    fork->add_edge_to(block_);
    block_->add_edge_to(merge);
    for (Value* v : merge->values) {
      if (v->op == Op::Phi) v->add_arg(holds_number(v) && random_.one_in(2) ? new_operand(v->type) : v->arg(edge));
    }
  }

  void flip_branch() {
    const Value* branch = choose(values_, [](const Value* v) { return v->op == Op::If; });
    if (branch == nullptr) return;
    if (random_.one_in(2)) return branch->block->swap_successors();
    branch->block->likelihood = random_.among({Likelihood::Unlikely, Likelihood::Unknown, Likelihood::Likely});
  }

  Function& f_;
  Random& random_;
  std::vector<Value*> values_;  // As they were at first, with the terminators.

  // Set by work_at().
  Value* user_ = nullptr;
  size_t index_ = 0;
  Block* block_ = nullptr;
  std::vector<Value*> available_;
};

}  // namespace

void mutate_body(Function& f, Random& random) { BodyMutation(f, random).mutate(); }
void graft_expression(Function& f, const Function& donor, Random& random) { BodyMutation(f, random).graft(donor); }

}  // namespace assay
