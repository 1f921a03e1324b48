// Removes the nil checks and nil tests of pointers that cannot be nil: addresses of variables, and pointers that an
// earlier check or branch has tested. The emitter later lets a load or store stand for a check that remains.
#include "backend/passes/control_edits.h"
#include "backend/passes/pass.h"

namespace assay {
namespace {

class NilCheckEliminator {
 public:
  explicit NilCheckEliminator(Function& f)
      : f_(f),
        dominators_(f.dominators()),
        proofs_(f.value_table<Proof>()),
        ranks_(f.value_table<uint32_t>()),
        checks_(&f.scratch),
        chain_(&f.scratch),
        branches_(&f.scratch) {}

  void run() {
    for (Block* b : dominators_.preorder()) visit(b);
    for (Block* b : branches_) decide_branch(b, 0);
    if (!branches_.empty()) {
      eliminate_dead_code(f_);
    } else if (has_copies_) {
      eliminate_copies(f_);
    }
  }

 private:
  static constexpr int max_depth = 4;
  static constexpr size_t max_phi_arguments = 4;

  // The pointer is not nil in the blocks that `block` dominates. There, `checked` may stand for a check of it.
  struct Proof {
    const Block* block = nullptr;
    Value* checked = nullptr;
  };

  void visit(Block* b) {
    if (b->predecessors.size() == 1 && b->predecessors[0].index == 0 && tests_pointer(b->predecessor())) {
      Value* pointer = b->predecessor()->control()->arg(0);
      if (checked_form(pointer, b) == nullptr) proofs_[pointer->id] = {b, pointer};
    }
    // A test's result may be stored before a check in its own block panics, so it cannot count on those.
    checks_.clear();
    for (Value* v : b->values) {
      if (v->op == Op::NilCheck) checks_.push_back(v);
      if (v->op != Op::IsNonNil || !is_non_nil(v->arg(0), b, max_depth)) continue;
      v->reset(Op::ConstBool);
      v->aux_int = 1;
      if (b->kind() == Op::If && b->control() == v) branches_.push_back(b);
    }
    if (checks_.size() > 1) {
      std::ranges::sort(checks_, {},
                        [&](const Value* check) { return std::pair(rank(check->memory_arg(), b), check->id); });
    }
    for (Value* check : checks_) visit_check(check);
    if (tests_pointer(b) && is_non_nil(b->control()->arg(0), b, max_depth)) branches_.push_back(b);
  }

  static bool tests_pointer(const Block* b) { return b->kind() == Op::If && b->control()->op == Op::IsNonNil; }

  // Users of a check that goes are given the earlier check, so that they still depend on it.
  void visit_check(Value* check) {
    Value* pointer = check->arg(0);
    Value* checked = checked_form(pointer, check->block);
    if (checked == nullptr && is_non_nil(pointer, check->block, max_depth)) checked = pointer;
    if (checked == nullptr) {
      proofs_[pointer->id] = {check->block, check};
    } else {
      check->become_copy_of(checked);
      has_copies_ = true;
    }
  }

  Value* checked_form(const Value* pointer, const Block* b) const {
    const Proof& proof = proofs_[pointer->id];
    return proof.block != nullptr && dominators_.dominates(proof.block, b) ? proof.checked : nullptr;
  }

  // With no block, only what holds everywhere counts.
  bool is_non_nil(const Value* pointer, const Block* b, int depth) const {
    if (b != nullptr && checked_form(pointer, b) != nullptr) return true;
    switch (pointer->op) {
      case Op::NilCheck:
      case Op::SelectNAddr: return true;
      case Op::Addr:
      case Op::LocalAddr: return pointer->aux != nullptr;
      case Op::Copy: return depth != 0 && is_non_nil(pointer->arg(0), b, depth - 1);
      case Op::OffPtr:
      case Op::AddPtr:  // A pointer stays with its object, but a word may be any number.
        return depth != 0 && pointer->arg(0)->type->is_pointer() && is_non_nil(pointer->arg(0), b, depth - 1);
      case Op::Phi:  // What is known of an argument here may be about a later trip round a loop.
        return depth > 1 && pointer->arg_count() <= max_phi_arguments &&
               std::ranges::all_of(pointer->args(), [&](const Value* argument) {
                 return argument == pointer || is_non_nil(argument, nullptr, depth - 2);
               });
      default: return false;
    }
  }

  // The place of a memory in its block's chain; 0 for the one that the block starts with.
  uint32_t rank(const Value* memory, const Block* b) {
    const auto is_made_here = [&](const Value* m) { return m->block == b && m->op != Op::Phi && m->arg_count() != 0; };
    for (; is_made_here(memory) && ranks_[memory->id] == 0; memory = memory->args().back()) chain_.push_back(memory);
    uint32_t place = is_made_here(memory) ? ranks_[memory->id] : 0;
    for (; !chain_.empty(); chain_.pop_back()) ranks_[chain_.back()->id] = ++place;
    return place;
  }

  Function& f_;
  const DominatorTree& dominators_;
  std::span<Proof> proofs_;
  std::span<uint32_t> ranks_;
  ArenaVector<Value*> checks_;
  ArenaVector<const Value*> chain_;
  ArenaVector<Block*> branches_;  // Those that always go to their first successor.
  bool has_copies_ = false;
};

}  // namespace

void eliminate_nil_checks(Function& f, PassContext& /*context*/) {
  const auto is_check = [](const Value* v) { return v->op == Op::NilCheck || v->op == Op::IsNonNil; };
  if (std::ranges::any_of(f.blocks, [&](const Block* b) { return std::ranges::any_of(b->values, is_check); })) {
    NilCheckEliminator(f).run();
  }
}

}  // namespace assay
