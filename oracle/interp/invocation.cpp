// What a run is given: its globals and arguments laid out in memory, and the results of its external calls.
#include <fmt/core.h>

#include "oracle/interp/leaves.h"
#include "oracle/interp/outcome.h"

namespace assay {
namespace {

constexpr uint32_t gap_bytes = 8;  // At least this much lies before and after each object.
constexpr uint8_t filler = 0xa5;   // In gaps and padding.

bool is_data(const Symbol* symbol) {
  return symbol->kind == SymbolKind::Global || symbol->kind == SymbolKind::ReadOnly;
}

template <class Visit>
void for_each_global(const Module& module, Visit&& visit) {
  for (const Module* owner : {&runtime_module(), &module}) {
    for (const Symbol* symbol : owner->symbols()) {
      if (is_data(symbol)) visit(symbol);
    }
    if (&module == &runtime_module()) return;
  }
}

void check_size(uint64_t end) {
  if (end > max_data_bytes - 2 * gap_bytes - 16) {
    throw InputError(fmt::format("a run's globals and arguments may take at most {} MiB", max_data_bytes >> 20));
  }
}

class LiteralPlacer {
 public:
  LiteralPlacer(const Machine& machine, Invocation& invocation)
      : machine_(machine), word_size_(machine.word_size), invocation_(invocation) {}

  void place_globals(const Module& module) {
    invocation_.memory.clear();
    invocation_.roles.clear();
    invocation_.objects.clear();
    invocation_.globals.compute(module, word_size_);
    const auto offset_of = [&](const Symbol* global) -> uint32_t {
      return invocation_.globals[global].address - data_address;
    };
    for_each_global(module, [&](const Symbol* global) {
      add_object({offset_of(global), static_cast<uint32_t>(global->type->size(word_size_)), global->type, global,
                  global->kind == SymbolKind::ReadOnly});
    });
    for_each_global(module, [&](const Symbol* global) { place(global->initial, global->type, offset_of(global)); });
    invocation_.global_objects = invocation_.objects.size();
  }

  void copy_globals(const Invocation& sibling) {
    invocation_.globals = sibling.globals;
    invocation_.global_objects = sibling.global_objects;
    invocation_.objects.assign(sibling.objects.begin(), sibling.objects.begin() + sibling.global_objects);
    if (!invocation_.objects.empty()) end_ = invocation_.objects.back().offset + invocation_.objects.back().size;
    const uint32_t size = invocation_.objects.empty() ? 0 : memory_size();
    invocation_.memory.assign(sibling.memory.begin(), sibling.memory.begin() + size);
    invocation_.roles.assign(sibling.roles.begin(), sibling.roles.begin() + size);
  }

  static constexpr int64_t in_arguments = -1;

  // Writes the value at that offset in memory, or appends it to the arguments.
  void place(const Literal& literal, Type type, int64_t offset) {
    switch (literal.kind) {
      case Literal::Kind::Zero:
        return for_each_leaf(type, word_size_, [&](Type leaf, int64_t at) { put(leaf, inside(offset, at), 0); });
      case Literal::Kind::Scalar: return put(type, offset, literal.bits);
      case Literal::Kind::Composite: return place_composite(literal, type, offset);
      case Literal::Kind::String: return place_string(literal.text, type, offset);
      case Literal::Kind::Address: return put(type, offset, address_of(literal, invocation_.globals, word_size_));
      case Literal::Kind::New: {
        const uint32_t object = allocate(type->element, 1, false);
        place(literal.items[0], type->element, object);
        return put(type, offset, data_address + object);
      }
      case Literal::Kind::Alias: {
        size_t next = count_leaves(invocation_.function->type->fields.first(literal.bits));
        return for_each_leaf(type, word_size_, [&](Type leaf, int64_t at) {
          put(leaf, inside(offset, at), invocation_.arguments[next++]);
        });
      }
    }
  }

 private:
  uint32_t memory_size() const { return align_up(end_ + gap_bytes, 16); }

  void add_object(const Invocation::Object& object) {
    end_ = object.offset + object.size;
    const size_t size = memory_size();
    invocation_.memory.resize(size, filler);
    invocation_.roles.resize(size, ByteRole::Gap);
    std::fill_n(invocation_.roles.begin() + object.offset, object.size, ByteRole::Padding);
    invocation_.objects.push_back(object);
  }

  static int64_t inside(int64_t offset, int64_t at) { return offset == in_arguments ? offset : offset + at; }

  void put(Type leaf, int64_t offset, uint64_t bits) {
    const unsigned size = leaf->size(word_size_);
    if (offset == in_arguments) {
      if (invocation_.arguments.size() >= max_data_bytes / 8) check_size(max_data_bytes);
      return invocation_.arguments.push_back(bits & byte_mask(size));
    }
    write_bits(&invocation_.memory[offset], size, machine_.big_endian, bits);
    ByteRole role = leaf->is_pointer() ? ByteRole::Pointer : ByteRole::Plain;
    if (leaf->is_float()) role = size == 4 ? ByteRole::Float32 : ByteRole::Float64;
    write_bits(reinterpret_cast<uint8_t*>(&invocation_.roles[offset]), size, false, static_cast<uint64_t>(role));
  }

  // No better aligned than its type promises, so that code which assumes more is caught.
  uint32_t allocate(Type type, uint64_t count, bool read_only) {
    const uint64_t offset = memory_size() + std::max<int64_t>(type->alignment(word_size_), 1);
    const uint64_t size = count * type->size(word_size_);
    check_size(offset + size);
    add_object({static_cast<uint32_t>(offset), static_cast<uint32_t>(size), type, nullptr, read_only});
    return offset;
  }

