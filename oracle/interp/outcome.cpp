// Compares outcomes, with each other and with `run` lines, and puts them into words.
#include "oracle/interp/outcome.h"

#include <fmt/core.h>

#include <cstring>

#include "oracle/interp/leaves.h"
#include "oracle/interp/value_printer.h"

namespace assay {
namespace {

using Leaves = std::span<const uint64_t>;
using Bytes = std::span<const uint8_t>;

bool same_leaf(Type leaf, uint64_t x, uint64_t y) {
  return x == y || (leaf->is_float() && is_nan(x, leaf->size.wide) && is_nan(y, leaf->size.wide));
}

bool same_values(std::span<const Field> fields, unsigned word_size, Leaves x, Leaves y) {
  if (x.size() != y.size()) return false;
  if (std::ranges::equal(x, y)) return true;
  bool same = true;
  size_t i = 0;
  for (const Field& field : fields) {
    for_each_leaf(field.type, word_size, [&](Type leaf, int64_t) {
      same &= same_leaf(leaf, x[i], y[i]);
      ++i;
    });
  }
  return same;
}

std::string describe_ending(const ValuePrinter& printer, Type signature, const Outcome& outcome) {
  switch (outcome.ending) {
    case Ending::Returned:
      return signature->results.empty() ? "return" : printer.list(signature->results, outcome.results);
    case Ending::Panicked: return fmt::format("panic({})", panic_names[static_cast<size_t>(outcome.panic)]);
    case Ending::Invalid: return "an invalid run: " + outcome.detail;
    case Ending::OutOfFuel: return "no end: " + outcome.detail;
    case Ending::Faulted: return "a fault: " + outcome.detail;
    case Ending::Hung: return "a hang: " + outcome.detail;
  }
  return "";
}

// Skips the equal stretches that start at `offset`, but never a float that ends in a difference, nor the last byte.
size_t next_near_difference(Bytes x, Bytes y, size_t offset) {
  constexpr size_t stretch = 64, compared = stretch + sizeof(double);
  if (offset % stretch != 0) return offset;
  while (offset + compared <= x.size() && std::memcmp(&x[offset], &y[offset], compared) == 0) offset += stretch;
  return offset;
}

class Comparison {
 public:
  Comparison(const Invocation& invocation, const Machine& machine, const Outcome& expected, const Outcome& actual)
      : invocation_(invocation), machine_(machine), expected_(expected), actual_(actual) {}

  std::string first_difference() const {
    const Type signature = invocation_.function->type;
    const bool same_ending = expected_.ending == actual_.ending &&
                             (expected_.ending == Ending::Panicked ? expected_.panic == actual_.panic
                                                                   : same_values(signature->results, machine_.word_size,
                                                                                 expected_.results, actual_.results));
    if (!same_ending) {
      return contrast([&](const ValuePrinter& printer, const Outcome& outcome) {
        return describe_ending(printer, signature, outcome);
      });
    }
    for (size_t i = 0; i < std::max(expected_.calls.size(), actual_.calls.size()); ++i) {
      if (std::string text = call_difference(i); !text.empty()) return text;
    }
    return memory_difference(expected_.memory, actual_.memory);
  }

 private:
  // Values that differ only in where they point are told apart by their addresses.
  template <class Print>
  std::string contrast(Print print) const {
    std::string want, got;
    for (const bool follow_pointers : {true, false}) {
      want = print(ValuePrinter(invocation_, machine_, expected_.memory, follow_pointers), expected_);
      got = print(ValuePrinter(invocation_, machine_, actual_.memory, follow_pointers), actual_);
      if (want != got) break;
    }
    return fmt::format("expected {}, got {}", want, got);
  }

  std::string call_difference(size_t i) const {
    if (i >= expected_.calls.size() || i >= actual_.calls.size() ||
        expected_.calls[i].callee != actual_.calls[i].callee ||
        !same_values(actual_.calls[i].callee->type->fields, machine_.word_size, expected_.calls[i].arguments,
                     actual_.calls[i].arguments)) {
      const auto print = [&](const ValuePrinter& printer, const Outcome& outcome) -> std::string {
        if (i >= outcome.calls.size()) return "no call";
        const ExternalCall& call = outcome.calls[i];
        return fmt::format("{}({})", call.callee->name, printer.list(call.callee->type->fields, call.arguments));
      };
      return fmt::format("external call {}: {}", i + 1, contrast(print));
    }
    const size_t size = invocation_.memory.size();
    if ((i + 1) * size > std::min(expected_.memory_at_calls.size(), actual_.memory_at_calls.size())) return "";
    const std::string text = memory_difference(Bytes(expected_.memory_at_calls).subspan(i * size, size),
                                               Bytes(actual_.memory_at_calls).subspan(i * size, size));
    return text.empty() ? text
                        : fmt::format("at external call {}, of {}: {}", i + 1, actual_.calls[i].callee->name, text);
  }

