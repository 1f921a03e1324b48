// What the rest of Assay knows about a target. Everything else about one is in its folder.
#pragma once

#include "backend/ops/machine.h"
#include "backend/ops/op_table.h"
#include "backend/target/abi.h"

namespace assay {

class Function;
struct MachineCode;

// What object files and their tools need to know.
struct ObjectFormat {
  uint16_t elf_machine = 0;
  uint32_t elf_flags = 0;
  uint32_t address_relocation = 0;  // The ELF type that puts an address in a word of data.
  uint32_t offset_relocation = 0;   // Likewise, in four bytes.
  unsigned (*dwarf_register)(const RegisterInfo& r) = nullptr;
  unsigned dwarf_return_address = 0;     // If calls push it; otherwise the link register's number is used.
  std::string_view code_marker;          // The mapping symbol that starts instructions ("$a"), if the platform has one.
  std::string_view disassembler_option;  // For llvm-objdump, if it needs one: "--mcpu=z13".
};

struct Target {
  Machine machine;            // Its `arch` is the target's name, and its folder's.
  std::string_view triple;    // For clang and LLVM's tools.
  std::string_view emulator;  // "qemu-mips"
  const OpTable* ops = nullptr;
  Abi abi;

  // Generic ops that the pipeline turns into calls of runtime routines, because the target has no short way to do them.
  std::vector<Op> runtime_ops;
  bool has_conditional_move = true;  // Whether a CondSelect of a register costs about one instruction.

  // Encodes a function at Stage::Allocated. Overwrites `code`, keeping its storage.
  void (*emit)(const Function& f, MachineCode& code) = nullptr;
  // Fills in the field at `place`, whose bytes are at `field`, for a symbol address plus addend of `value`.
  void (*relocate)(uint32_t elf_type, uint8_t* field, uint64_t place, uint64_t value) = nullptr;

  ObjectFormat object;

  std::string_view name() const { return machine.arch; }
};

std::span<const std::string_view> target_names();
// Loads the target on first use. Raises InputError, listing the targets, if there is none of that name.
const Target& find_target(std::string_view name);
// The generic ops, then those of the .ops files in the target's folder.
OpTable read_target_ops(std::string_view name);

}  // namespace assay
