// The log is ordinary memory, so the interpreter and the guests record it as they record the rest.
#include "oracle/interp/barrier_log.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "oracle/interp/leaves.h"
#include "oracle/interp/value_printer.h"

namespace assay {
namespace {

constexpr uint32_t log_entries = 256;
constexpr uint32_t gap_bytes = 16;

// Where runtime.writeBarrier is in a run's memory.
class BarrierState {
 public:
  BarrierState(const Invocation& invocation, unsigned word_size)
      : symbol_(runtime_module().find("runtime.writeBarrier")),
        word_size_(word_size),
        start_(invocation.globals[symbol_].address - data_address) {}

  size_t start() const { return start_; }
  size_t size() const { return symbol_->type->size(word_size_); }
  size_t offset_of(std::string_view field) const {
    return start_ + std::ranges::find(symbol_->type->fields, field, &Field::name)->offset(word_size_);
  }

 private:
  const Symbol* symbol_;
  unsigned word_size_;
  size_t start_;
};

size_t log_bytes(const Machine& machine) { return size_t{log_entries} * machine.word_size; }

class LogChecker {
 public:
  LogChecker(const Invocation& off, const Machine& machine)
      : off_(off), machine_(machine), state_(off, machine.word_size), before_(off.memory.data()) {}

  // Takes the memories of a run in order. Empty if nothing is missing from the log since the last one.
  std::string check(const uint8_t* now) {
    const uint8_t* before = std::exchange(before_, now);
    // A flush has emptied the log.
    if (word(before, state_.offset_of("flushes")) != word(now, state_.offset_of("flushes"))) return "";
    const uint64_t first = word(before, state_.offset_of("used")), end = word(now, state_.offset_of("used"));
    if (end > log_entries) return fmt::format("the log of {} entries holds {}", log_entries, end);
    const auto is_logged = [&](uint64_t pointer) {
      for (uint64_t i = first; i < end; ++i) {
        if (word(now, off_.memory.size() + i * machine_.word_size) == pointer) return true;
      }
      return false;
    };
    for (size_t at = state_.start() + state_.size(); at < off_.memory.size(); at += machine_.word_size) {
      at = next_pointer(at);
      if (at == off_.memory.size() || word(before, at) == word(now, at)) continue;
      for (const uint8_t* memory : {before, now}) {
        if (word(memory, at) == 0 || is_logged(word(memory, at))) continue;
        return fmt::format("the {} pointer in {} is not logged", memory == now ? "new" : "old",
                           ValuePrinter(off_, machine_, {}, false).place_of(data_address + at).name);
      }
    }
    return "";
  }

  // Leaves what the same memories would be with the flag off.
  void remove_barrier(std::vector<uint8_t>& memories, size_t size) const {
    size_t kept = 0;
    for (size_t from = 0; from < memories.size(); from += size, kept += off_.memory.size()) {
      std::memmove(&memories[kept], &memories[from], off_.memory.size());
      std::memcpy(&memories[kept + state_.start()], &off_.memory[state_.start()], state_.size());
    }
    memories.resize(kept);
  }

 private:
  // Or the end of the memory.
  size_t next_pointer(size_t from) const {
    const ByteRole* roles = off_.roles.data();
    const void* found = std::memchr(roles + from, static_cast<int>(ByteRole::Pointer), off_.memory.size() - from);
    return found != nullptr ? static_cast<const ByteRole*>(found) - roles : off_.memory.size();
  }

  uint64_t word(const uint8_t* memory, size_t offset) const {
    return read_integer(memory + offset, machine_.word_size, machine_.big_endian);
  }

  const Invocation& off_;
  const Machine& machine_;
  const BarrierState state_;
  const uint8_t* before_;
};

}  // namespace

bool has_pointer_at(Type type, int64_t offset, unsigned word_size) {
  if (!type->has_pointers || offset < 0 || offset >= type->size(word_size)) return false;
  if (type->is(TypeKind::Array))
    return has_pointer_at(type->element, offset % type->element->size(word_size), word_size);
  if (type->is_pointer()) return offset == 0;
  return std::ranges::any_of(type->fields, [&](const Field& field) {
    return has_pointer_at(field.type, offset - field.offset(word_size), word_size);
  });
}

void note_write(const Invocation& invocation, unsigned word_size, uint64_t address, uint64_t size, Type type,
                Outcome& outcome) {
  const uint64_t start = address - data_address;
  if (size == 0 || start >= invocation.roles.size()) return;
  for (uint64_t at = start & ~uint64_t{word_size - 1}; at < start + size; at += word_size) {
    if (invocation.roles[at] != ByteRole::Pointer) continue;
    const bool typed = type != nullptr && type->has_pointers && at >= start && at + word_size <= start + size &&
                       has_pointer_at(type, static_cast<int64_t>(at - start) % type->size(word_size), word_size);
    (typed ? outcome.wrote_pointers : outcome.hid_pointer_writes) = true;
  }
}

void turn_barrier_on(const Invocation& off, const Machine& machine, Invocation& on) {
  on = off;
  const auto log = static_cast<uint32_t>(off.memory.size());
  on.objects.push_back({log, static_cast<uint32_t>(log_bytes(machine)), types::uintptr, nullptr});
  on.memory.resize(log + log_bytes(machine) + gap_bytes);
  on.roles.resize(log + log_bytes(machine), ByteRole::Plain);
  on.roles.resize(on.memory.size(), ByteRole::Gap);
  const BarrierState state(off, machine.word_size);
  on.memory[state.offset_of("enabled")] = 1;
  write_integer(&on.memory[state.offset_of("capacity")], machine.word_size, machine.big_endian, log_entries);
  write_integer(&on.memory[state.offset_of("log")], machine.word_size, machine.big_endian, data_address + log);
}

std::string difference_with_barrier(const Invocation& off, const Machine& machine, const Outcome& expected,
                                    Outcome& actual) {
  const size_t size = off.memory.size() + log_bytes(machine) + gap_bytes;
  LogChecker checker(off, machine);
  std::string missing;
  if (actual.finished() && !expected.hid_pointer_writes) {
    for (size_t call = 0; missing.empty() && call < actual.memory_at_calls.size() / size; ++call) {
      missing = checker.check(&actual.memory_at_calls[call * size]);
      if (!missing.empty()) missing = fmt::format("at external call {}, {}", call + 1, missing);
    }
    if (missing.empty()) missing = checker.check(actual.memory.data());
  }
  checker.remove_barrier(actual.memory, size);
  checker.remove_barrier(actual.memory_at_calls, size);
  std::string text = difference(off, machine, expected, actual);
  if (text.empty()) text = missing;
  return text.empty() ? text : "with the write barrier on, " + text;
}

}  // namespace assay
