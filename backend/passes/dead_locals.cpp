// Removes the writes to locals that nothing reads. Any use of a local's address counts as reading it, except to compute
// another address, to write there, or to copy from there into a local that is dead too. So a phi of addresses does.
#include <utility>

#include "backend/passes/pass.h"

namespace assay {
namespace {

bool derives_address(const Value* v) {
  return v->op == Op::OffPtr || v->op == Op::AddPtr || v->op == Op::SubPtr || v->op == Op::PtrIndex ||
         v->op == Op::Copy;
}

bool writes_at_address(const Value* v) { return v->op == Op::Store || v->op == Op::Zero || v->op == Op::Move; }

class DeadLocalFinder {
 public:
  explicit DeadLocalFinder(Function& f)
      : f_(f),
        locals_(f.scratch.array<LocalState>(f.stack_symbol_count())),
        roots_(f.value_table<const Value*>()),
        writes_(&f.scratch),
        read_(&f.scratch) {}

  // Returns whether it removed a write.
  bool run() {
    for (const Block* b : f_.blocks) {
      for (Value* v : b->values) visit(v);
      visit(b->terminator);
    }
    for (size_t i = 0; i < read_.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
      for (const Source* source = read_[i]->sources; source != nullptr; source = source->next) mark_read(source->local);
    }
    bool changed = false;
    for (const auto& [write, local] : writes_) {
      if (local->is_read) continue;
      write->become_copy_of(write->memory_arg());
      changed = true;
    }
    return changed;
  }

 private:
  struct Source;
  struct LocalState {
    bool is_read = false;
    Source* sources = nullptr;  // The locals that are copied into it.
  };
  struct Source {
    LocalState* local;
    Source* next;
  };

  LocalState* state_of(const Symbol* symbol) {
    return symbol != nullptr && symbol->kind == SymbolKind::Local ? &locals_[symbol->index] : nullptr;
  }

  // The local that the value points into, or null.
  LocalState* local_at(const Value* address) {
    const Value* root = address;
    while (derives_address(root)) root = roots_[root->id] != nullptr ? roots_[root->id] : root->arg(0);
    for (; address != root && roots_[address->id] == nullptr; address = address->arg(0)) roots_[address->id] = root;
    return root->op == Op::LocalAddr ? state_of(root->symbol()) : nullptr;
  }

  void mark_read(LocalState* local) {
    if (local != nullptr && !std::exchange(local->is_read, true)) read_.push_back(local);
  }

  void visit(Value* v) {
    if (v->op == Op::VarLive) mark_read(state_of(v->symbol()));
    LocalState* written = v->op == Op::VarDef    ? state_of(v->symbol())
                          : writes_at_address(v) ? local_at(v->arg(0))
                                                 : nullptr;
    if (written != nullptr) writes_.emplace_back(v, written);
    for (size_t i = derives_address(v) || writes_at_address(v) ? 1 : 0; i < v->arg_count(); ++i) {
      LocalState* used = local_at(v->arg(i));
      if (used != nullptr && written != nullptr && v->op == Op::Move) {
        written->sources = f_.scratch.make<Source>(Source{used, written->sources});
      } else {
        mark_read(used);
      }
    }
  }

  Function& f_;
  std::span<LocalState> locals_;
  std::span<const Value*> roots_;
  ArenaVector<std::pair<Value*, LocalState*>> writes_;
  ArenaVector<LocalState*> read_;
};

}  // namespace

void eliminate_dead_locals(Function& f, PassContext& /*context*/) {
  // Parameters come first among the stack symbols.
  if (f.stack_symbol_count() > f.signature()->fields.size() && DeadLocalFinder(f).run()) eliminate_dead_code(f);
}

}  // namespace assay