  std::string memory_difference(Bytes want, Bytes got) const {
    if (want.size() != got.size()) return fmt::format("expected {} bytes of memory, got {}", want.size(), got.size());
    if (std::ranges::equal(want, got)) return "";
    for (size_t offset = 0; offset < want.size(); ++offset) {
      offset = next_near_difference(want, got, offset);
      const ByteRole role = invocation_.roles[offset];
      if (role == ByteRole::Float32 || role == ByteRole::Float64) {
        const unsigned size = role == ByteRole::Float32 ? 4 : 8;
        if (is_nan(read(want, offset, size), size) && is_nan(read(got, offset, size), size)) {
          offset += size - 1;
          continue;
        }
      }
      if (want[offset] == got[offset] || role == ByteRole::Padding) continue;
      const ValuePrinter printer(invocation_, machine_, {}, false);
      const ValuePrinter::Place place = printer.place_of(data_address + offset);
      if (role == ByteRole::Gap) return fmt::format("a write outside any object, at {}", place.name);
      const uint64_t start = place.address - data_address;
      const unsigned size = place.leaf->size(machine_.word_size);
      return fmt::format("expected {} == {}, got {}", place.name, printer.leaf(place.leaf, read(want, start, size)),
                         printer.leaf(place.leaf, read(got, start, size)));
    }
    return "";
  }

  uint64_t read(Bytes memory, size_t offset, unsigned size) const {
    return read_integer(&memory[offset], size, machine_.big_endian);
  }

  const Invocation& invocation_;
  const Machine& machine_;
  const Outcome& expected_;
  const Outcome& actual_;
};

// Holds values against the literals of a `run` line. Strings, slices and fresh pointers match by their contents.
class LiteralMatcher {
 public:
  LiteralMatcher(const Invocation& invocation, const Machine& machine, Bytes memory)
      : invocation_(invocation), word_size_(machine.word_size), reader_(invocation, machine, memory, true) {}

  bool fields_match(std::span<const Literal> items, std::span<const Field> fields, Leaves leaves) const {
    for (size_t i = 0; i < fields.size(); ++i) {
      if (!matches(i < items.size() ? items[i] : Literal(), fields[i].type, take_leaves(leaves, fields[i].type))) {
        return false;
      }
    }
    return true;
  }

 private:
  bool matches(const Literal& literal, Type type, Leaves leaves) const {
    switch (literal.kind) {
      case Literal::Kind::Scalar: return same_leaf(type, literal.bits & byte_mask(type->size(word_size_)), leaves[0]);
      case Literal::Kind::Address: return leaves[0] == address_of(literal, invocation_.globals, word_size_);
      case Literal::Kind::New: return memory_matches(literal.items, type->element, leaves[0]);
      case Literal::Kind::Alias: {
        const size_t first = count_leaves(invocation_.function->type->fields.first(literal.bits));
        return std::ranges::equal(leaves, Leaves(invocation_.arguments).subspan(first, leaves.size()));
      }
      case Literal::Kind::String:
        if (type->is(TypeKind::String)) return reader_.text_at(leaves[0], leaves[1]) == literal.text;
        return std::ranges::equal(leaves, literal.text, {}, {}, [](char c) { return static_cast<uint8_t>(c); });
      case Literal::Kind::Composite:
        if (type->is(TypeKind::Slice)) {
          return leaves[1] == literal.items.size() && memory_matches(literal.items, type->element, leaves[0]);
        }
        break;
      case Literal::Kind::Zero:
        if (type->is(TypeKind::String)) return leaves[1] == 0;
        if (type->is_scalar()) return leaves[0] == 0;
        break;
    }
    if (leaves.empty()) return true;
    if (type->is(TypeKind::Array)) return elements_match(literal.items, type->element, leaves);
    return fields_match(literal.items, type->fields, leaves);
  }

  bool elements_match(std::span<const Literal> items, Type element, Leaves leaves) const {
    for (size_t i = 0; !leaves.empty(); ++i) {
      if (!matches(i < items.size() ? items[i] : Literal(), element, take_leaves(leaves, element))) return false;
    }
    return true;
  }

  bool memory_matches(std::span<const Literal> items, Type element, uint64_t address) const {
    const std::optional<std::vector<uint64_t>> leaves = reader_.leaves_at(address, element, items.size());
    return leaves && elements_match(items, element, *leaves);
  }

  const Invocation& invocation_;
  unsigned word_size_;
  ValuePrinter reader_;
};

}  // namespace

void Outcome::clear() {
  ending = Ending::Returned;
  panic = PanicKind::Nil;
  detail.clear();
  results.clear();
  memory.clear();
  calls.clear();
  memory_at_calls.clear();
  fuel_used = 0;
  wrote_pointers = hid_pointer_writes = left_precondition_untried = left_access_untried = broke_precondition = false;
}

std::string difference(const Invocation& invocation, const Machine& machine, const Outcome& expected,
                       const Outcome& actual) {
  if (expected.excuses(actual)) return "";
  return Comparison(invocation, machine, expected, actual).first_difference();
}

std::string difference(const Invocation& invocation, const Machine& machine, const Run& expected,
                       const Outcome& actual) {
  const std::span<const Field> results = invocation.function->type->results;
  std::string want;
  if (expected.panic) {
    if (actual.ending == Ending::Panicked && actual.panic == *expected.panic) return "";
    want = fmt::format("panic({})", panic_names[static_cast<size_t>(*expected.panic)]);
  } else if (expected.results) {
    if (actual.ending == Ending::Returned &&
        LiteralMatcher(invocation, machine, actual.memory).fields_match(*expected.results, results, actual.results)) {
      return "";
    }
    want = ValuePrinter::list(results, *expected.results);
  } else {
    return "";
  }
  return fmt::format("expected {}, got {}", want, describe(invocation, machine, actual));
}

std::string describe(const Invocation& invocation, const Machine& machine, const Outcome& outcome) {
  return describe_ending(ValuePrinter(invocation, machine, outcome.memory, true), invocation.function->type, outcome);
}

}  // namespace assay
