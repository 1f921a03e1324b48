// Adding values to blocks, and editing edges.
#include "backend/ir/value.h"

#include "backend/ir/function.h"

namespace assay {
namespace {

// Drops the far end of an edge, with its phi arguments.
void remove_predecessor(Block* block, size_t index) {
  const Edge moved = block->predecessors.back();
  block->predecessors[index] = moved;
  block->predecessors.pop_back();
  if (index < block->predecessors.size()) moved.block->successors[moved.index].index = index;
  for (Value* phi : block->values) {
    if (phi->op != Op::Phi && block->function->stage >= Stage::Scheduled) break;
    if (phi->op != Op::Phi) continue;
    phi->set_arg(index, phi->args().back());
    phi->remove_last_arg();
  }
  block->function->invalidate_cfg();
}

}  // namespace

void Value::grow_args() {
  arg_capacity_ *= 2;
  auto* grown = static_cast<Value**>(block->function->arena_.allocate_bytes(arg_capacity_ * sizeof(Value*)));
  std::copy_n(args_, arg_count_, grown);
  args_ = grown;
}

Value* Block::add(Op op, Type type, std::initializer_list<Value*> args, int64_t aux_int, const void* aux,
                  Position position) {
  Value* value = function->make_value(this, op, type, position);
  value->aux_int = aux_int;
  value->aux = aux;
  for (Value* arg : args) value->add_arg(arg);
  values.push_back(value);
  return value;
}

void Block::add_edge_to(Block* to) {
  const Edge back{this, static_cast<uint32_t>(successors.size())};
  successors.push_back({to, static_cast<uint32_t>(to->predecessors.size())});
  to->predecessors.push_back(back);
  function->invalidate_cfg();
}

void Block::remove_successor(size_t i) {
  remove_predecessor(successors[i].block, successors[i].index);
  const Edge moved = successors.back();
  successors[i] = moved;
  successors.pop_back();
  if (i < successors.size()) moved.block->predecessors[moved.index].index = i;
}

void Block::redirect_successor(size_t i, Block* to) {
  remove_predecessor(successors[i].block, successors[i].index);
  successors[i] = {to, static_cast<uint32_t>(to->predecessors.size())};
  to->predecessors.push_back({this, static_cast<uint32_t>(i)});
}

void Block::swap_successors() {
  std::swap(successors[0], successors[1]);
  for (uint32_t i = 0; i < 2; ++i) successor(i)->predecessors[successors[i].index].index = i;
  likelihood = static_cast<Likelihood>(-static_cast<int>(likelihood));
  function->invalidate_cfg();
}

Block* Block::split_edge(size_t i) {
  const Edge far = successors[i];
  Block* middle = function->add_block();
  middle->terminator->position.line = terminator->position.line;
  middle->predecessors.push_back({this, static_cast<uint32_t>(i)});
  middle->successors.push_back(far);
  successors[i] = far.block->predecessors[far.index] = {middle, 0};
  return middle;
}

}  // namespace assay
