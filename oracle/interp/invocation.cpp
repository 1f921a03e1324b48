// What a run is given: its globals and arguments laid out in memory, and the results of its external calls.
#include <fmt/core.h>

#include "backend/ir/literal_writer.h"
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

uint64_t global_address(const Symbol* global, const GlobalLayout& globals) {
  if (!is_data(global))
    throw InputError(fmt::format("a run cannot be given the address of the function {}", global->name));
  return globals[global].address;
}

// A place is an offset in the invocation's memory, and the list is its arguments.
class LiteralPlacer final : LiteralWriter {
 public:
  LiteralPlacer(const Machine& machine, Invocation& invocation)
      : LiteralWriter(machine.word_size), machine_(machine), invocation_(invocation) {}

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
    for_each_global(module, [&](const Symbol* global) { write(global->initial, global->type, offset_of(global)); });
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

  void append_argument(const Literal& literal, Type type) {
    if (literal.kind != Literal::Kind::Alias) return write(literal, type, in_list);
    size_t next = count_leaves(invocation_.function->type->fields.first(literal.bits));
    for_each_leaf(type, word_size_, [&](Type leaf, int64_t) { put(leaf, in_list, invocation_.arguments[next++]); });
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

  void put(Type leaf, int64_t offset, uint64_t bits) override {
    const unsigned size = leaf->size(word_size_);
    if (offset == in_list) {
      if (invocation_.arguments.size() >= max_data_bytes / 8) check_size(max_data_bytes);
      return invocation_.arguments.push_back(bits & byte_mask(size));
    }
    write_integer(&invocation_.memory[offset], size, machine_.big_endian, bits);
    ByteRole role = leaf->is_pointer() ? ByteRole::Pointer : ByteRole::Plain;
    if (leaf->is_float()) role = size == 4 ? ByteRole::Float32 : ByteRole::Float64;
    write_integer(reinterpret_cast<uint8_t*>(&invocation_.roles[offset]), size, false, static_cast<uint64_t>(role));
  }

  void put_pointer(Type leaf, int64_t place, int64_t target) override { put(leaf, place, data_address + target); }
  void put_pointer(Type leaf, int64_t place, const Symbol* global, int64_t offset) override {
    put(leaf, place, global_address(global, invocation_.globals) + offset);
  }

  // No better aligned than its type promises, so that code which assumes more is caught.
  int64_t allocate(Type type, uint64_t count, bool read_only) override {
    const uint64_t offset = memory_size() + std::max<int64_t>(type->alignment(word_size_), 1);
    const uint64_t size = count * type->size(word_size_);
    check_size(offset + size);
    add_object({static_cast<uint32_t>(offset), static_cast<uint32_t>(size), type, nullptr, read_only});
    return offset;
  }

  const Machine& machine_;
  Invocation& invocation_;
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
  return global_address(literal.global, globals) + offset_in_global(literal, word_size);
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
    placer.append_argument(run.arguments[i], run.function->type->fields[i].type);
  }
}

void external_results(const Symbol* callee, size_t place, unsigned word_size, std::vector<uint64_t>& leaves) {
  Junk junk(place % external_result_period);
  for (const char c : callee->name) junk.mix(static_cast<uint8_t>(c));
  for (const Field& result : callee->type->results) append_external_value(result.type, word_size, junk, leaves);
}

}  // namespace assay
