// Removes Copy values, which are how passes and rules replace one value by another.
#include "backend/passes/pass.h"

namespace assay {

Value* copy_source(Value* copy) {
  Value* source = copy->arg(0);
  Value* trailing = copy;
  for (bool step = false; source->op == Op::Copy; step = !step) {
    if (source == trailing) {
      // Only unreachable code can hold a cycle of copies, so any value will do.
      source->reset(Op::Empty);
      break;
    }
    source = source->arg(0);
    if (step) trailing = trailing->arg(0);
  }
  while (copy != source) {
    Value* next = copy->arg(0);
    copy->set_arg(0, source);
    copy = next;
  }
  return source;
}

void eliminate_copies(Function& f) {
  ArenaVector<Value*> copies(&f.scratch);
  for (const Block* b : f.blocks) {
    for (Value* v : b->values) {
      if (v->op == Op::Copy) copies.push_back(v);
    }
  }
  if (copies.empty()) return;

  f.for_each_value([](Value* v) {
    for (size_t i = 0; i < v->arg_count(); ++i) {
      if (v->arg(i)->op != Op::Copy) continue;
      Value* source = copy_source(v->arg(i));
      if (i < v->arg_count()) v->set_arg(i, source);  // Breaking a cycle may have emptied v.
    }
  });
  for (Naming& naming : f.namings) {
    if (naming.value->op == Op::Copy) naming.value = copy_source(naming.value);
  }
  for (Value* copy : copies) {
    if (copy->op == Op::Copy) copy->invalidate();
  }
  f.sweep();
}

}  // namespace assay
