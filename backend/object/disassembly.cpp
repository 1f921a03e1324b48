// Runs llvm-objdump on an object that is held in memory.
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/object/object_image.h"

namespace assay {
namespace {

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

File memory_file(const std::string& contents) {
  File file(fdopen(memfd_create("assay", MFD_CLOEXEC), "w+"), std::fclose);
  if (!file || std::fwrite(contents.data(), 1, contents.size(), file.get()) != contents.size() ||
      std::fseek(file.get(), 0, SEEK_SET) != 0) {
    throw InputError("cannot make a file in memory for the disassembler");
  }
  return file;
}

}  // namespace

std::string disassemble(const std::string& elf, const Target& target) {
  const File input = memory_file(elf);
  const File output = memory_file("");
  std::string option(target.object.disassembler_option);
  const char* arguments[] = {
      "llvm-objdump-19", "--disassemble", "--reloc", "-", option.empty() ? nullptr : option.c_str(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(input.get()), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(output.get()), STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, const_cast<char**>(arguments), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw InputError("cannot run llvm-objdump-19; install the package llvm-19");
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) throw InputError("llvm-objdump-19 failed");

  SourceStore store;
  const std::string_view text = store.read(fmt::format("/proc/self/fd/{}", fileno(output.get()))).text;
  constexpr std::string_view heading = ".text:\n\n";
  const size_t start = text.find(heading);
  return std::string(start == std::string_view::npos ? text : text.substr(start + heading.size()));
}

}  // namespace assay
