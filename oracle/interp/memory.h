// The interpreter's memory: a run's data, then its frames, with a shadow that knows what each byte is good for.
#pragma once

#include "oracle/interp/cell.h"
#include "oracle/interp/leaves.h"
#include "oracle/interp/outcome.h"

namespace assay {

// Functions have addresses too, but no bytes there. A function's object number is its address.
constexpr uint64_t code_address = 0x10000000;
inline uint64_t function_address(const Symbol* function) {
  return code_address + 16 * (2 * uint64_t{function->index} + function->in_runtime);
}

// Its methods raise InvalidRun.
class Memory {
 public:
  static constexpr uint64_t max_stack_bytes = 16 << 20;

  Memory(const Machine& machine, Junk& junk) : machine_(machine), junk_(junk) {}

  void reset(const Invocation& invocation, Rigour rigour);
  Tag tag_of_pointer(uint64_t address) const;  // Of one that the invocation holds.
  std::span<const uint8_t> data() const { return {bytes_.data(), invocation_->memory.size()}; }

  struct Frame {
    uint64_t address;
    uint32_t first_object;
  };
  // The stack grows upward. A frame holds nothing but the objects that are then added to it, uninitialised.
  Frame push_frame(uint64_t size);
  void add_object(uint64_t address, uint32_t size, uint32_t alignment, const Symbol* symbol);
  void pop_frame(const Frame& frame, uint32_t object_count);

  // That the program may use this pointer for an access.
  void check(Cell pointer, uint64_t size, unsigned alignment) const;
  bool is_nil(Cell pointer) const { return !pointer.tag && (pointer.bits & byte_mask(machine_.word_size)) == 0; }
  // Whether the pointer is inside its live object, or with `or_at_end`, just past it.
  bool in_bounds(Cell pointer, bool or_at_end) const;

  Cell read(uint64_t address, unsigned size, const Value* reader) const {
    const uint64_t at = index(address, size);
    const uint64_t marks = read_integer(&marks_[at], size, false);
    const uint64_t bits = read_integer(&bytes_[at], size, machine_.big_endian);
    return {bits, (marks & ~(every_byte * read_only)) == 0 ? Tag() : read_tag(at, size, reader)};
  }
  void write(uint64_t address, unsigned size, Cell value) {
    const uint64_t at = index(address, size);
    if ((read_integer(&marks_[at], size, false) & every_byte * (read_only | unmapped)) != 0) span(address, size, true);
    write_integer(&bytes_[at], size, machine_.big_endian, value.bits);
    write_tag(at, size, value.tag);
  }
  void zero(uint64_t address, uint64_t size);
  void move(uint64_t to, uint64_t from, uint64_t size);
  void forget(uint64_t address, uint64_t size);  // Makes it uninitialised.

  // That the outside world may see this leaf, which `what` names, or all of the data.
  void observe(Tag tag, Type leaf, std::string_view what) const;
  void observe_data() const;
  bool is_observable(Tag tag, Type leaf) const;
  std::string explain(Tag tag) const;  // "the bits of the NaN that v7 made"

 private:
  struct Object {
    uint64_t address;
    uint32_t size;
    uint32_t alignment;  // What the program may count on, if it is on the stack.
    const Symbol* symbol;
    bool live;
  };

  // A byte's mark is its taint, its place in the tainted leaf, and these.
  static constexpr uint8_t taint_bits = 0x07, place_shift = 3, read_only = 0x40, unmapped = 0x80;
  static constexpr uint64_t every_byte = 0x0101010101010101;

  uint64_t index(uint64_t address, uint64_t size) const {
    const uint64_t at = address - data_address;
    if (at > top_ || size > top_ - at) outside(address);
    return at;
  }
  [[noreturn]] static void outside(uint64_t address);
  uint64_t span(uint64_t address, uint64_t size, bool writing) const;  // Checks each byte, and gives the index.
  void grow(uint64_t size);
  Tag read_tag(uint64_t at, unsigned size, const Value* reader) const;
  void write_tag(uint64_t at, unsigned size, Tag tag) {
    const uint64_t marks = every_byte * static_cast<uint8_t>(tag.taint()) | 0x0706050403020100 << place_shift;
    write_integer(&marks_[at], size, false, tag ? marks : 0);
    if (tag) std::fill_n(&tags_[at], size, tag);
  }
  std::string name(uint64_t object) const;

  const Machine& machine_;
  Junk& junk_;
  const Invocation* invocation_ = nullptr;
  Rigour rigour_ = Rigour::Exact;
  uint64_t top_ = 0;
  std::vector<uint8_t> bytes_, marks_;
  std::vector<Tag> tags_;        // Where the mark has a taint, other than Uninitialised.
  std::vector<Object> objects_;  // The invocation's, then those of every frame so far: numbers are not reused.
};

}  // namespace assay
