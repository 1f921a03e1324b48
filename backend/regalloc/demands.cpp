// Turns the calling convention into constraints like those of any other instruction.
#include "backend/regalloc/demands.h"

namespace assay {

Demands::Demands(const Function& f) : f_(f), abi_(f.target()->abi), conventions_(f.value_table<const Demand*>()) {
  const std::span<const RegisterInfo> registers = f.ops().registers();
  for_each_register(abi_.allocatable, [&](Register r) {
    (registers[r].bank == RegisterBank::Float ? floats_ : integers_) |= mask_of(r);
  });
  layout_.arguments.reserve(16);
  layout_.results.reserve(16);
}

Register Demands::entry_register(const Value* v) {
  switch (v->op) {
    case Op::SP: return abi_.stack_pointer;
    case Op::SB: return abi_.static_base;
    case Op::GetClosurePtr: return abi_.closure_context;
    default: lay_out(f_.signature()); return layout_.arguments[v->aux_int].reg;
  }
}

void Demands::lay_out(Type signature) {
  if (signature != laid_out_) abi_.lay_out_call(signature, layout_);
  laid_out_ = signature;
}

std::span<RegisterMask> Demands::masks_of(std::span<const Piece> pieces, size_t leading) {
  const std::span<RegisterMask> masks = f_.scratch.array<RegisterMask>(leading + pieces.size());
  size_t count = leading;
  for (const Piece& piece : pieces) {
    if (piece.in_register()) masks[count++] = mask_of(piece.reg);
  }
  return masks.first(count);
}

const Demand& Demands::by_convention(const Value* v) {
  if (conventions_[v->id] != nullptr) return *conventions_[v->id];
  auto* demand = f_.scratch.make<Demand>();
  conventions_[v->id] = demand;
  if (v->op == Op::MakeResult) {
    lay_out(f_.signature());
    demand->inputs = masks_of(layout_.results, 0);
    return *demand;
  }

  const OpInfo& info = f_.info(v);
  const size_t leading = std::max(info.structure_index, 0);
  lay_out(info.aux == AuxKind::Symbol ? v->symbol()->type : v->aux_type());
  const std::span<RegisterMask> inputs = masks_of(layout_.arguments, leading);
  if (leading > 0) inputs[0] = abi_.code_pointer;
  if (leading > 1) inputs[1] = mask_of(abi_.closure_context);
  demand->inputs = inputs;
  demand->outputs = masks_of(layout_.results, 0);
  demand->clobbers = abi_.allocatable & ~abi_.callee_saved;
  return *demand;
}

}  // namespace assay
