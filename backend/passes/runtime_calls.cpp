// Replaces the ops that a target lists in runtime_ops by calls of the routines in backend/runtime.
#include <bitset>
#include <cctype>

#include "backend/ir/module.h"
#include "backend/passes/pass.h"
#include "backend/passes/pieces.h"
#include "backend/target/target.h"

namespace assay {
namespace {

// A routine has its op's name, in lower case. Null if there is none.
const Symbol* runtime_routine(Op op) {
  std::string name = "runtime." + generic_ops()[op].name;
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return runtime_module().find(name);
}

void call_routine(Function& f, Value* v, CallLayout& layout) {
  const Symbol* routine = runtime_routine(v->op);
  if (routine == nullptr) throw CompilerFault("the runtime has no routine for " + f.info(v).name, v);
  const Type signature = routine->type;
  f.target()->abi.lay_out_call(signature, layout);
  if (!std::ranges::all_of(layout.arguments, &Piece::in_register) ||
      !std::ranges::all_of(layout.results, &Piece::in_register)) {
    throw CompilerFault(routine->name + " does not fit the target's registers", v);
  }

  // The op's arguments are the leaves of the routine's parameters.
  const Builder builder(v);
  Value* call = v->block->add(Op::RuntimeCall, call_type(f, signature, layout, false), {}, 0, routine, v->position);
  Value* const* argument = v->args().data();
  for (size_t p = 0; p < signature->fields.size(); ++p) {
    const std::span<const Piece> pieces = pieces_of(layout.arguments, p);
    for (const Piece& piece : pieces) call->add_arg(piece_of_leaf(builder, argument[piece.leaf], piece));
    argument += signature->fields[p].type->leaf_count;
  }

  const std::span<Value*> results = f.scratch.array<Value*>(layout.results.size());
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = builder.add(Op::SelectN, call->type->fields[i].type, {call}, static_cast<int64_t>(i));
  }
  v->become_copy_of(join_pieces(builder, v->type, layout.results, results).front());
}

}  // namespace

void call_runtime(Function& f, PassContext& /*context*/) {
  if (f.target()->runtime_ops.empty()) return;
  std::bitset<static_cast<size_t>(Op::GenericEnd)> is_call;
  for (const Op op : f.target()->runtime_ops) is_call.set(static_cast<size_t>(op));
  CallLayout layout;
  const uint32_t old_limit = f.value_limit();
  f.for_each_value([&](Value* v) {
    if (is_generic(v->op) && is_call[static_cast<size_t>(v->op)]) call_routine(f, v, layout);
  });
  if (f.value_limit() != old_limit) eliminate_copies(f);
}

}  // namespace assay
