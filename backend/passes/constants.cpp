// Sparse conditional constant propagation (Wegman and Zadeck). It starts from the hope that no edge runs and every phi
// is constant, so it finds the constants that go round loops, which rules cannot. Ops are folded by their meanings.
#include <utility>

#include "backend/passes/control_edits.h"
#include "backend/passes/pass.h"
#include "backend/rewrite/constant_folder.h"
#include "backend/rewrite/rule_book.h"

namespace assay {
namespace {

bool is_number(Type type) { return type->is_scalar() && !type->is_pointer(); }

bool is_member(const Value* v) { return v->op == Op::Select0 || v->op == Op::Select1; }

// Rules have folded what they can, so there is something new to find only at a phi that has a constant argument.
bool is_hopeful_phi(const Value* v) {
  return v->op == Op::Phi && std::ranges::any_of(v->args(), ConstantFolder::is_constant, &Value::op);
}

class ConstantPropagator {
 public:
  ConstantPropagator(Function& f, Rewriter& rewriter)
      : f_(f),
        rewriter_(rewriter),
        cells_(f.value_table<Cell>()),
        blocks_(f.block_table<BlockState>()),
        changed_(&f.scratch),
        reached_(&f.scratch) {}

  void run() {
    changed_.reserve(f_.value_limit());
    reached_.reserve(f_.blocks.size());
    for (const Block* b : f_.blocks) {
      if (b->predecessors.size() > 1) blocks_[b->id].live_edges = f_.scratch.array<bool>(b->predecessors.size());
      for (Value* v : b->values) classify(v);
    }
    f_.for_each_value([&](Value* v) { subscribe(v); });
    reach(f_.entry());
    while (!changed_.empty() || !reached_.empty()) {
      while (!changed_.empty()) notify_users(take(changed_));
      if (!reached_.empty()) follow_branch(take(reached_));
    }
    replace();
  }

 private:
  // A cell only ever moves forward in this list.
  enum class State : uint8_t { Unknown, Constant, Varying };

  struct Use {
    Value* user;
    size_t argument;
    Use* next;
  };
  struct Cell {
    State state = State::Varying;
    Op op = Op::Invalid;
    int64_t aux_int = 0;
    Use* uses = nullptr;
  };
  struct BlockState {
    bool is_reached = false;
    std::span<bool> live_edges;  // Empty unless it has several predecessors.
    Use* phis = nullptr;
  };

  template <class T>
  static T* take(ArenaVector<T*>& list) {
    T* last = list.back();
    list.pop_back();
    return last;
  }

  void classify(Value* v) {
    Cell& cell = cells_[v->id];
    if (ConstantFolder::is_constant(v->op)) {
      cell = {State::Constant, v->op, v->aux_int};
    } else if (v->op == Op::Phi && is_number(v->type)) {
      cell.state = State::Unknown;
      Use*& phis = blocks_[v->block->id].phis;
      phis = f_.scratch.make<Use>(Use{v, 0, phis});
    } else if (may_fold(v)) {
      cell.state = State::Unknown;
    }
  }

  // A pair of numbers is folded for each selector, so its own cell only passes changes on.
  static bool may_fold(const Value* v) {
    if (v->arg_count() == 0 || v->arg_count() > ConstantFolder::max_arguments || v->op == Op::Phi) return false;
    if (is_member(v)) return is_number(v->type) && !is_member(v->arg(0)) && may_fold(v->arg(0));
    return (is_number(v->type) || v->type->is_tuple()) && std::ranges::all_of(v->args(), is_number, &Value::type);
  }

  void subscribe(Value* v) {
    const bool is_terminator = v == v->block->terminator;
    if (!is_terminator && cells_[v->id].state != State::Unknown) return;
    if (!is_terminator && v->op != Op::Phi) evaluate(v);
    if (!is_terminator && cells_[v->id].state == State::Varying) return;
    for (size_t i = 0; i < v->arg_count(); ++i) {
      Cell& cell = cells_[v->arg(i)->id];
      if (cell.state == State::Varying || v->arg(i)->arg_count() == 0) continue;
      cell.uses = f_.scratch.make<Use>(Use{v, i, cell.uses});
    }
  }

  void meet(Value* v, const Cell& other) {
    Cell& cell = cells_[v->id];
    if (other.state == State::Unknown || cell.state == State::Varying) return;
    if (cell.state == State::Constant && other.state == State::Constant && cell.aux_int == other.aux_int) return;
    cell = {cell.state == State::Unknown ? other.state : State::Varying, other.op, other.aux_int, cell.uses};
    changed_.push_back(v);
  }