  void place_elements(std::span<const Literal> items, Type element, int64_t count, int64_t offset) {
    const int64_t step = element->size(word_size_);
    for (int64_t i = 0; step != 0 && i < count; ++i) place(item(items, i), element, inside(offset, i * step));
  }

  // A string's or slice's pointer, then its length in each other field.
  void put_header(Type type, int64_t offset, uint64_t address, uint64_t length) {
    for_each_leaf(type, word_size_,
                  [&](Type leaf, int64_t at) { put(leaf, inside(offset, at), at == 0 ? address : length); });
  }

  void place_composite(const Literal& literal, Type type, int64_t offset) {
    if (type->is(TypeKind::Array)) return place_elements(literal.items, type->element, type->length, offset);
    if (type->is(TypeKind::Slice)) {
      const uint32_t object = allocate(type->element, literal.items.size(), false);
      place_elements(literal.items, type->element, std::ssize(literal.items), object);
      return put_header(type, offset, data_address + object, literal.items.size());
    }
    for (size_t i = 0; i < type->fields.size(); ++i) {
      place(item(literal.items, i), type->fields[i].type, inside(offset, type->fields[i].offset(word_size_)));
    }
  }

  void place_string(std::string_view text, Type type, int64_t offset) {
    const bool is_header = type->is(TypeKind::String);
    if (is_header && text.empty()) return put_header(type, offset, 0, 0);
    const int64_t bytes = is_header ? allocate(types::uint8, text.size(), true) : offset;
    const size_t length = is_header ? text.size() : type->length;
    for (size_t i = 0; i < length; ++i) put(types::uint8, inside(bytes, i), i < text.size() ? text[i] : 0);
    if (is_header) put_header(type, offset, data_address + bytes, length);
  }

  const Literal& item(std::span<const Literal> items, size_t i) const { return i < items.size() ? items[i] : zero_; }

  const Machine& machine_;
  const unsigned word_size_;
  Invocation& invocation_;
  const Literal zero_;
  uint32_t end_ = 0;
};

uint64_t external_leaf(Type leaf, unsigned word_size, Junk& junk) {
  const uint64_t bits = junk.next();
  const int64_t small = static_cast<int64_t>(bits >> 56) - 64;
  if (leaf->is_pointer()) return 0;
  if (leaf->is_bool()) return bits & 1;
  if (leaf == types::float32) return std::bit_cast<uint32_t>(static_cast<float>(small) / 4);
  if (leaf == types::float64) return std::bit_cast<uint64_t>(static_cast<double>(small) / 4);
  return (bits % 2 == 0 ? small : junk.next()) & byte_mask(leaf->size(word_size));
}

void append_external_value(Type type, unsigned word_size, Junk& junk, std::vector<uint64_t>& leaves) {
  if (type->size(word_size) == 0) return;
  if (type->is_scalar()) {
    leaves.push_back(external_leaf(type, word_size, junk));
  } else if (type->is(TypeKind::Array)) {
    for (int64_t i = 0; i < type->length; ++i) append_external_value(type->element, word_size, junk, leaves);
  } else if (type->is(TypeKind::Struct) || type->is(TypeKind::Complex)) {
    for (const Field& field : type->fields) append_external_value(field.type, word_size, junk, leaves);
  } else {
    leaves.resize(leaves.size() + type->fields.size());
  }
}

}  // namespace

void GlobalLayout::compute(const Module& module, unsigned word_size) {
  places_[0].resize(module.symbols().size());
  places_[1].resize(runtime_module().symbols().size());
  uint64_t end = 0;
  uint32_t object = 0;
  for_each_global(module, [&](const Symbol* global) {
    const uint64_t offset = align_up(end + gap_bytes, 16);
    end = offset + global->type->size(word_size);
    check_size(end);
    places_[global->in_runtime][global->index] = {static_cast<uint32_t>(data_address + offset), object++};
  });
}

const Invocation::Object* Invocation::object_at(uint64_t address) const {
  const uint64_t offset = address - data_address;
  const auto after = std::partition_point(objects.begin(), objects.end(),
                                          [&](const Object& object) { return object.offset <= offset; });
  return after != objects.begin() && offset - after[-1].offset <= after[-1].size ? &after[-1] : nullptr;
}

uint64_t address_of(const Literal& literal, const GlobalLayout& globals, unsigned word_size) {
  if (!is_data(literal.global)) {
    throw InputError(fmt::format("a run cannot be given the address of the function {}", literal.global->name));
  }
  uint64_t address = globals[literal.global].address;
  Type type = literal.global->type;
  for (const Literal& step : literal.items) {
    const bool is_array = type->is(TypeKind::Array);
    address += is_array ? step.bits * type->element->size(word_size) : type->fields[step.bits].offset(word_size);
    type = is_array ? type->element : type->fields[step.bits].type;
  }
  return address;
}

void lay_out_run(const Module& module, const Run& run, const Machine& machine, Invocation& invocation,
                 const Invocation* sibling) {
  invocation.function = run.function;
  invocation.arguments.clear();
  LiteralPlacer placer(machine, invocation);
  if (sibling != nullptr) {
    placer.copy_globals(*sibling);
  } else {
    placer.place_globals(module);
  }
  for (size_t i = 0; i < run.arguments.size(); ++i) {
    placer.place(run.arguments[i], run.function->type->fields[i].type, LiteralPlacer::in_arguments);
  }
}

void external_results(const Symbol* callee, size_t place, unsigned word_size, std::vector<uint64_t>& leaves) {
  Junk junk(place % external_result_period);
  for (const char c : callee->name) junk.mix(static_cast<uint8_t>(c));
  for (const Field& result : callee->type->results) append_external_value(result.type, word_size, junk, leaves);
}

}  // namespace assay
