// Sorts values into a few classes by type, so that a condition on the type alone is decided before any value is seen.
#pragma once

#include "backend/ir/type.h"
#include "backend/lang/program.h"

namespace assay {

// Each built-in type is a class. All other pointers are one more, and all other types the last.
constexpr unsigned pointer_class = types::builtin_count, other_class = pointer_class + 1;
using TypeClasses = uint32_t;  // A bit for each.
constexpr TypeClasses all_type_classes = (2U << other_class) - 1;

inline unsigned type_class(Type type) {
  const uintptr_t offset = reinterpret_cast<uintptr_t>(type) - reinterpret_cast<uintptr_t>(types::builtin);
  if (offset < sizeof(types::builtin)) return offset / sizeof(TypeInfo);
  return type != nullptr && type->is(TypeKind::Pointer) ? pointer_class : other_class;
}

struct ClassVerdicts {
  TypeClasses always = 0;
  TypeClasses never = 0;
};

// The classes of input `type_input` that decide the condition, which `program` computes.
ClassVerdicts decide_by_type_class(const TermGraph& graph, Term condition, const Program& program, unsigned type_input,
                                   const Machine& machine);

}  // namespace assay
