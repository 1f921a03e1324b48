// The .debug_info, .debug_abbrev and .debug_loc sections. The unit calls its language C, so that a debugger shows a
// string or a slice as the struct that it is.
#include <absl/container/flat_hash_map.h>

#include "backend/debug/dwarf.h"

namespace assay {
namespace {

enum class Entry : uint8_t {
  End,
  Unit,
  Subprogram,
  Procedure,
  Parameter,
  Variable,
  Global,
  Label,
  Base,
  Pointer,
  VoidPointer,
  Struct,
  Member,
  Array,
  Length,
};

struct Attribute {
  uint8_t name, form;
};
enum Form : uint8_t {
  address = 0x01,
  data4 = 0x06,
  text = 0x08,
  data1 = 0x0b,
  unsigned_leb = 0x0f,
  reference = 0x13,
  section_offset = 0x17,
  expression = 0x18,
  present = 0x19
};
constexpr Attribute name{0x03, text}, type{0x49, reference}, byte_size{0x0b, unsigned_leb}, low_pc{0x11, address},
    high_pc{0x12, data4}, external{0x3f, present}, prototyped{0x27, present}, location_list{0x02, section_offset},
    location{0x02, expression}, producer{0x25, text}, language{0x13, data1}, line_table{0x10, section_offset},
    encoding{0x3e, data1}, member_offset{0x38, unsigned_leb}, count{0x37, unsigned_leb};

struct Abbreviation {
  Entry entry;
  uint8_t tag;
  bool has_children;
  std::vector<Attribute> attributes;
};

void put_abbreviations(ObjectSection& out) {
  const Abbreviation abbreviations[] = {
      {Entry::Unit, 0x11, true, {producer, language, name, low_pc, high_pc, line_table}},
      {Entry::Subprogram, 0x2e, true, {name, external, prototyped, low_pc, high_pc, type}},
      {Entry::Procedure, 0x2e, true, {name, external, prototyped, low_pc, high_pc}},
      {Entry::Parameter, 0x05, false, {name, type, location_list}},
      {Entry::Variable, 0x34, false, {name, type, location_list}},
      {Entry::Global, 0x34, false, {name, type, external, location}},
      {Entry::Label, 0x0a, false, {name, low_pc}},
      {Entry::Base, 0x24, false, {name, byte_size, encoding}},
      {Entry::Pointer, 0x0f, false, {byte_size, type}},
      {Entry::VoidPointer, 0x0f, false, {byte_size}},
      {Entry::Struct, 0x13, true, {name, byte_size}},
      {Entry::Member, 0x0d, false, {name, type, member_offset}},
      {Entry::Array, 0x01, true, {type}},
      {Entry::Length, 0x21, false, {count}},
  };
  for (const auto& [entry, tag, has_children, attributes] : abbreviations) {
    for (const uint8_t byte : {static_cast<uint8_t>(entry), tag, static_cast<uint8_t>(has_children)}) out.put(1, byte);
    for (const Attribute attribute : attributes)
      out.bytes += {static_cast<char>(attribute.name), static_cast<char>(attribute.form)};
    out.put(2, 0);
  }
  out.put(1, 0);
}

enum Operation : uint8_t { at_address = 0x03, in_register = 0x90, at_register_offset = 0x92, piece = 0x93 };
constexpr uint8_t language_c99 = 0x0c;

uint8_t encoding_of(TypeKind kind) {
  switch (kind) {
    case TypeKind::Bool: return 0x02;
    case TypeKind::Complex: return 0x03;
    case TypeKind::Float: return 0x04;
    case TypeKind::Signed: return 0x05;
    default: return 0x07;
  }
}

class InfoWriter {
 public:
  InfoWriter(ObjectImage& image, const DebugUnit& unit)
      : target_(*image.target),
        word_(target_.machine.word_size),
        unit_(unit),
        out_(image.add_section(".debug_info", ObjectSection::Kind::Debug)),
        abbreviations_(image.add_section(".debug_abbrev", ObjectSection::Kind::Debug)),
        lists_(image.add_section(".debug_loc", ObjectSection::Kind::Debug)) {}

  ObjectSection& write(const ObjectSection& lines) {
    put_abbreviations(abbreviations_);
    make_room();
    const LengthPrefix length(out_);
    out_.put(2, 4);
    put_offset(abbreviations_, 0);
    out_.put(1, word_);
    start(Entry::Unit, "Assay");
    out_.put(1, language_c99);
    out_.put_text(unit_.source_name);
    put_address(unit_.text->symbol, 0);
    out_.put(4, unit_.text->size());
    put_offset(lines, 0);
    for (const DebugUnit::PlacedGlobal& global : unit_.globals) put_global(global);
    for (const DebugUnit::PlacedFunction& function : unit_.functions) put_function(function);
    put_types();
    start(Entry::End);
    return out_;
  }

 private:
  // A guess on the large side: room that is not written costs nothing.
  void make_room() {
    constexpr size_t bytes_for_an_entry = 48, bytes_for_a_list = 256;
    size_t variables = 0;
    for (const DebugUnit::PlacedFunction& function : unit_.functions) variables += function.debug->variables.size();
    const size_t entries = unit_.globals.size() + unit_.functions.size() + variables;
    out_.bytes.reserve(entries * bytes_for_an_entry);
    out_.fixups.reserve(2 * entries);
    type_references_.reserve(entries);
    lists_.bytes.reserve(variables * bytes_for_a_list);
  }

