// Finds what an allocated function needs of its frame, and gives each part an offset.
#include "backend/object/frame.h"

#include <fmt/core.h>

#include <bit>

#include "backend/target/call_builder.h"
#include "backend/target/target.h"

namespace assay {
namespace {

struct Needs {
  std::span<bool> symbols;
  RegisterMask written = 0;
  int64_t outgoing_bytes = 0;
  bool makes_calls = false;
};

Needs find_needs(const Function& f) {
  Needs needs{.symbols = f.scratch.array<bool>(f.stack_symbol_count())};
  CallLayout layout{.size_only = true};
  f.for_each_value([&](const Value* v) {
    const OpInfo& info = f.info(v);
    needs.written |= info.registers.clobbers;
    if (v->id < f.locations.size()) {
      const Location& location = f.locations[v->id];
      if (location.reg != no_register) needs.written |= mask_of(location.reg);
      if (location.second != no_register) needs.written |= mask_of(location.second);
      if (location.slot != nullptr) needs.symbols[location.slot->index] = true;
    }
    if (info.is_call()) {
      f.target()->abi.lay_out_call(info.aux == AuxKind::Symbol ? v->symbol()->type : v->aux_type(), layout);
      needs.outgoing_bytes = std::max(needs.outgoing_bytes, layout.stack_bytes);
      needs.makes_calls = true;
    } else if (info.aux == AuxKind::Symbol && !info.pseudo && v->aux != nullptr && v->symbol()->on_stack()) {
      needs.symbols[v->symbol()->index] = true;
    }
  });
  return needs;
}

}  // namespace

Frame::Frame(const Function& f) : offsets_(f.scratch.array<int64_t>(f.stack_symbol_count())) {
  const Abi& abi = f.target()->abi;
  const unsigned word = f.word_size();
  const Needs needs = find_needs(f);

  // Small things go first, where short displacements reach them. Whatever could hold a float64 is aligned for one.
  constexpr int64_t small_bytes = 64;
  body_bytes = needs.outgoing_bytes;
  for (const bool small : {true, false}) {
    for (size_t i = 0; i < offsets_.size(); ++i) {
      const Symbol* symbol = f.stack_symbol(i);
      if (!needs.symbols[i] || symbol->kind == SymbolKind::StackArguments) continue;
      const int64_t size = std::max<int64_t>(symbol->type->size(word), 1);
      if ((size <= small_bytes) != small) continue;
      offsets_[i] = align_up(body_bytes, size >= 8 ? 8 : static_cast<int64_t>(std::bit_ceil<uint64_t>(size)));
      body_bytes = offsets_[i] + size;
    }
  }
  if (body_bytes > max_bytes) {
    throw InputError(
        fmt::format("{} needs a frame of {} bytes; the limit is {}", f.symbol->name, body_bytes, max_bytes));
  }

  saved = needs.written & abi.callee_saved & ~mask_of(abi.stack_pointer);
  const bool has_link = abi.link_register != no_register;
  if (has_link) saved |= (needs.makes_calls ? ~RegisterMask{0} : needs.written) & mask_of(abi.link_register);
  for_each_saved(f, [&](Register, int64_t offset, Type type) { save_bytes = offset + type->size(word); });

  if (has_link) save_bytes = align_up(save_bytes, abi.stack_alignment);
  const int64_t above = save_bytes + (has_link ? 0 : word);
  body_bytes = align_up(body_bytes + above, has_link || needs.makes_calls ? abi.stack_alignment : word) - above;
  for (size_t i = 0; i < offsets_.size(); ++i) {
    if (f.stack_symbol(i)->kind == SymbolKind::StackArguments) offsets_[i] = body_bytes + above;
  }
}

}  // namespace assay
