// Sends an edge straight on where the block that it leads to only branches, and the way it came decides that branch.
// That is what `c := a && b; if c` looks like, and a test that is repeated after a merge.
#include "backend/passes/control_edits.h"
#include "backend/passes/pass.h"

namespace assay {
namespace {

class EdgeThreader {
 public:
  explicit EdgeThreader(Function& f) : f_(f), carried_(&f.scratch) {}

  void run() {
    ArenaVector<Block*> candidates(&f_.scratch);
    // Later blocks go first, so that an edge is not handed along a whole run of tests.
    for (Block* b : f_.postorder()) {
      if (only_branches(b) && has_decided_edge(b)) candidates.push_back(b);
    }
    if (candidates.empty()) return;
    // An edge that went round the head of a loop would give the loop a second entry.
    const DominatorTree& dominators = f_.dominators();
    std::erase_if(candidates, [&](const Block* b) {
      return std::ranges::any_of(b->predecessors,
                                 [&](const Edge& edge) { return dominators.dominates(b, edge.block); });
    });
    for (Block* b : candidates) {
      if (has_decided_edge(b) && keeps_its_phis_to_itself(b)) thread_edges(b);
    }
    simplify_phis_of_one_edge(f_);
  }

 private:
  static constexpr size_t max_phis = 8;

  static bool only_branches(const Block* b) {
    return b->kind() == Op::If && b->predecessors.size() > 1 && b->values.size() <= max_phis &&
           std::ranges::all_of(b->values, [](const Value* v) { return v->op == Op::Phi || v->op == Op::ConstBool; });
  }

  static Value* on_edge(Value* v, const Block* b, size_t edge) {
    return v->op == Op::Phi && v->block == b ? v->arg(edge) : v;
  }

  // The successor that `b` goes to when it is entered by that edge.
  static std::optional<size_t> successor_after(const Block* b, size_t edge) {
    const Value* condition = on_edge(b->control(), b, edge);
    if (condition->op == Op::ConstBool) return condition->aux_int != 0 ? 0 : 1;
    Edge from = b->predecessors[edge];
    // A value made in between could be the condition, made again on a later trip round a loop.
    if (from.block->kind() == Op::Plain && from.block->predecessors.size() == 1 && condition->block != from.block) {
      from = from.block->predecessors[0];
    }
    if (from.block->kind() == Op::If && from.block->control() == condition) return from.index;
    return std::nullopt;
  }

  static bool has_decided_edge(const Block* b) {
    for (size_t i = 0; i < b->predecessors.size(); ++i) {
      if (successor_after(b, i)) return true;
    }
    return false;
  }

  // Once an edge goes round the block, it no longer dominates anything that might use its values.
  static bool keeps_its_phis_to_itself(const Block* b) {
    int64_t other_uses = b->control()->block == b ? -1 : 0;
    for (const Value* v : b->values) {
      if (v->op != Op::Phi && v->uses != 0) return false;
      other_uses += v->uses;
    }
    for (const auto [next, edge] : b->successors) {
      if (!is_cheap_to_edit(next) || (next->values.size() > 64 && b->predecessors.size() > 8)) return false;
      for (const Value* v : next->values) other_uses -= v->op == Op::Phi && v->arg(edge)->block == b;
    }
    return other_uses == 0;
  }

  void thread_edges(Block* b) {
    for (size_t i = b->predecessors.size(); i-- != 0;) {
      const std::optional<size_t> successor = successor_after(b, i);
      if (!successor) continue;
      if (b->predecessors.size() == 1) return decide_branch(b, *successor);
      // Every argument is read before any edge moves.
      const auto [next, edge] = b->successors[*successor];
      carried_.clear();
      for (Value* v : next->values) {
        if (v->op == Op::Phi) carried_.emplace_back(v, on_edge(v->arg(edge), b, i));
      }
      const Edge from = b->predecessors[i];
      from.block->redirect_successor(from.index, next);
      for (const auto& [phi, argument] : carried_) phi->add_arg(argument);
    }
  }

  Function& f_;
  ArenaVector<std::pair<Value*, Value*>> carried_;
};

}  // namespace

void short_circuit(Function& f, PassContext& /*context*/) { EdgeThreader(f).run(); }

}  // namespace assay
