// Puts the allocation checker and the location list checker into a compilation.
#include "fuzz/campaign/scrutiny.h"

#include "backend/ir/crash_guard.h"
#include "backend/ir/text.h"
#include "oracle/validate/allocation.h"
#include "oracle/validate/allocation_lists.h"

namespace assay {
namespace {

// Code runs right with a slot that is wider than its value, so check_allocation allows one. But location lists take the
// slot's size for the value's, and would be blamed for the allocator's mistake.
void check_slot_sizes(const Function& allocated) {
  const unsigned word_size = allocated.word_size();
  allocated.for_each_value([&](const Value* v) {
    const Symbol* slot = allocated.locations[v->id].slot;
    if (slot != nullptr && slot->type->size(word_size) > v->type->size(word_size))
      throw CompilerFault("the slot is wider than its value", v);
  });
}

}  // namespace

// The checkers are guarded because a function that was not verified may be malformed in any way.
Scrutiny::Scrutiny() {
  quick_.after_pass = [this, allocator = &pipeline()[find_pass("regalloc")]](const PassInfo& pass, const Function& f) {
    if (&pass + 1 == allocator) run_guarded(pass.name, f, [&] { scheduled_.copy_from(f); });
    if (&pass == allocator) run_guarded(pass.name, f, [&] { check_allocation(scheduled_, f); });
  };
  thorough_.verify_each_pass = true;
  thorough_.after_pass = [this](const PassInfo& pass, const Function& f) {
    if (pass.name == "flagalloc") check_flags(f);
    quick_.after_pass(pass, f);
    if (pass.name == "regalloc") check_slot_sizes(f);
  };
}

void Scrutiny::compile(Compiler& compiler, const Function& source, MachineCode& code, bool verifies) const {
  code.wants_offsets = !source.variables.empty();
  compiler.compile(source, code, verifies ? thorough_ : quick_);
  if (!code.wants_offsets) return;
  try {
    check_location_lists(compiler.function(), code);
  } catch (const CompilerFault& fault) {
    throw PassFault("emit", describe(fault));
  }
}

}  // namespace assay
