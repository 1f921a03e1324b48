// Reads past the writes that are elsewhere, and from those that are here.
#include "oracle/validate/terms/memories.h"

#include "backend/ir/literal_writer.h"
#include "oracle/smt/memory.h"

namespace assay::validation {
namespace {

constexpr int64_t max_write_bytes = int64_t{1} << 29, max_constant_bytes = 1 << 20;

// The bytes of a read-only global that are neither padding nor parts of pointers.
class ConstantBytes final : LiteralWriter {
 public:
  ConstantBytes(const Machine& machine, const Symbol& global)
      : LiteralWriter(machine.word_size), big_endian_(machine.big_endian) {
    bytes.resize(global.type->size(word_size_));
    write(global.initial, global.type, 0);
  }

  std::vector<std::optional<uint8_t>> bytes;

 private:
  void put(Type leaf, int64_t place, uint64_t bits) override {
    const int64_t size = leaf->size(word_size_);
    for (int64_t i = 0; i < size && place + size <= std::ssize(bytes); ++i) {
      bytes[place + i] = static_cast<uint8_t>(bits >> 8 * (big_endian_ ? size - 1 - i : i));
    }
  }
  void put_pointer(Type /*leaf*/, int64_t /*place*/, int64_t /*target*/) override {}
  void put_pointer(Type /*leaf*/, int64_t /*place*/, const Symbol* /*global*/, int64_t /*offset*/) override {}
  int64_t allocate(Type /*type*/, uint64_t /*count*/, bool /*read_only*/) override { return std::ssize(bytes); }

  bool big_endian_;
};

}  // namespace

Term Memories::record(Term memory, const Write& write) {
  if (write.size >= max_write_bytes || write.size < 0) throw GiveUp{"a write of 512 MiB or more", true};
  writes_.try_emplace(memory, write);
  return memory;
}

Term Memories::store(Term memory, const Address& to, Term value) {
  const Term after = graph_.make(TermKind::Store, 0, {memory, graph_.term_of(to), value});
  return record(after, {memory, to, graph_.width(value) / 8, value});
}

Term Memories::zero(Term memory, const Address& to, int64_t size) {
  if (size == 0) return memory;
  return record(graph_.make(TermKind::ZeroBytes, 0, {memory, graph_.term_of(to), graph_.word(size)}),
                {memory, to, size});
}

Term Memories::copy(Term memory, const Address& to, Term source, const Address& from, int64_t size) {
  if (size == 0) return memory;
  const Term bytes = shift_memory(graph_, source, graph_.term_of(from)), place = graph_.term_of(to);
  return record(overlay_memory(graph_, memory, place, bytes, graph_.word(size)),
                {memory, to, size, Term::None, source, from});
}

std::optional<Write> Memories::last_write(Term memory) const {
  const auto found = writes_.find(memory);
  return found != writes_.end() ? std::optional(found->second) : std::nullopt;
}

bool Memories::are_apart(const Address& x, const Address& y) const {
  if (x.object >= 0 && y.object >= 0) return x.object != y.object;
  const auto is_on_stack = [&](const Address& a) {
    return a.object >= 0 && graph_.objects[a.object].global == nullptr;
  };
  return (is_on_stack(x) && y.from_argument) || (is_on_stack(y) && x.from_argument);
}

Term Memories::written(const Write& write, int64_t skipped, int64_t size) {
  if (write.source != Term::None) return load(write.source, write.from + skipped, size);
  if (write.value == Term::None) return graph_.constant(8 * size, 0);
  return graph_.slice(write.value, 8 * (graph_.machine.big_endian ? write.size - skipped - size : skipped), 8 * size);
}

std::optional<uint8_t> Memories::constant_byte(const Address& address) {
  if (address.object < 0) return std::nullopt;
  const Object& object = graph_.objects[address.object];
  if (object.global == nullptr || object.global->kind != SymbolKind::ReadOnly || object.address != address.base ||
      object.size > max_constant_bytes || address.offset < 0 || address.offset >= object.size) {
    return std::nullopt;
  }
  const auto [entry, is_new] = constants_.try_emplace(address.object);
  if (is_new) entry->second = ConstantBytes(graph_.machine, *object.global).bytes;
  return entry->second[address.offset];
}

Term Memories::load(Term memory, const Address& from, int64_t size) {
  if (const std::optional<uint8_t> byte = constant_byte(from)) {
    return size == 1 ? graph_.constant(8, *byte) : load_in_two(memory, from, size / 2, size);
  }
  const std::tuple key(memory, from.base, from.offset, size);
  if (const auto known = loads_.find(key); known != loads_.end()) return known->second;
  const Graph::Nesting nesting(graph_);
  const Term value = resolve(memory, from, size);
  return loads_[key] = value;
}

Term Memories::load_in_two(Term memory, const Address& from, int64_t first, int64_t size) {
  const Term lower = load(memory, from, first), upper = load(memory, from + first, size - first);
  return graph_.machine.big_endian ? graph_.join(lower, upper) : graph_.join(upper, lower);
}

Term Memories::resolve(Term memory, const Address& from, int64_t size) {
  for (auto found = writes_.find(memory); found != writes_.end(); found = writes_.find(memory)) {
    graph_.spend(1);
    const Write write = found->second;
    const int64_t skipped = from.offset - write.to.offset;
    if (write.to.base != from.base) {
      if (!are_apart(write.to, from)) break;
    } else if (skipped >= 0 && skipped + size <= write.size) {
      return written(write, skipped, size);
    } else if (skipped + size > 0 && skipped < write.size) {
      return load_in_two(memory, from, skipped < 0 ? -skipped : write.size - skipped, size);
    }
    memory = write.before;
  }
  if (graph_.is_choice(memory)) {
    const auto [condition, first, second, unused] = graph_[memory].operand_storage;
    const Term yes = load(first, from, size);
    return graph_.select(condition, yes, load(second, from, size));
  }
  // By halves, so that the half of a load is a term that a load of that half makes too.
  if (size > 1) return load_in_two(memory, from, size / 2, size);
  return graph_.make(TermKind::Load, 8, {memory, graph_.term_of(from)});
}

}  // namespace assay::validation