  void evaluate(Value* v) {
    const auto argument = [&](size_t i) -> const Cell& { return cells_[v->arg(i)->id]; };
    if (v->op == Op::Copy) return meet(v, argument(0));
    if (v->op == Op::CondSelect) {
      if (argument(2).state == State::Unknown) return;
      if (argument(2).state == State::Varying || argument(2).aux_int != 0) meet(v, argument(0));
      if (argument(2).state == State::Varying || argument(2).aux_int == 0) meet(v, argument(1));
      return;
    }
    bool is_waiting = false;
    for (size_t i = 0; i < v->arg_count(); ++i) {
      if (argument(i).state == State::Varying) return meet(v, {});
      is_waiting |= argument(i).state == State::Unknown;
    }
    if (is_waiting) return;
    if (v->type->is_tuple()) return meet(v, {State::Constant});
    meet(v, is_member(v) ? fold(v->arg(0), v->op == Op::Select1) : fold(v, 0));
  }

  Cell fold(const Value* v, size_t result) {
    std::array<int64_t, ConstantFolder::max_arguments> arguments{};
    for (size_t i = 0; i < v->arg_count(); ++i) arguments[i] = cells_[v->arg(i)->id].aux_int;
    ConstantFolder::Results results;
    if (!rewriter_.folder().fold(v, arguments, results, rewriter_.environment())) return {};
    return {State::Constant, results[result].op, results[result].aux_int};
  }

  bool is_live(const Block* b, size_t edge) const {
    const BlockState& state = blocks_[b->id];
    return state.live_edges.empty() ? state.is_reached : state.live_edges[edge];
  }

  void notify_users(const Value* v) {
    for (const Use* use = cells_[v->id].uses; use != nullptr; use = use->next) {
      Value* user = use->user;
      if (user == user->block->terminator) {
        if (blocks_[user->block->id].is_reached) reached_.push_back(user->block);
      } else if (user->op == Op::Phi) {
        if (is_live(user->block, use->argument)) meet(user, cells_[v->id]);
      } else if (cells_[user->id].state != State::Varying) {
        evaluate(user);
      }
    }
  }

  void reach(Block* b) {
    if (!std::exchange(blocks_[b->id].is_reached, true)) reached_.push_back(b);
  }

  void follow_edge(const Edge& edge) {
    if (is_live(edge.block, edge.index)) return;
    const BlockState& state = blocks_[edge.block->id];
    if (!state.live_edges.empty()) state.live_edges[edge.index] = true;
    for (const Use* use = state.phis; use != nullptr; use = use->next) {
      meet(use->user, cells_[use->user->arg(edge.index)->id]);
    }
    reach(edge.block);
  }

  // The one successor that the block's control allows. An index past a jump table's end is left for the run to find.
  std::optional<size_t> only_successor(const Block* b) const {
    if (b->kind() == Op::First) return 0;
    if (b->kind() != Op::If && b->kind() != Op::JumpTable) return std::nullopt;
    const Cell& control = cells_[b->control()->id];
    if (control.state != State::Constant) return std::nullopt;
    const auto index = static_cast<uint64_t>(b->kind() == Op::If ? control.aux_int == 0 : control.aux_int);
    return index < b->successors.size() ? std::optional(index) : std::nullopt;
  }

  void follow_branch(const Block* b) {
    if (b->terminator->arg_count() != 0 && cells_[b->control()->id].state == State::Unknown) return;
    if (const std::optional<size_t> only = only_successor(b)) return follow_edge(b->successors[*only]);
    for (const Edge& edge : b->successors) follow_edge(edge);
  }

  void replace() {
    for (Block* b : f_.blocks) {
      if (!blocks_[b->id].is_reached) continue;
      for (Value* v : b->values) {
        const Cell& cell = cells_[v->id];
        if (cell.state != State::Constant || v->arg_count() == 0 || v->type->is_tuple()) continue;
        v->reset(cell.op);
        v->aux_int = cell.aux_int;
      }
    }
    bool cuts_table = false;
    for (Block* b : f_.blocks) {
      const std::optional<size_t> only = only_successor(b);
      if (!blocks_[b->id].is_reached || !only || b->kind() == Op::First) continue;
      cuts_table |= b->successors.size() > 2;
      decide_branch(b, *only);
    }
    if (cuts_table) eliminate_dead_code(f_);
  }

  Function& f_;
  Rewriter& rewriter_;
  std::span<Cell> cells_;
  std::span<BlockState> blocks_;
  ArenaVector<Value*> changed_;
  ArenaVector<Block*> reached_;  // Those whose edges are to be followed, for the first time or again.
};

}  // namespace

void propagate_constants(Function& f, PassContext& context) {
  const auto is_hopeful = [](const Block* b) {
    if (b->kind() == Op::JumpTable && ConstantFolder::is_constant(b->control()->op)) return true;
    return b->predecessors.size() > 1 && std::ranges::any_of(b->values, is_hopeful_phi);
  };
  if (std::ranges::any_of(f.blocks, is_hopeful)) ConstantPropagator(f, context.rewriter).run();
}

}  // namespace assay
