// Writes an image as a relocatable ELF file of its target's class and byte order.
#include <elf.h>

#include <algorithm>

#include "backend/object/byte_order.h"
#include "backend/object/object_image.h"

namespace assay {
namespace {

// Fills room that has been made already.
struct FieldWriter {
  uint8_t* next;
  bool big_endian;

  void put(unsigned size, uint64_t value) {
    write_integer(next, size, big_endian, value);
    next += size;
  }
};

class ElfWriter {
 public:
  explicit ElfWriter(const ObjectImage& image) : image_(image), word_(image.target->machine.word_size) {}

  std::string write() {
    file_.bytes.reserve(size_bound());
    file_.reserve(word_ == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr), 1);
    names_.put_text("");
    headers_.reserve(header_size(), 1);
    for (const ObjectSection& section : image_.sections) add_contents(section);
    add_section({".note.GNU-stack", SHT_PROGBITS}, "");
    const uint32_t symbol_table = add_symbol_table();
    for (const ObjectSection& section : image_.sections) add_relocations(section, symbol_table);
    const uint32_t names = section_count();
    add_section({".shstrtab", SHT_STRTAB}, names_.bytes + std::string(".shstrtab") + '\0');

    const uint64_t headers = file_.reserve(0, 8);
    file_.bytes += headers_.bytes;
    const std::string header = file_header(headers, names);
    return std::move(file_.bytes.replace(0, header.size(), header));
  }

 private:
  struct SectionHeader {
    std::string name;
    uint32_t type;
    uint64_t flags = 0;
    uint64_t alignment = 1;
    uint32_t link = 0;
    uint32_t info = 0;
    uint64_t entry_size = 0;
    uint64_t zeros = 0;
  };

  ObjectSection buffer() const {
    return {.kind = ObjectSection::Kind::Data, .big_endian = image_.target->machine.big_endian};
  }
  unsigned header_size() const { return word_ == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr); }
  uint32_t section_count() const { return headers_.size() / header_size(); }

  // The tools of 32-bit targets read debug sections only with their addends in place; lld takes either kind anywhere.
  bool has_addends_in_place(const ObjectSection& section) const {
    return word_ == 4 && section.kind == ObjectSection::Kind::Debug;
  }

  // Generous, since room that is not written costs nothing, and moving a large file to more room does.
  size_t size_bound() const {
    constexpr size_t headers_and_padding = 4096;
    size_t size = headers_and_padding;
    for (const ObjectSection& section : image_.sections)
      size += section.bytes.size() + section.fixups.size() * sizeof(Elf64_Rela);
    for (const ObjectSymbol& symbol : image_.symbols) size += sizeof(Elf64_Sym) + symbol.name.size() + 1;
    return size;
  }

  void add_section(const SectionHeader& header, std::string_view bytes) {
    std::ranges::copy(bytes, add_section(header, bytes.size()).next);
  }

  // Returns a writer for its contents, which is good until the next section is added.
  FieldWriter add_section(const SectionHeader& header, uint64_t size) {
    const uint64_t offset = file_.reserve(size, header.alignment);
    headers_.put(4, names_.size());
    names_.put_text(header.name);
    headers_.put(4, header.type);
    for (const uint64_t field : {header.flags, uint64_t{0}, offset, size + header.zeros}) headers_.put(word_, field);
    headers_.put(4, header.link);
    headers_.put(4, header.info);
    headers_.put(word_, header.alignment);
    headers_.put(word_, header.entry_size);
    return {reinterpret_cast<uint8_t*>(&file_.bytes[offset]), file_.big_endian};
  }

  void add_contents(const ObjectSection& section) {
    using enum ObjectSection::Kind;
    SectionHeader header{section.name, section.kind == Zeros ? uint32_t{SHT_NOBITS} : SHT_PROGBITS};
    header.zeros = section.zeros;
    if (section.kind != Debug) {
      header.flags = SHF_ALLOC | (section.kind == Code ? SHF_EXECINSTR : section.kind == ReadOnly ? 0 : SHF_WRITE);
      header.alignment = ObjectImage::section_alignment;
    }
    add_section(header, section.bytes);
    if (!has_addends_in_place(section)) return;
    const uint64_t start = file_.size() - section.size();
    for (const ObjectFixup& fixup : section.fixups) file_.patch(start + fixup.offset, 4, fixup.addend);
  }

