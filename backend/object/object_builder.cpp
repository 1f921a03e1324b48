// Places symbols in sections: the module's all, and the runtime's as they are referred to.
#include "backend/object/object_builder.h"

#include <absl/container/flat_hash_map.h>

#include "backend/debug/dwarf.h"
#include "backend/ir/literal_writer.h"
#include "backend/ir/text.h"

namespace assay {
namespace {

using Binding = ObjectSymbol::Binding;
using SectionKind = ObjectSection::Kind;

constexpr SourceFile trap_source{"trap.ssa", "func trap()\nb1:\nv1 = InitMem <mem>\nExit v1"};

class ObjectBuilder : LiteralWriter {
 public:
  explicit ObjectBuilder(Compiler& compiler)
      : LiteralWriter(compiler.target().machine.word_size), compiler_(compiler), image_{&compiler.target()} {}

  ObjectImage build(const Module& module, std::span<const CompiledFunction> functions, std::string_view source_name) {
    make_room(module, functions);
    DebugUnit unit{source_name, &text_};
    for (const CompiledFunction& function : functions) {
      const uint64_t offset = place_code(function.code.function, function.code);
      if (function.debug) unit.functions.push_back({&function.code, &*function.debug, offset});
    }
    for (const Symbol* symbol : module.symbols()) {
      if (symbol->kind != SymbolKind::Function && !is_string_constant(symbol))
        unit.globals.push_back({symbol, number_of(symbol)});
    }
    while (!referred_to_.empty()) {
      const Symbol* symbol = referred_to_.front();
      referred_to_.pop_front();
      define_if_missing(symbol);
    }
    if (!source_name.empty()) {
      add_debug_info(image_, unit, add_line_table(image_, unit));
      add_call_frames(image_, unit);
    }
    return std::move(image_);
  }

 private:
  // A place for LiteralWriter is a section's index, above the offset in it.
  static constexpr unsigned section_shift = 48;
  ObjectSection& section_of(int64_t place) { return image_.sections[place >> section_shift]; }
  static int64_t offset_of(int64_t place) { return place & ((int64_t{1} << section_shift) - 1); }
  int64_t place_in(const ObjectSection& section, uint64_t offset) const {
    return static_cast<int64_t>(uint64_t{image_.index_of(section)} << section_shift | offset);
  }

  void make_room(const Module& module, std::span<const CompiledFunction> functions) {
    constexpr size_t spare = 1024;  // For the runtime.
    size_t bytes = 0, relocations = 0;
    for (const CompiledFunction& function : functions) {
      bytes += function.code.bytes.size() + MachineCode::alignment;
      relocations += function.code.relocations.size();
    }
    text_.bytes.reserve(bytes + spare);
    text_.fixups.reserve(relocations + spare);
    numbers_.reserve(module.symbols().size());
    image_.symbols.reserve(module.symbols().size() + 2 * functions.size() + spare);  // With markers.
  }

  uint32_t number_of(const Symbol* symbol) {
    const auto [entry, is_new] = numbers_.emplace(symbol, image_.symbols.size());
    if (!is_new) return entry->second;
    referred_to_.push_back(symbol);
    const Binding binding = is_string_constant(symbol) ? Binding::Local
                            : symbol->in_runtime       ? Binding::Weak
                                                       : Binding::Global;
    return image_.add_symbol({symbol->name, ObjectSymbol::Kind::Undefined, binding});
  }

  void define(const Symbol* symbol, const ObjectSection& section, uint64_t offset, uint64_t size) {
    ObjectSymbol& defined = image_.symbols[number_of(symbol)];
    const auto kind = symbol->kind == SymbolKind::Function ? ObjectSymbol::Kind::Function : ObjectSymbol::Kind::Data;
    defined = {symbol->name, kind, defined.binding, image_.index_of(section), offset, size};
  }

  void mark(std::string_view name, uint64_t offset) {
    if (image_.target->object.code_marker.empty()) return;
    image_.add_symbol({std::string(name), ObjectSymbol::Kind::Marker, Binding::Local, image_.index_of(text_), offset});
  }

