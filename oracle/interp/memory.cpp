// The interpreter's memory and its shadow.
#include "oracle/interp/memory.h"

#include <fmt/core.h>

#include "backend/object/machine_code.h"
#include "oracle/interp/value_printer.h"

namespace assay {
namespace {

constexpr uint8_t uninitialised = static_cast<uint8_t>(Taint::Uninitialised);
constexpr size_t max_objects = 4 << 20;

}  // namespace

void Memory::grow(uint64_t size) {
  top_ = size;
  if (size <= bytes_.size()) return;
  size = align_up(size + size / 2, 16);
  bytes_.resize(size);
  marks_.resize(size);
  tags_.resize(size);
}

void Memory::reset(const Invocation& invocation, Rigour rigour) {
  invocation_ = &invocation;
  rigour_ = rigour;
  const size_t size = invocation.memory.size();
  grow(size);
  std::ranges::copy(invocation.memory, bytes_.begin());
  const ByteRole* roles = invocation.roles.data();
  uint8_t* marks = marks_.data();
  for (size_t at = 0; at < size; ++at) {
    marks[at] = roles[at] == ByteRole::Gap ? unmapped : roles[at] == ByteRole::Padding ? uninitialised : 0;
  }
  if (rigour == Rigour::Exact) {
    const auto find_pointer = [&](size_t from) {
      const void* found =
          from < size ? std::memchr(roles + from, static_cast<int>(ByteRole::Pointer), size - from) : nullptr;
      return found != nullptr ? static_cast<const ByteRole*>(found) - roles : size;
    };
    const unsigned word_size = machine_.word_size;
    for (size_t at = find_pointer(0); at < size; at = find_pointer(at + word_size)) {
      write_tag(at, word_size, tag_of_pointer(read_integer(&bytes_[at], word_size, machine_.big_endian)));
    }
  }
  objects_.clear();
  for (const Invocation::Object& object : invocation.objects) {
    objects_.push_back({data_address + object.offset, object.size, 16, object.global, true});
    for (size_t i = 0; object.read_only && i < object.size; ++i) marks[object.offset + i] |= read_only;
  }
}

Tag Memory::tag_of_pointer(uint64_t address) const {
  const Invocation::Object* object = rigour_ == Rigour::Exact ? invocation_->object_at(address) : nullptr;
  return object != nullptr ? Tag::address(object - invocation_->objects.data()) : Tag();
}

Memory::Frame Memory::push_frame(uint64_t size) {
  const uint64_t at = top_;
  if (at + size - invocation_->memory.size() > max_stack_bytes) {
    throw AbandonedRun{fmt::format("the stack is over {} MiB", max_stack_bytes >> 20)};
  }
  if (objects_.size() > max_objects) throw AbandonedRun{fmt::format("over {} locals were made", max_objects)};
  grow(at + size);
  std::fill_n(marks_.data() + at, size, unmapped);
  return {data_address + at, static_cast<uint32_t>(objects_.size())};
}

void Memory::add_object(uint64_t address, uint32_t size, uint32_t alignment, const Symbol* symbol) {
  if (rigour_ == Rigour::Exact) objects_.push_back({address, size, alignment, symbol, true});
  forget(address, size);
}

void Memory::pop_frame(const Frame& frame, uint32_t object_count) {
  top_ = frame.address - data_address;
  for (uint32_t i = 0; rigour_ == Rigour::Exact && i < object_count; ++i) objects_[frame.first_object + i].live = false;
}

void Memory::outside(uint64_t address) {
  if (address < nil_page_size) throw InvalidRun{"it accesses memory through nil, with no NilCheck before it"};
  throw InvalidRun{"it accesses memory outside any object"};
}

void Memory::check(Cell pointer, uint64_t size, unsigned alignment) const {
  if (size == 0) return;
  bool aligned = (pointer.bits & (alignment - 1)) == 0;
  if (pointer.tag.is_address()) {
    const uint64_t number = pointer.tag.object();
    if (number >= code_address) throw InvalidRun{"it accesses the code of a function"};
    const Object& object = objects_[number];
    const uint64_t offset = pointer.bits - object.address;
    if (!object.live) throw InvalidRun{"it uses " + explain(pointer.tag)};
    if (offset > object.size || size > object.size - offset) {
      throw InvalidRun{fmt::format("it accesses {} bytes at offset {} of {}, which has {}", size,
                                   sign_extend(static_cast<int64_t>(offset), machine_.word_size), name(number),
                                   object.size)};
    }
    aligned &= alignment <= object.alignment;
  } else if (pointer.tag) {
    throw InvalidRun{"its address depends on " + explain(pointer.tag)};
  } else if (rigour_ == Rigour::Exact) {
    outside(pointer.bits);
  }
  if (!aligned)
    throw InvalidRun{fmt::format("its address is not aligned to {} bytes, as {} needs", alignment, machine_.arch)};
}

bool Memory::in_bounds(Cell pointer, bool or_at_end) const {
  const uint64_t address = pointer.bits & byte_mask(machine_.word_size);
  if (pointer.tag.object() >= code_address) return address == pointer.tag.object();
  const Object& object = objects_[pointer.tag.object()];
  return object.live && address - object.address < uint64_t{object.size} + or_at_end;
}

uint64_t Memory::span(uint64_t address, uint64_t size, bool writing) const {
  const uint64_t at = index(address, size);
  uint8_t marks = 0;
  for (uint64_t i = 0; i < size; ++i) marks |= marks_[at + i];
  if ((marks & unmapped) != 0) outside(address);
  if (writing && (marks & read_only) != 0) throw InvalidRun{"it writes to read-only data"};
  return at;
}

void Memory::zero(uint64_t address, uint64_t size) {
  if (size == 0) return;
  const uint64_t at = span(address, size, true);
  std::memset(&bytes_[at], 0, size);
  std::memset(&marks_[at], 0, size);
}

void Memory::move(uint64_t to, uint64_t from, uint64_t size) {
  if (size == 0) return;
  const uint64_t source = span(from, size, false), destination = span(to, size, true);
  std::memmove(&bytes_[destination], &bytes_[source], size);
  std::memmove(&marks_[destination], &marks_[source], size);
  if (rigour_ != Rigour::Concrete) std::memmove(&tags_[destination], &tags_[source], size * sizeof(Tag));
  for (uint8_t& mark : std::span(marks_).subspan(destination, size)) mark &= ~read_only;
}

void Memory::forget(uint64_t address, uint64_t size) {
  if (size == 0) return;
  const uint64_t at = index(address, size);
  std::memset(&marks_[at], uninitialised, size);
  uint64_t i = 0;
  for (; i + 8 <= size; i += 8) write_integer(&bytes_[at + i], 8, false, junk_.next());
  for (; i < size; ++i) bytes_[at + i] = junk_.next();
}

Tag Memory::read_tag(uint64_t at, unsigned size, const Value* reader) const {
  span(data_address + at, size, false);
  if (rigour_ == Rigour::Concrete) return {};
  Tag found;
  bool whole = true;
  unsigned uninitialised_bytes = 0;
  for (unsigned i = 0; i < size; ++i) {
    const uint8_t mark = marks_[at + i], taint = mark & taint_bits;
    uninitialised_bytes += taint == uninitialised;
    const Tag tag = taint == 0 || taint == uninitialised ? Tag() : tags_[at + i];
    if (!found) found = tag;
    whole &= tag == found && (mark >> place_shift & 7) == i && (i == 0 || marks_[at] != 0);
  }
  if (uninitialised_bytes >= (rigour_ == Rigour::Exact ? 1 : size)) return {Taint::Uninitialised, reader};
  const unsigned leaf_size = found.is_address() ? machine_.word_size : found.taint() == Taint::Nan32 ? 4 : 8;
  return whole && size == leaf_size && (marks_[at] & taint_bits) != 0 ? found : found.exposed(reader);
}

bool Memory::is_observable(Tag tag, Type leaf) const {
  if (tag.is_address()) return leaf->is_pointer() && tag.object() < invocation_->objects.size();
  return !tag || (tag.is_nan() && leaf == (tag.taint() == Taint::Nan32 ? types::float32 : types::float64));
}

void Memory::observe(Tag tag, Type leaf, std::string_view what) const {
  if (!is_observable(tag, leaf)) throw InvalidRun{fmt::format("{} depends on {}", what, explain(tag))};
}

void Memory::observe_data() const {
  if (rigour_ == Rigour::Concrete) return;
  const size_t end = invocation_->memory.size();
  for (size_t at = 0; at < end;) {
    if (at % 8 == 0 && (read_integer(&marks_[at], 8, false) & every_byte * taint_bits) == 0) {
      at += 8;
      continue;
    }
    const ByteRole role = invocation_->roles[at];
    if (role == ByteRole::Padding || (marks_[at] & taint_bits) == 0) {
      ++at;
      continue;
    }
    const Type leaf = role == ByteRole::Pointer   ? types::unsafe_pointer
                      : role == ByteRole::Float32 ? types::float32
                      : role == ByteRole::Float64 ? types::float64
                                                  : types::uint8;
    const unsigned size = leaf->size(machine_.word_size);
    const Tag tag = read_tag(at, size, nullptr);
    if (!is_observable(tag, leaf)) {
      const Tag first = (marks_[at] & taint_bits) == uninitialised ? tag : tags_[at];
      observe(first.is_address() && !is_observable(first, leaf) ? first : tag, leaf,
              ValuePrinter(*invocation_, machine_, {}, false).place_of(data_address + at).name);
    }
    at += size;
  }
}

std::string Memory::name(uint64_t object) const {
  if (objects_[object].symbol != nullptr) return objects_[object].symbol->name;
  if (object >= invocation_->objects.size()) return "a call's result";
  const auto made = std::count_if(objects_.begin(), objects_.begin() + static_cast<ptrdiff_t>(object) + 1,
                                  [](const Object& o) { return o.symbol == nullptr; });
  return fmt::format("object{}", made);
}

std::string Memory::explain(Tag tag) const {
  if (tag.is_address()) {
    if (tag.object() >= code_address) return "the address of a function";
    if (tag.object() < invocation_->objects.size()) return "the numeric value of the address of " + name(tag.object());
    return fmt::format("the {} stack address of {}", objects_[tag.object()].live ? "escaping" : "dangling",
                       name(tag.object()));
  }
  const Value* origin = tag.origin();
  const std::string where =
      origin == nullptr ? "" : fmt::format(" (v{} in {})", origin->label, origin->block->function->symbol->name);
  switch (tag.taint()) {
    case Taint::OutOfRange: return "an unspecified result, of an operand out of range" + where;
    case Taint::AddressBits: return "the numeric value of an address" + where;
    case Taint::Uninitialised: return "uninitialised memory or padding" + where;
    default: return "the bits of a NaN that arithmetic made" + where;
  }
}

}  // namespace assay
