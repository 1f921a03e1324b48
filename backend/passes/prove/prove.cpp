// Decides comparisons and branches from what dominates them, and gives ops the cheaper forms that their operands allow.
//
// One walk of the dominator tree gathers facts from the branches on the way down. At the head of a loop it assumes the
// guesses of invariants.h, and on each edge back it must prove them again, which is induction. So no overflow is ever
// reasoned about apart from the ranges themselves. A walk only plans its edits: if it refutes a guess that it has
// assumed, the plan is thrown away and the walk is made again without that guess.
//
// An op is given a precondition only by what holds on entry to its block, and no pass moves such an op out of there
// but downward (speculation.h).
#include <utility>

#include "backend/passes/control_edits.h"
#include "backend/passes/pass.h"
#include "backend/passes/prove/invariants.h"

namespace assay {
namespace {

class RangeProver {
 public:
  explicit RangeProver(Function& f)
      : f_(f),
        dominators_(f.dominators()),
        facts_(f),
        guesses_(guess_phi_bounds(f)),
        blocks_(f.block_table<BlockState>()),
        defined_in_walk_(f.value_table<uint8_t>()),
        pending_(&f.scratch),
        edits_(&f.scratch) {}

  void run() {
    link_blocks();
    while (!walk()) {
      if (walk_number_ == max_walks_with_guesses) std::ranges::fill(guesses_, nullptr);
    }
    apply_edits();
  }

 private:
  static constexpr uint8_t max_walks_with_guesses = 3;

  struct PhiState {
    Value* phi;
    PhiState* next;
    ValueRange arriving;  // On the live edges seen so far.
  };
  struct BlockState {
    Block* first_child = nullptr;
    Block* next_sibling = nullptr;
    PhiState* phis = nullptr;
    uint32_t forward_edges = 0;  // Those from blocks that it does not dominate.
    // The rest is for one walk.
    uint32_t edges_seen = 0;
    bool is_reached = false;
    bool is_entered = false;
    FactTable::Checkpoint before{};
  };
  struct Edit {
    Value* value;
    Op op;  // First stands for a branch that goes to successor `aux_int`.
    int64_t aux_int;
  };

  // Children are in reverse postorder, so that a block is entered after its predecessors, but for loops.
  void link_blocks() {
    for (Block* b : f_.postorder()) {
      BlockState& state = blocks_[b->id];
      if (const Block* parent = dominators_.parent(b)) {
        state.next_sibling = std::exchange(blocks_[parent->id].first_child, b);
      }
      for (const Edge& edge : b->predecessors) state.forward_edges += !dominators_.dominates(b, edge.block);
      if (b->predecessors.size() < 2) continue;
      for (Value* v : b->values) {
        if (v->op == Op::Phi && has_range(v)) state.phis = f_.scratch.make<PhiState>(PhiState{v, state.phis, {}});
      }
      for (const PhiBound* guess = guesses_[b->id]; guess != nullptr; guess = guess->next) {
        if (guess->other != nullptr && is_integer_constant(guess->other)) facts_.define(guess->other);
      }
    }
  }

  // Returns whether every guess that it assumed is proved.
  bool walk() {
    ++walk_number_;
    is_sound_ = true;
    edits_.clear();
    for (BlockState& state : blocks_) {
      state.edges_seen = 0;
      state.is_reached = state.is_entered = false;
    }
    blocks_[f_.entry()->id].is_reached = true;
    for (Block* b = f_.entry(); b != nullptr;) {
      visit(b);
      Block* next = blocks_[b->id].first_child;
      for (; next == nullptr && b != nullptr; b = dominators_.parent(b)) {
        facts_.restore(blocks_[b->id].before);
        next = blocks_[b->id].next_sibling;
      }
      b = next;
    }
    return is_sound_;
  }