  uint64_t place_code(const Symbol* function, const MachineCode& code) {
    const uint64_t offset = text_.reserve(code.bytes.size(), MachineCode::alignment);
    std::ranges::copy(code.bytes, text_.bytes.data() + offset);
    define(function, text_, offset, code.bytes.size());
    mark(image_.target->object.code_marker, offset);
    if (code.instruction_bytes < code.bytes.size()) mark("$d", offset + code.instruction_bytes);
    for (const Relocation& relocation : code.relocations) {
      // What points inside a function must not follow its name to another object's copy.
      const bool internal = relocation.symbol == code.function && relocation.symbol->in_runtime;
      text_.fixups.push_back({offset + relocation.offset, relocation.elf_type,
                              internal ? text_.symbol : number_of(relocation.symbol),
                              relocation.addend + (internal ? static_cast<int64_t>(offset) : 0)});
    }
    return offset;
  }

  void define_if_missing(const Symbol* symbol) {
    if (symbol->kind != SymbolKind::Function) return place_data(symbol);
    if (!symbol->in_runtime || image_.symbols[number_of(symbol)].kind != ObjectSymbol::Kind::Undefined) return;
    MachineCode code;
    const std::unique_ptr<Module> trap = symbol->body == nullptr ? parse_module(trap_source) : nullptr;
    compiler_.compile(trap ? *trap->functions()[0] : *symbol->body, code, {.is_glue = true});
    place_code(symbol, code);
  }

  void place_data(const Symbol* symbol) {
    const bool is_zero = symbol->initial.kind == Literal::Kind::Zero;
    // A pointer may need filling in when the program is loaded.
    ObjectSection& section = symbol->kind == SymbolKind::ReadOnly && !symbol->type->has_pointers ? read_only_
                             : is_zero                                                           ? zeros_
                                                                                                 : data_;
    const uint64_t size = symbol->type->size(word_size_);
    const uint64_t offset = section.reserve(std::max<uint64_t>(size, 1), ObjectImage::section_alignment);
    define(symbol, section, offset, size);
    if (!is_zero) write(symbol->initial, symbol->type, place_in(section, offset));
  }

  void put(Type leaf, int64_t place, uint64_t bits) override {
    section_of(place).patch(offset_of(place), leaf->size(word_size_), bits);
  }

  void put_pointer(Type /*leaf*/, int64_t place, int64_t target) override {
    put_fixup(place, section_of(target).symbol, offset_of(target));
  }
  void put_pointer(Type /*leaf*/, int64_t place, const Symbol* global, int64_t offset) override {
    put_fixup(place, number_of(global), offset);
  }

  void put_fixup(int64_t place, uint32_t symbol, int64_t addend) {
    section_of(place).fixups.push_back(
        {static_cast<uint64_t>(offset_of(place)), image_.target->object.address_relocation, symbol, addend});
  }

  int64_t allocate(Type type, uint64_t count, bool read_only) override {
    ObjectSection& section = read_only ? read_only_ : data_;
    return place_in(
        section, section.reserve(std::max<uint64_t>(count * type->size(word_size_), 1), type->alignment(word_size_)));
  }

  Compiler& compiler_;
  ObjectImage image_;
  ObjectSection& text_ = image_.add_section(".text", SectionKind::Code);
  ObjectSection& read_only_ = image_.add_section(".rodata", SectionKind::ReadOnly);
  ObjectSection& data_ = image_.add_section(".data", SectionKind::Data);
  ObjectSection& zeros_ = image_.add_section(".bss", SectionKind::Zeros);
  absl::flat_hash_map<const Symbol*, uint32_t> numbers_;
  std::deque<const Symbol*> referred_to_;  // And not yet looked at.
};

}  // namespace

ObjectImage build_object(const Module& module, std::span<const CompiledFunction> functions, Compiler& compiler,
                         std::string_view source_name) {
  return ObjectBuilder(compiler).build(module, functions, source_name);
}

ObjectImage build_object(const Module& module, const Target& target) {
  const RuleBook rules(target, {});
  Compiler compiler(target, rules);
  std::vector<CompiledFunction> functions;
  for (const Function* f : module.functions()) compiler.compile(*f, functions.emplace_back().code);
  return build_object(module, functions, compiler);
}

}  // namespace assay
