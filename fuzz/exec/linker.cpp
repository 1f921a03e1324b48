// Links code for a guest.
#include "fuzz/exec/linker.h"

#include <fmt/core.h>

#include "fuzz/exec/protocol.h"
#include "oracle/interp/leaves.h"

namespace assay {

void Linker::start(uint8_t* out) {
  out_ = out;
  start_ = end_ = align_up(std::max(runtime_end_, protocol::code_address), protocol::code_page_bytes);
  placed_.resize(runtime_count_);
}

void Linker::link_runtime(std::span<const MachineCode> code) {
  GlobalLayout globals;
  globals.compute(runtime_module(), target_.machine.word_size);
  addresses_[1].assign(runtime_module().symbols().size(), 0);
  link(runtime_module(), code, globals);
  runtime_count_ = placed_.size();
  runtime_end_ = end_;
}

void Linker::link(const Module& module, std::span<const MachineCode> code, const GlobalLayout& globals) {
  addresses_[0].assign(module.symbols().size(), 0);
  externals_.clear();
  const size_t first = placed_.size();
  for (const MachineCode& function : code) {
    const uint64_t end = align_up(end_ + function.bytes.size() + 1, MachineCode::alignment);
    if (end - protocol::code_address > protocol::max_code_bytes) {
      throw InputError(fmt::format("a guest can run at most {} MiB of code", protocol::max_code_bytes >> 20));
    }
    addresses_[function.function->in_runtime][function.function->index] = end_;
    placed_.push_back({end_, &function});
    end_ = end;
  }
  for (const auto& [address, function] : std::span(placed_).subspan(first)) {
    uint8_t* bytes = out_ + (address - start_);
    const size_t size = function->bytes.size();
    std::ranges::copy(function->bytes, bytes);
    std::fill(bytes + size, bytes + align_up(size + 1, MachineCode::alignment), 0);
    for (const Relocation& relocation : function->relocations) {
      const Symbol* symbol = relocation.symbol;
      const uint64_t value = symbol->kind == SymbolKind::Function ? address_of(symbol) : globals[symbol].address;
      target_.relocate(relocation.elf_type, bytes + relocation.offset, address + relocation.offset,
                       value + relocation.addend);
    }
  }
}

uint32_t Linker::address_of(const Symbol* function) {
  const auto stub = [&](size_t number) { return static_cast<uint32_t>(stubs_ + number * protocol::stub_bytes); };
  if (function->panic) return stub(protocol::first_panic_stub + static_cast<size_t>(*function->panic));
  uint32_t& address = addresses_[function->in_runtime][function->index];
  if (address != 0) return address;
  if (function->body != nullptr || function->in_runtime)
    throw CompilerFault("the guest was given no code for " + function->name);
  constexpr size_t limit = protocol::stub_count - protocol::first_external_stub;
  if (externals_.size() == limit)
    throw InputError(fmt::format("a module that is run may use at most {} external functions", limit));
  address = stub(protocol::first_external_stub + externals_.size());
  externals_.push_back(function);
  return address;
}

const Linker::Placed* Linker::code_at(uint64_t address) const {
  const auto after = std::ranges::upper_bound(placed_, address, {}, &Placed::address);
  return after != placed_.begin() && address - after[-1].address < after[-1].code->bytes.size() ? &after[-1] : nullptr;
}

}  // namespace assay
