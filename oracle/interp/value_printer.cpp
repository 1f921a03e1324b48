// Reads values out of a run's memory, and writes them as Go literals.
#include "oracle/interp/value_printer.h"

#include <fmt/core.h>

#include "backend/ir/text.h"

namespace assay {

std::string ValuePrinter::list(std::span<const Field> fields, std::span<const uint64_t> leaves) const {
  std::string text;
  for (const Field& field : fields) {
    text += (text.empty() ? "" : ", ") + value(field.type, take_leaves(leaves, field.type));
  }
  return text;
}

std::string ValuePrinter::list(std::span<const Field> fields, std::span<const Literal> literals) {
  std::string text;
  for (size_t i = 0; i < literals.size(); ++i) {
    text += i == 0 ? "" : ", ";
    text += literals[i].kind == Literal::Kind::Alias ? fmt::format("argument {}", literals[i].bits + 1)
                                                     : to_string(literals[i], fields[i].type);
  }
  return text.empty() ? "return" : text;
}

std::string ValuePrinter::leaf(Type type, uint64_t bits) const {
  if (type->is_pointer()) return pointer(type, bits);
  if (type->is_float() && is_nan(bits, type->size.wide)) return "NaN";
  if (type->is_bool() && bits > 1) return fmt::format("bool({:#x})", bits);
  if (type->is_signed()) bits = sign_extend(static_cast<int64_t>(bits), type->size(machine_.word_size));
  return to_string(Literal::scalar(bits), type);
}

std::string ValuePrinter::value(Type type, std::span<const uint64_t> leaves) const {
  if (type->is_scalar()) return leaf(type, leaves[0]);
  if (leaves.empty()) return to_string(type) + "{}";
  if (type->is(TypeKind::Complex)) return fmt::format("complex({})", list(type->fields, leaves));
  if (type->is(TypeKind::Array)) return fmt::format("{}{{{}}}", to_string(type), elements(type->element, leaves));
  if (type->is(TypeKind::String) && depth_ > 0) {
    if (const std::optional<std::string> text = text_at(leaves[0], leaves[1])) {
      return to_string(Literal{.kind = Literal::Kind::String, .text = *text}, type);
    }
  }
  if (type->is(TypeKind::Slice) || type->is(TypeKind::Interface)) {
    if (std::ranges::count(leaves, 0) == std::ssize(leaves)) return "nil";
  }
  if (type->is(TypeKind::Slice)) {
    const auto contents = depth_ > 0 ? leaves_at(leaves[0], type->element, leaves[1]) : std::nullopt;
    if (contents) return fmt::format("{}{{{}}}", to_string(type), deeper().elements(type->element, *contents));
  }
  if (type->is(TypeKind::Slice) || type->is(TypeKind::String)) {
    const ValuePrinter shallow(invocation_, machine_, memory_, false);
    return fmt::format("{}({})", to_string(type), shallow.list(type->fields, leaves));
  }
  return fmt::format("{}{{{}}}", to_string(type), list(type->fields, leaves));
}

std::string ValuePrinter::elements(Type element, std::span<const uint64_t> leaves) const {
  std::string text;
  while (!leaves.empty()) text += (text.empty() ? "" : ", ") + value(element, take_leaves(leaves, element));
  return text;
}

std::string ValuePrinter::pointer(Type type, uint64_t address) const {
  if (address == 0) return "nil";
  const Invocation::Object* object = invocation_.object_at(address);
  if (object == nullptr) return fmt::format("{:#x}", address);
  const Type element = type->element;
  if (depth_ > 0 && object->global == nullptr && element != nullptr && element != types::void_) {
    if (const auto contents = leaves_at(address, element, 1)) {
      const std::string text = deeper().value(element, *contents);
      return element->is(TypeKind::Struct) || element->is(TypeKind::Array) ? "&" + text : "new(" + text + ")";
    }
  }
  const Place place = place_of(address, element);
  return place.address == address ? "&" + place.name : fmt::format("&{}+{}", place.name, address - place.address);
}

ValuePrinter ValuePrinter::deeper() const {
  ValuePrinter printer = *this;
  --printer.depth_;
  return printer;
}

ValuePrinter::Place ValuePrinter::place_of(uint64_t address, Type stop) const {
  const std::vector<Invocation::Object>& objects = invocation_.objects;
  if (objects.empty()) return {fmt::format("{:#x}", address), nullptr, address};
  const auto distance = [&](const Invocation::Object& object) {
    const auto offset = static_cast<int64_t>(address - data_address - object.offset);
    return std::max({-offset, offset - int64_t{object.size}, int64_t{0}});
  };
  const auto object = std::ranges::min_element(objects, {}, distance);
  const auto number = std::count_if(objects.begin(), object + 1, [](const auto& o) { return o.global == nullptr; });
  std::string name = object->global != nullptr ? object->global->name : fmt::format("object{}", number);

  const unsigned word_size = machine_.word_size;
  auto offset = static_cast<int64_t>(address - data_address - object->offset);
  Type type = object->type;
  const auto index = [&](Type element) {
    name += fmt::format("[{}]", offset / element->size(word_size));
    offset %= element->size(word_size);
    type = element;
  };
  if (offset >= 0 && offset < object->size && object->size != type->size(word_size)) index(type);
  while (offset >= 0 && offset < type->size(word_size) && type->is_aggregate() && (type != stop || offset != 0)) {
    if (type->is(TypeKind::Array)) {
      index(type->element);
      continue;
    }
    const auto field = std::ranges::find_if(type->fields, [&](const Field& f) {
      return offset >= f.offset(word_size) && offset < f.offset(word_size) + f.type->size(word_size);
    });
    if (field == type->fields.end()) break;
    name += fmt::format(".{}", field->name);
    offset -= field->offset(word_size);
    type = field->type;
  }
  if (type->is_scalar() && offset >= 0 && offset < type->size(word_size)) return {name, type, address - offset};
  return {offset == 0 ? name : fmt::format("{}{:+}", name, offset), nullptr, address};
}

std::optional<std::vector<uint64_t>> ValuePrinter::leaves_at(uint64_t address, Type element, uint64_t count) const {
  const Invocation::Object* object = invocation_.object_at(address);
  const uint64_t step = element->size(machine_.word_size);
  const uint64_t offset = address - data_address;
  if (object == nullptr || count > max_data_bytes || offset + count * step > object->offset + object->size ||
      memory_.size() != invocation_.memory.size()) {
    return std::nullopt;
  }
  std::vector<uint64_t> leaves;
  for (uint64_t i = 0; i < count; ++i) {
    for_each_leaf(element, machine_.word_size, [&](Type leaf, int64_t at) {
      leaves.push_back(
          read_integer(&memory_[offset + i * step + at], leaf->size(machine_.word_size), machine_.big_endian));
    });
  }
  return leaves;
}

std::optional<std::string> ValuePrinter::text_at(uint64_t address, uint64_t length) const {
  if (length == 0) return "";
  const std::optional<std::vector<uint64_t>> bytes = leaves_at(address, types::uint8, length);
  return bytes ? std::optional(std::string(bytes->begin(), bytes->end())) : std::nullopt;
}

}  // namespace assay
