// Appends to an image and its sections.
#include "backend/object/object_image.h"

#include "backend/object/byte_order.h"

namespace assay {

uint64_t ObjectSection::reserve(uint64_t size, uint64_t alignment) {
  const uint64_t offset = (this->size() + alignment - 1) / alignment * alignment;
  if (kind == Kind::Zeros) {
    zeros = offset + size;
  } else {
    bytes.resize(offset + size);
  }
  return offset;
}

void ObjectSection::put(unsigned size, uint64_t value) {
  for (unsigned i = 0; i < size; ++i) bytes += static_cast<char>(value >> 8 * (big_endian ? size - 1 - i : i));
}

void ObjectSection::patch(uint64_t offset, unsigned size, uint64_t value) {
  write_integer(reinterpret_cast<uint8_t*>(&bytes[offset]), size, big_endian, value);
}

void ObjectSection::put_unsigned_leb(uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  bytes += static_cast<char>(value);
}

void ObjectSection::put_signed_leb(int64_t value) {
  for (; !fits_signed(value, 7); value >>= 7) bytes += static_cast<char>(value | 0x80);
  bytes += static_cast<char>(value & 0x7f);
}

void ObjectSection::put_reference(unsigned size, uint32_t elf_type, uint32_t target, int64_t addend) {
  fixups.push_back({reserve(size, 1), elf_type, target, addend});
}

ObjectSection& ObjectImage::add_section(std::string name, ObjectSection::Kind kind) {
  const uint32_t symbol = add_symbol(
      {"", ObjectSymbol::Kind::Section, ObjectSymbol::Binding::Local, static_cast<uint32_t>(sections.size())});
  return sections.emplace_back(ObjectSection{std::move(name), kind, target->machine.big_endian, symbol});
}

uint32_t ObjectImage::add_symbol(ObjectSymbol symbol) {
  symbols.push_back(std::move(symbol));
  return symbols.size() - 1;
}

}  // namespace assay
