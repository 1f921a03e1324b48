// Runs llvm-objdump on an object that is held in memory.
#include "backend/object/object_image.h"
#include "backend/source/child_process.h"

namespace assay {

std::string disassemble(const std::string& elf, const Target& target) {
  const MemoryFile input(elf), output;
  ChildSetUp objdump{.words = {"llvm-objdump-19", "--disassemble", "--reloc", "-"},
                     .input = input.descriptor(),
                     .output = output.descriptor()};
  if (!target.object.disassembler_option.empty()) objdump.words.emplace_back(target.object.disassembler_option);
  const std::optional<pid_t> child = start_child(objdump);
  if (!child) throw InputError("cannot run llvm-objdump-19; install the package llvm-19");
  if (!child_succeeds(*child)) throw InputError("llvm-objdump-19 failed");

  const std::string text = output.text();
  constexpr std::string_view heading = ".text:\n\n";
  const size_t start = text.find(heading);
  return start == std::string::npos ? text : text.substr(start + heading.size());
}

}  // namespace assay