  void start(Entry entry) { out_.put(1, static_cast<uint8_t>(entry)); }
  void start(Entry entry, std::string_view entry_name) {
    start(entry);
    out_.put_text(entry_name);
  }
  void put_address(uint32_t symbol, uint64_t offset) {
    out_.put_reference(word_, target_.object.address_relocation, symbol, static_cast<int64_t>(offset));
  }
  void put_offset(const ObjectSection& section, uint64_t offset) {
    out_.put_reference(4, target_.object.offset_relocation, section.symbol, static_cast<int64_t>(offset));
  }
  void refer_to(Type t) { type_references_.emplace_back(out_.reserve(4, 1), t); }

  void put_global(const DebugUnit::PlacedGlobal& global) {
    start(Entry::Global, global.symbol->name);
    refer_to(global.symbol->type);
    const LengthPrefix length(out_, 1);
    out_.put(1, at_address);
    put_address(global.object_symbol, 0);
  }

  void put_function(const DebugUnit::PlacedFunction& function) {
    const std::span<const Field> results = function.code->function->type->results;
    const bool as_in_c = results.size() == 1 && results[0].type->is_scalar();
    start(as_in_c ? Entry::Subprogram : Entry::Procedure, function.code->function->name);
    put_address(unit_.text->symbol, function.offset);
    out_.put(4, function.code->instruction_bytes);
    if (as_in_c) refer_to(results[0].type);
    for (const VariableDebug& variable : function.debug->variables) {
      start(variable.is_parameter ? Entry::Parameter : Entry::Variable, variable.name);
      refer_to(variable.type);
      put_offset(lists_, lists_.size());
      for (const LocationRange& range : variable.ranges) put_range(range, function.offset, variable.type->size(word_));
      lists_.reserve(2 * word_, 1);
    }
    for (const auto& [index, offset] : function.debug->inline_marks) {
      start(Entry::Label, "inline." + std::to_string(index));
      put_address(unit_.text->symbol, function.offset + offset);
    }
    start(Entry::End);
  }

  void put_range(const LocationRange& range, uint64_t function_offset, int64_t size) {
    lists_.put(word_, function_offset + range.begin);
    lists_.put(word_, function_offset + range.end);
    const LengthPrefix length(lists_, 2);
    int64_t described = 0;
    const auto end_piece = [&](int64_t end) {
      if (end <= described) return;
      lists_.put(1, piece);
      lists_.put_unsigned_leb(end - described);
      described = end;
    };
    for (const VariablePiece& part : range.pieces) {
      if (part.offset < described) continue;
      end_piece(part.offset);
      lists_.put(1, part.reg != no_register ? in_register : at_register_offset);
      lists_.put_unsigned_leb(dwarf_number(target_, part.reg != no_register ? part.reg : target_.abi.stack_pointer));
      if (part.reg == no_register) lists_.put_signed_leb(part.stack_offset);
      if (part.size == size) return;
      end_piece(part.offset + part.size);
    }
    end_piece(size);
  }

  void put_types() {
    absl::flat_hash_map<Type, uint64_t> offsets;
    while (!type_references_.empty()) {
      const auto [place, t] = type_references_.back();
      type_references_.pop_back();
      const auto [entry, is_new] = offsets.emplace(t, out_.size());
      out_.patch(place, 4, entry->second);
      if (is_new) put_type(t);
    }
  }

  void put_type(Type t) {
    if (t->is_pointer()) {
      start(t->element == types::void_ ? Entry::VoidPointer : Entry::Pointer);
      out_.put_unsigned_leb(word_);
      if (t->element != types::void_) refer_to(t->element);
    } else if (t->is_scalar() || t->is(TypeKind::Complex)) {
      start(Entry::Base, t->name);
      out_.put_unsigned_leb(t->size(word_));
      out_.put(1, encoding_of(t->kind));
    } else if (t->is(TypeKind::Array)) {
      start(Entry::Array);
      refer_to(t->element);
      start(Entry::Length);
      out_.put_unsigned_leb(t->length);
      start(Entry::End);
    } else {
      start(Entry::Struct, to_string(t));
      out_.put_unsigned_leb(t->size(word_));
      for (const Field& field : t->fields) {
        start(Entry::Member, field.name);
        refer_to(field.type);
        out_.put_unsigned_leb(field.offset(word_));
      }
      start(Entry::End);
    }
  }

  const Target& target_;
  const unsigned word_;
  const DebugUnit& unit_;
  ObjectSection& out_;
  ObjectSection& abbreviations_;
  ObjectSection& lists_;
  std::vector<std::pair<uint64_t, Type>> type_references_;  // Still to be filled in.
};

}  // namespace

ObjectSection& add_debug_info(ObjectImage& image, const DebugUnit& unit, const ObjectSection& line_table) {
  return InfoWriter(image, unit).write(line_table);
}

}  // namespace assay
