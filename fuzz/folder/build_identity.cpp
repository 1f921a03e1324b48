// Reads the digest that the linker puts in the program's notes.
#include "fuzz/folder/build_identity.h"

#include <absl/strings/escaping.h>
#include <link.h>

#include <span>

#include "backend/ir/alignment.h"

namespace assay {
namespace {

constexpr size_t shown_bytes = 5;

// The first object is the program itself.
int read_build_id(dl_phdr_info* object, size_t, void* text) {
  for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const auto* notes = reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr);
    for (size_t at = 0; at < segment.p_memsz;) {
      const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(notes + at);
      const size_t contents = align_up(at + sizeof *note + note->n_namesz, segment.p_align);
      if (note->n_type == NT_GNU_BUILD_ID)
        *static_cast<std::string*>(text) = absl::BytesToHexString({notes + contents, shown_bytes});
      at = align_up(contents + note->n_descsz, segment.p_align);
    }
  }
  return 1;
}

}  // namespace

std::string assay_version() {
  std::string build;
  dl_iterate_phdr(read_build_id, &build);
  return ASSAY_VERSION " (build " + build + ")";
}

}  // namespace assay