  void put_symbol(FieldWriter& table, uint32_t name, const ObjectSymbol& symbol) const {
    constexpr uint8_t types[] = {STT_SECTION, STT_FUNC, STT_OBJECT, STT_NOTYPE, STT_NOTYPE};
    constexpr uint8_t bindings[] = {STB_LOCAL, STB_GLOBAL, STB_WEAK};
    const auto put_extent = [&] {
      table.put(word_, symbol.offset);
      table.put(word_, symbol.size);
    };
    table.put(4, name);
    if (word_ == 4) put_extent();
    table.put(1, ELF64_ST_INFO(bindings[static_cast<size_t>(symbol.binding)], types[static_cast<size_t>(symbol.kind)]));
    table.put(1, STV_DEFAULT);
    table.put(2, symbol.kind == ObjectSymbol::Kind::Undefined ? SHN_UNDEF : symbol.section + 1);
    if (word_ == 8) put_extent();
  }

  uint32_t add_symbol_table() {
    const uint64_t entry_size = word_ == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    const auto is_local = [](const ObjectSymbol& symbol) { return symbol.binding == ObjectSymbol::Binding::Local; };
    const uint32_t first_global = 1 + std::ranges::count_if(image_.symbols, is_local);
    const uint32_t index = section_count();
    FieldWriter table = add_section({".symtab", SHT_SYMTAB, 0, word_, index + 1, first_global, entry_size},
                                    (1 + image_.symbols.size()) * entry_size);
    table.next += entry_size;
    ObjectSection strings = buffer();
    strings.put_text("");
    symbol_numbers_.resize(image_.symbols.size());
    uint32_t number = 0;
    for (const bool local : {true, false}) {
      for (size_t i = 0; i < image_.symbols.size(); ++i) {
        const ObjectSymbol& symbol = image_.symbols[i];
        if (is_local(symbol) != local) continue;
        symbol_numbers_[i] = ++number;
        put_symbol(table, strings.size(), symbol);
        strings.put_text(symbol.name);
      }
    }
    add_section({".strtab", SHT_STRTAB}, strings.bytes);
    return index;
  }

  void add_relocations(const ObjectSection& section, uint32_t symbol_table) {
    if (section.fixups.empty()) return;
    const bool in_place = has_addends_in_place(section);
    const uint64_t entry_size = (in_place ? 2 : 3) * word_;
    FieldWriter table =
        add_section({(in_place ? ".rel" : ".rela") + section.name, in_place ? uint32_t{SHT_REL} : SHT_RELA,
                     SHF_INFO_LINK, word_, symbol_table, image_.index_of(section) + 1, entry_size},
                    section.fixups.size() * entry_size);
    for (const ObjectFixup& fixup : section.fixups) {
      const uint64_t symbol = symbol_numbers_[fixup.symbol];
      table.put(word_, fixup.offset);
      table.put(word_, word_ == 8 ? ELF64_R_INFO(symbol, fixup.elf_type) : ELF32_R_INFO(symbol, fixup.elf_type));
      if (!in_place) table.put(word_, fixup.addend);
    }
  }

  std::string file_header(uint64_t section_headers, uint32_t names) const {
    ObjectSection header = buffer();
    header.bytes = ELFMAG;
    header.put(1, word_ == 8 ? ELFCLASS64 : ELFCLASS32);
    header.put(1, header.big_endian ? ELFDATA2MSB : ELFDATA2LSB);
    header.put(1, EV_CURRENT);
    header.reserve(0, EI_NIDENT);
    header.put(2, ET_REL);
    header.put(2, image_.target->object.elf_machine);
    header.put(4, EV_CURRENT);
    for (const uint64_t field : {uint64_t{0}, uint64_t{0}, section_headers}) header.put(word_, field);
    header.put(4, image_.target->object.elf_flags);
    header.put(2, word_ == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr));
    for (const uint32_t field : {0U, 0U, header_size(), section_count(), names}) header.put(2, field);
    return header.bytes;
  }

  const ObjectImage& image_;
  const unsigned word_;
  ObjectSection file_ = buffer(), headers_ = buffer(), names_ = buffer();
  std::vector<uint32_t> symbol_numbers_;  // ELF wants the local ones first.
};

}  // namespace

std::string to_elf(const ObjectImage& image) { return ElfWriter(image).write(); }

}  // namespace assay