  void visit(Block* b) {
    BlockState& state = blocks_[b->id];
    state.before = facts_.checkpoint();
    state.is_entered = true;
    if (b->kind() == Op::Exit) return;
    const Block* parent = dominators_.parent(b);
    // A cycle with two entries may yet be entered by an edge that the walk has not seen.
    state.is_reached |= state.edges_seen < state.forward_edges && blocks_[parent->id].is_reached;
    if (!state.is_reached) {
      for (const Edge& edge : b->successors) ++blocks_[edge.block->id].edges_seen;
      return;
    }
    // Whatever else leads here has come through the block before, so what the one way in tests has not changed since.
    if (state.forward_edges == 1) {
      const Edge& edge = *std::ranges::find(b->predecessors, parent, &Edge::block);
      assume_edge(parent, edge.index);
    }
    define_phis(b);
    for (Value* v : b->values) {
      if (needs_definition(v)) define_after_arguments(v);
    }
    leave(b);
  }

  void assume_edge(const Block* from, size_t index) {
    if (from->kind() == Op::If) {
      facts_.assume(from->control(), index == 0);
    } else if (from->kind() == Op::JumpTable) {
      facts_.narrow(from->control(), ValueRange::only(static_cast<int64_t>(index), 8 * f_.word_size()));
    }
  }

  void define_phis(const Block* b) {
    const BlockState& state = blocks_[b->id];
    const bool has_seen_all = state.edges_seen == b->predecessors.size();
    for (const PhiState* p = state.phis; p != nullptr; p = p->next) {
      facts_.define(p->phi, has_seen_all ? p->arriving : range_of_type(p->phi->type, f_.word_size()));
      defined_in_walk_[p->phi->id] = walk_number_;
    }
    for (PhiBound* guess = guesses_[b->id]; guess != nullptr; guess = guess->next) {
      if (!guess->is_refuted) assume_guess(*guess);
    }
  }

  void assume_guess(PhiBound& guess) {
    if (guess.kind == PhiBound::Kind::Relation) return facts_.assume(guess.applied_to(guess.phi));
    const unsigned bits = facts_.range(guess.phi).bits();
    const Bounds type = Bounds::of_type(guess.signedness, bits);
    // The least bound that the edges seen so far allow.
    Exact number = guess.is_upper ? std::max(guess.number, type.low) : std::min(guess.number, type.high);
    if (guess.other != nullptr) {
      const Bounds limit = facts_.range(guess.other).bounds(guess.signedness);
      number =
          guess.is_upper ? std::max(number, limit.high - guess.strict) : std::min(number, limit.low + guess.strict);
    }
    guess.number = number;
    facts_.narrow(guess.phi,
                  ValueRange::wrapped(guess.is_upper ? Bounds{type.low, number} : Bounds{number, type.high}, bits));
  }

  bool needs_definition(const Value* v) const { return defined_in_walk_[v->id] != walk_number_ && has_range(v); }

  void define_after_arguments(Value* root) {
    pending_.push_back(root);
    while (!pending_.empty()) {
      Value* v = pending_.back();
      const size_t before = pending_.size();
      if (v->op != Op::Phi) {
        for (Value* argument : v->args()) {
          if (needs_definition(argument)) pending_.push_back(argument);
        }
      }
      if (pending_.size() != before) continue;
      pending_.pop_back();
      if (needs_definition(v)) define(v);
    }
  }

  void define(Value* v) {
    defined_in_walk_[v->id] = walk_number_;
    facts_.define(v);
    if (v->arg_count() == 0 || v->type->is_pointer()) return;
    if (v->type->is_bool()) {
      if (const std::optional<bool> outcome = facts_.decide(v, 0)) {
        facts_.define(v, ValueRange::only(*outcome, 8));
        edits_.push_back({v, Op::ConstBool, *outcome});
      }
    } else if (const ValueRange& range = facts_.range(v); range.is_constant()) {
      edits_.push_back({v, sized_op(IntegerOp::Const, range.bits() / 8), range.min()});
    } else {
      strengthen(v);
    }
  }

