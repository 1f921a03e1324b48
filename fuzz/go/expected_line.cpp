// Predicts a run's line of output from the interpreter's outcome. It mirrors `observe` and `run` in harness.go.
#include <fmt/core.h>

#include "fuzz/go/export.h"
#include "oracle/interp/value_printer.h"

namespace assay {
namespace {

// Turns values into numbers that do not depend on where Go puts things.
class Observer {
 public:
  Observer(const Invocation& invocation, const Machine& machine, const Outcome& outcome)
      : invocation_(invocation), word_size_(machine.word_size), reader_(invocation, machine, outcome.memory, true) {
    for (const Invocation::Object& object : invocation.objects) {
      const bool visible =
          !object.read_only && object.size != 0 && (object.global == nullptr || !object.global->in_runtime);
      object_numbers_.push_back(visible ? ++object_count_ : 0);
    }
  }

  std::vector<uint64_t> numbers;
  bool has_stray_string = false;

  void text(std::string_view bytes) {
    numbers.push_back(bytes.size());
    for (const char c : bytes) numbers.push_back(static_cast<uint8_t>(c));
  }

  void values(std::span<const Field> fields, std::span<const uint64_t> leaves) {
    for (const Field& field : fields) value(field.type, take_leaves(leaves, field.type));
  }

  void memory() {
    for (size_t i = 0; i < invocation_.objects.size(); ++i) {
      if (object_numbers_[i] == 0) continue;
      const Invocation::Object& object = invocation_.objects[i];
      const uint64_t count = object.size / object.type->size(word_size_);
      elements(object.type, *reader_.leaves_at(data_address + object.offset, object.type, count));
    }
  }

 private:
  void elements(Type element, std::span<const uint64_t> leaves) {
    while (!leaves.empty()) value(element, take_leaves(leaves, element));
  }

  void value(Type type, std::span<const uint64_t> leaves) {
    if (leaves.empty()) return;
    switch (type->kind) {
      case TypeKind::Float: return numbers.push_back(is_nan(leaves[0], type->size.wide) ? ~uint64_t{0} : leaves[0]);
      case TypeKind::Pointer:
      case TypeKind::Func: return pointer(leaves[0]);
      case TypeKind::String: return string(leaves[0], leaves[1]);
      case TypeKind::Slice:
        pointer(leaves[2] != 0 || leaves[0] == 0 ? leaves[0] : 1);
        numbers.insert(numbers.end(), {leaves[1], leaves[2]});
        return;
      case TypeKind::Interface: numbers.push_back(leaves[0]); return pointer(leaves[1]);
      case TypeKind::Array: return elements(type->element, leaves);
      default: return type->is_aggregate() ? values(type->fields, leaves) : numbers.push_back(leaves[0]);
    }
  }

  void string(uint64_t address, uint64_t length) {
    const std::optional<std::string> bytes = reader_.text_at(address, length);
    has_stray_string |= !bytes;
    text(bytes.value_or(""));
  }

  // 0 for nil, the writable object's number and the offset in it, or 1 for anywhere else.
  void pointer(uint64_t address) {
    const Invocation::Object* object = address >= data_address ? invocation_.object_at(address) : nullptr;
    const uint64_t number = object != nullptr ? object_numbers_[object - invocation_.objects.data()] : 0;
    const uint64_t offset = number != 0 ? address - data_address - object->offset : 0;
    numbers.push_back(number != 0 && offset < object->size ? number << 32 | offset : address != 0 ? 1 : 0);
  }

  const Invocation& invocation_;
  unsigned word_size_;
  ValuePrinter reader_;
  std::vector<uint32_t> object_numbers_;  // From 1; 0 for an object that is read-only or empty.
  uint32_t object_count_ = 0;
};

}  // namespace

std::optional<std::string> expected_go_line(const Invocation& invocation, size_t run_number, const Machine& machine,
                                            const Outcome& outcome) {
  std::string line = fmt::format("{} #{}:", invocation.function->name, run_number);
  Observer observer(invocation, machine, outcome);
  if (outcome.ending == Ending::Panicked) {
    line += fmt::format(" panic({})", panic_names[static_cast<size_t>(outcome.panic)]);
  } else {
    observer.values(invocation.function->type->results, outcome.results);
    for (const uint64_t number : observer.numbers) line += fmt::format(" {:x}", number);
    observer.numbers.clear();
  }

  for (const ExternalCall& call : outcome.calls) {
    observer.text(call.callee->name);
    observer.values(call.callee->type->fields, call.arguments);
  }
  observer.memory();
  if (observer.has_stray_string) return std::nullopt;
  uint64_t checksum = 0;
  for (const uint64_t number : observer.numbers) checksum = (std::rotl(checksum, 23) + number + 1) * 0x9e3779b97f4a7c15;
  return fmt::format("{} | {:x}", line, checksum);
}

}  // namespace assay
