// Replaces each phi that can only ever be one other value by that value.
#include <utility>

#include "backend/passes/pass.h"

namespace assay {
namespace {

class PhiEliminator {
 public:
  explicit PhiEliminator(Function& f) : f_(f), work_(&f.scratch), phis_(f.value_table<PhiState>()) {}

  void run() {
    // Reverse postorder settles most phis at their first visit.
    const std::span<Block* const> postorder = f_.postorder();
    for (auto b = postorder.rbegin(); b != postorder.rend(); ++b) {
      for (Value* v : (*b)->values) {
        if (v->op == Op::Phi) enqueue(v);
      }
    }
    for (size_t i = 0; i < work_.size(); ++i) visit(work_[i]);  // NOLINT(modernize-loop-convert): the list grows.
  }

 private:
  struct Waiter {
    Value* phi;
    Waiter* next;
  };
  struct PhiState {
    Waiter* waiters = nullptr;  // The phis that may become trivial if this one does.
    bool queued = false;
  };

  void enqueue(Value* phi) {
    if (phi->op == Op::Phi && !std::exchange(phis_[phi->id].queued, true)) work_.push_back(phi);
  }

  void wait_for(const Value* argument, Value* phi) {
    Waiter*& waiters = phis_[argument->id].waiters;
    if (argument->op == Op::Phi) waiters = f_.scratch.make<Waiter>(Waiter{phi, waiters});
  }

  // Two different arguments keep a phi alive until one of those two changes, so it waits only for them.
  void visit(Value* phi) {
    phis_[phi->id].queued = false;
    Value* only = nullptr;
    for (Value* argument : phi->args()) {
      if (argument->op == Op::Copy) argument = copy_source(argument);
      if (argument == phi || argument == only) continue;
      if (only != nullptr) {
        wait_for(only, phi);
        wait_for(argument, phi);
        return;
      }
      only = argument;
    }
    if (only == nullptr) return;
    phi->become_copy_of(only);
    for (const Waiter* waiter = phis_[phi->id].waiters; waiter != nullptr; waiter = waiter->next) enqueue(waiter->phi);
  }

  Function& f_;
  ArenaVector<Value*> work_;
  std::span<PhiState> phis_;
};

}  // namespace

void eliminate_phis(Function& f, PassContext& /*context*/) {
  PhiEliminator(f).run();
  eliminate_copies(f);
}

}  // namespace assay
