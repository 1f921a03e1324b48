// Walks a literal and its type together.
#include "backend/ir/literal_writer.h"

#include <algorithm>

namespace assay {
namespace {

int64_t inside(int64_t place, int64_t offset) { return place == LiteralWriter::in_list ? place : place + offset; }

const Literal& item(std::span<const Literal> items, size_t i) {
  static const Literal zero;
  return i < items.size() ? items[i] : zero;
}

}  // namespace

int64_t offset_in_global(const Literal& address, unsigned word_size) {
  int64_t offset = 0;
  Type type = address.global->type;
  for (const Literal& step : address.items) {
    const bool is_array = type->is(TypeKind::Array);
    offset += is_array ? static_cast<int64_t>(step.bits) * type->element->size(word_size)
                       : type->fields[step.bits].offset(word_size);
    type = is_array ? type->element : type->fields[step.bits].type;
  }
  return offset;
}

void LiteralWriter::write(const Literal& literal, Type type, int64_t place) {
  switch (literal.kind) {
    case Literal::Kind::Scalar: return put(type, place, literal.bits);
    case Literal::Kind::Composite: return write_composite(literal, type, place);
    case Literal::Kind::String: return write_string(literal.text, type, place);
    case Literal::Kind::Address: return put_pointer(type, place, literal.global, offset_in_global(literal, word_size_));
    case Literal::Kind::New: {
      const int64_t count = std::max<int64_t>(std::ssize(literal.items), 1);
      const int64_t object = allocate(type->element, count, false);
      write_elements(literal.items, type->element, count, object);
      return put_pointer(type, place, object);
    }
    default:
      return for_each_leaf(type, word_size_, [&](Type leaf, int64_t offset) { put(leaf, inside(place, offset), 0); });
  }
}

void LiteralWriter::write_elements(std::span<const Literal> items, Type element, int64_t count, int64_t place) {
  const int64_t step = element->size(word_size_);
  for (int64_t i = 0; step != 0 && i < count; ++i) write(item(items, i), element, inside(place, i * step));
}

// A string's or slice's pointer, then its length in each other field.
void LiteralWriter::write_header(Type type, int64_t place, int64_t target, uint64_t length) {
  put_pointer(type->fields[0].type, place, target);
  for (const Field& field : type->fields.subspan(1)) put(field.type, inside(place, field.offset(word_size_)), length);
}

void LiteralWriter::write_composite(const Literal& literal, Type type, int64_t place) {
  if (type->is(TypeKind::Array)) return write_elements(literal.items, type->element, type->length, place);
  if (type->is(TypeKind::Slice)) {
    const int64_t object = allocate(type->element, literal.items.size(), false);
    write_elements(literal.items, type->element, std::ssize(literal.items), object);
    return write_header(type, place, object, literal.items.size());
  }
  for (size_t i = 0; i < type->fields.size(); ++i) {
    write(item(literal.items, i), type->fields[i].type, inside(place, type->fields[i].offset(word_size_)));
  }
}

void LiteralWriter::write_string(std::string_view text, Type type, int64_t place) {
  const bool is_header = type->is(TypeKind::String);
  if (is_header && text.empty()) return write({}, type, place);
  const int64_t bytes = is_header ? allocate(types::uint8, text.size(), true) : place;
  const int64_t length = is_header ? std::ssize(text) : type->length;
  for (int64_t i = 0; i < length; ++i) put(types::uint8, inside(bytes, i), i < std::ssize(text) ? text[i] : 0);
  if (is_header) write_header(type, place, bytes, length);
}

}  // namespace assay
