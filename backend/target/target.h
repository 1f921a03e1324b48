// What the rest of Assay knows about a target. Everything else about one is in its folder.
#pragma once

#include "backend/ops/machine.h"
#include "backend/ops/op_table.h"
#include "backend/target/abi.h"

namespace assay {

class Function;
struct MachineCode;

struct Target {
  Machine machine;            // Its `arch` is the target's name, and its folder's.
  std::string_view triple;    // For clang and LLVM's tools.
  std::string_view emulator;  // "qemu-mips"
  const OpTable* ops = nullptr;
  Abi abi;

  // Generic ops that the pipeline turns into calls of runtime routines, because the target has no short way to do them.
  std::vector<Op> runtime_ops;

  // Encodes a function at Stage::Allocated. Overwrites `code`, keeping its storage.
  void (*emit)(const Function& f, MachineCode& code) = nullptr;
  // Fills in the field at `place`, whose bytes are at `field`, for a symbol address plus addend of `value`.
  void (*relocate)(uint32_t elf_type, uint8_t* field, uint64_t place, uint64_t value) = nullptr;

  std::string_view name() const { return machine.arch; }
};

std::span<const std::string_view> target_names();
// Loads the target on first use. Raises InputError, listing the targets, if there is none of that name.
const Target& find_target(std::string_view name);
// The generic ops, then those of the .ops files in the target's folder.
OpTable read_target_ops(std::string_view name);

}  // namespace assay
