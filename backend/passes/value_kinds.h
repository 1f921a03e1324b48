// The kinds of value whose place in a block is fixed, or that the passes after lowering treat alike.
#pragma once

#include "backend/ir/function.h"

namespace assay {

inline bool is_selector(const Value* v) { return v->op == Op::Select0 || v->op == Op::Select1 || v->op == Op::SelectN; }

// The member of its tuple that a selector gives.
inline size_t selected_member(const Value* v) {
  return v->op == Op::SelectN ? static_cast<size_t>(v->aux_int) : size_t{v->op == Op::Select1};
}

// The caller left it in a register.
inline bool is_register_argument(const Value* v) {
  return v->op == Op::ArgIntReg || v->op == Op::ArgFloatReg || v->op == Op::GetClosurePtr;
}

// SP and SB have registers of their own.
inline bool is_base_pointer(const Value* v) { return v->op == Op::SP || v->op == Op::SB; }

inline bool needs_register(const Value* v) { return v->type->is_scalar(); }

// Flags, or a tuple with flags in it.
inline bool gives_flags(const Value* v) {
  if (!v->type->is_tuple()) return v->type->is_flags();
  return std::ranges::any_of(v->type->fields, [](const Field& member) { return member.type->is_flags(); });
}

// A store or a call: after it, the memory that it read is gone.
inline bool replaces_memory(const Value* v) { return v->type->gives_memory() && v->memory_arg() != nullptr; }

// Whether it can be computed again anywhere, touching nothing but the register that it is put in.
inline bool can_rematerialize(const OpInfo& info, const Value* v) {
  return info.rematerialize && !info.clobbers_flags && info.registers.clobbers == 0 && !info.registers.result_in_arg0 &&
         needs_register(v) && std::ranges::all_of(v->args(), is_base_pointer);
}

// The arguments that would have to be kept in registers until the value is computed.
inline size_t count_held_arguments(const Function& f, const Value* v) {
  return std::ranges::count_if(v->args(), [&](const Value* argument) {
    return needs_register(argument) && !is_base_pointer(argument) && !can_rematerialize(f.info(argument), argument);
  });
}

}  // namespace assay
