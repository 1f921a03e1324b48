// Places machine code where a guest will run it, and resolves its relocations.
#pragma once

#include "backend/object/machine_code.h"
#include "backend/target/target.h"
#include "oracle/interp/outcome.h"

namespace assay {

// The runtime's routines are linked once, first. Then come the modules of a batch.
class Linker {
 public:
  Linker(const Target& target, uint32_t stubs) : target_(target), stubs_(stubs) {}

  // Forgets the last batch. The next one's code is written at `out`, for the guest to copy to start_address().
  void start(uint8_t* out);
  uint32_t start_address() const { return start_; }
  uint32_t size() const { return end_ - start_; }

  void link_runtime(std::span<const MachineCode> code);
  // Raises InputError if the module is too large for a guest.
  void link(const Module& module, std::span<const MachineCode> code, const GlobalLayout& globals);
  // Of the last module. An external function gets the next stub when its address is first needed.
  uint32_t address_of(const Symbol* function);
  std::span<const Symbol* const> externals() const { return externals_; }

  struct Placed {
    uint32_t address;
    const MachineCode* code;
  };
  const Placed* code_at(uint64_t address) const;  // Or null.

 private:
  const Target& target_;
  uint32_t stubs_;
  uint8_t* out_ = nullptr;
  uint32_t start_ = 0, end_ = 0;
  std::vector<Placed> placed_;  // In order of address.
  size_t runtime_count_ = 0;
  uint32_t runtime_end_ = 0;
  std::array<std::vector<uint32_t>, 2> addresses_;  // By Symbol::in_runtime and index; 0 if there is none yet.
  std::vector<const Symbol*> externals_;
};

}  // namespace assay
