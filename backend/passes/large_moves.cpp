// Turns each large Move and Zero into a loop of small ones, which lowering unrolls.
//
// A loop, unlike a call, leaves the outgoing arguments alone, and those are often what is being moved.
#include "backend/passes/cut_blocks.h"
#include "backend/passes/pass.h"
#include "backend/target/target.h"

namespace assay {
namespace {

constexpr int64_t max_unrolled_accesses = 8;
constexpr int64_t accesses_per_iteration = 4;

// The widest load or store that may do a part of `v`.
int64_t access_size(const Machine& machine, const Value* v) {
  if (machine.unaligned_access) return machine.word_size;
  return v->aux == nullptr ? 1 : std::min<int64_t>(machine.word_size, v->aux_type()->alignment(machine.word_size));
}

// `v` is first in its block, and is left with what remains after the last whole iteration.
void make_loop(Value* v, int64_t step) {
  const int64_t looped = v->aux_int / step * step;
  const Builder after(v);
  const CountedLoop loop(after.in(v->block->predecessor()), v->memory_arg(), step, looped);
  Value* part = loop.body().add(v->op, types::mem, {}, step, v->aux);
  for (size_t i = 0; i + 1 < v->arg_count(); ++i) {
    part->add_arg(loop.advance(v->arg(i)));
    v->set_arg(i, after.offset(v->arg(i), looped));
  }
  part->add_arg(loop.memory());
  loop.finish(part);
  v->set_arg(v->arg_count() - 1, part);
  v->aux_int -= looped;
}

}  // namespace

void loop_large_moves(Function& f, PassContext& /*context*/) {
  const Machine& machine = f.target()->machine;
  ArenaVector<Value*> large(&f.scratch);
  f.for_each_value([&](Value* v) {
    if ((v->op == Op::Move || v->op == Op::Zero) && v->aux_int > max_unrolled_accesses * access_size(machine, v)) {
      large.push_back(v);
    }
  });
  if (large.empty()) return;
  cut_blocks(f, large);
  for (Value* v : large) make_loop(v, accesses_per_iteration * access_size(machine, v));
}

}  // namespace assay
