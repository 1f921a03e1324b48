// A compiled module as sections, symbols and relocations: what an object file holds, in no file format.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "backend/target/target.h"

namespace assay {

struct ObjectFixup {
  uint64_t offset;
  uint32_t elf_type;
  uint32_t symbol;  // In ObjectImage::symbols.
  int64_t addend;
};

struct ObjectSection {
  enum class Kind : uint8_t { Code, ReadOnly, Data, Zeros, Debug };

  std::string name;
  Kind kind;
  bool big_endian;
  uint32_t symbol;  // The one that stands for its start.
  std::string bytes;
  uint64_t zeros = 0;  // The size of a Zeros section, which has no bytes.
  std::vector<ObjectFixup> fixups;

  uint64_t size() const { return bytes.size() + zeros; }
  uint64_t reserve(uint64_t size, uint64_t alignment);  // Returns the offset of that many new zero bytes.

  void put(unsigned size, uint64_t value);
  void patch(uint64_t offset, unsigned size, uint64_t value);
  void put_text(std::string_view text) { (bytes += text) += '\0'; }
  void put_unsigned_leb(uint64_t value);
  void put_signed_leb(int64_t value);
  void put_reference(unsigned size, uint32_t elf_type, uint32_t target, int64_t addend);
};

struct ObjectSymbol {
  enum class Kind : uint8_t { Section, Function, Data, Marker, Undefined };
  enum class Binding : uint8_t { Local, Global, Weak };

  std::string name;
  Kind kind;
  Binding binding;
  uint32_t section = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct ObjectImage {
  static constexpr uint64_t section_alignment = 16;

  const Target* target;
  std::deque<ObjectSection> sections;
  std::vector<ObjectSymbol> symbols;

  ObjectSection& add_section(std::string name, ObjectSection::Kind kind);
  uint32_t add_symbol(ObjectSymbol symbol);
  uint32_t index_of(const ObjectSection& section) const { return symbols[section.symbol].section; }
};

// A relocatable ELF object.
std::string to_elf(const ObjectImage& image);
// What llvm-objdump makes of one. Raises InputError, naming the package, if that is not installed.
std::string disassemble(const std::string& elf, const Target& target);

}  // namespace assay