  void strengthen(Value* v) {
    const IntegerOp family = family_of(v);
    if (is_shift(family) && v->aux_int == 0) {
      const Exact count = facts_.current_range(v->arg(1)).bounds(Signedness::Unsigned).high;
      if (count < facts_.range(v).bits()) edits_.push_back({v, v->op, 1});
    } else if (family == IntegerOp::Ctz) {
      const ValueRange& x = facts_.current_range(v->arg(0));
      if (!x.contains(0)) edits_.push_back({v, sized_op(IntegerOp::CtzNonZero, x.bits() / 8), 0});
    } else if (family == IntegerOp::Div || family == IntegerOp::Mod) {
      const ValueRange& x = facts_.current_range(v->arg(0));
      const ValueRange& y = facts_.current_range(v->arg(1));
      if (x.is_non_negative() && y.is_non_negative()) {
        edits_.push_back({v, sized_op(family == IntegerOp::Div ? IntegerOp::DivU : IntegerOp::ModU, x.bits() / 8), 0});
      } else if (f_.info(v).aux_int && v->aux_int == 0 &&
                 !(y.contains(-1) && x.contains(ValueRange::all(x.bits()).min()))) {
        edits_.push_back({v, v->op, 1});
      }
    }
  }

  void leave(Block* b) {
    std::optional<bool> outcome;
    if (b->kind() == Op::If) {
      // A condition from this block has just been tried.
      if (b->control()->block != b || facts_.range(b->control()).is_constant()) outcome = facts_.decide(b->control());
      if (outcome) edits_.push_back({b->terminator, Op::First, *outcome ? 0 : 1});
    }
    for (size_t i = 0; i < b->successors.size(); ++i) {
      BlockState& target = blocks_[b->successor(i)->id];
      ++target.edges_seen;
      if (outcome && *outcome != (i == 0)) continue;
      if (target.phis != nullptr) carry_phis(b, i);
      target.is_reached = true;
    }
  }

  void carry_phis(const Block* from, size_t index) {
    const auto [to, argument] = from->successors[index];
    const BlockState& target = blocks_[to->id];
    if (target.is_entered && guesses_[to->id] == nullptr) return;
    const FactTable::Checkpoint before = facts_.checkpoint();
    assume_edge(from, index);
    for (PhiState* p = target.phis; p != nullptr && !target.is_entered; p = p->next) {
      const ValueRange& range = facts_.current_range(p->phi->arg(argument));
      p->arriving = target.is_reached ? p->arriving | range : range;
    }
    for (PhiBound* guess = guesses_[to->id]; guess != nullptr; guess = guess->next) {
      if (guess->is_refuted || holds_for(*guess, guess->phi->arg(argument), target)) continue;
      guess->is_refuted = true;
      is_sound_ &= !target.is_entered;
    }
    facts_.restore(before);
  }

  // Until its block is entered, a Number widens to cover the value.
  bool holds_for(PhiBound& guess, Value* v, const BlockState& target) {
    if (guess.kind == PhiBound::Kind::Relation) return facts_.proves(guess.applied_to(v));
    const Bounds bounds = facts_.current_range(v).bounds(guess.signedness);
    const bool is_covered = guess.is_upper ? bounds.high <= guess.number : bounds.low >= guess.number;
    if (target.is_entered) return is_covered;
    if (!target.is_reached || !is_covered) guess.number = guess.is_upper ? bounds.high : bounds.low;
    return true;
  }

  void apply_edits() {
    bool leaves_dead_code = false;
    for (const auto& [v, op, aux_int] : edits_) {
      if (op == Op::First) {
        decide_branch(v->block, aux_int);
      } else {
        v->op = op;
        v->aux_int = aux_int;
        if (op != Op::ConstBool && !is_integer_constant(v)) continue;
        v->aux = nullptr;
        v->clear_args();
      }
      leaves_dead_code = true;
    }
    if (leaves_dead_code) eliminate_dead_code(f_);
  }

  Function& f_;
  const DominatorTree& dominators_;
  FactTable facts_;
  std::span<PhiBound*> guesses_;
  std::span<BlockState> blocks_;
  std::span<uint8_t> defined_in_walk_;
  ArenaVector<Value*> pending_;
  ArenaVector<Edit> edits_;
  uint8_t walk_number_ = 0;
  bool is_sound_ = true;
};

}  // namespace

void prove_ranges(Function& f, PassContext& /*context*/) { RangeProver(f).run(); }

}  // namespace assay
