// Memories, and their elimination: a load becomes a choice among the bytes that were written before it.
#pragma once

#include <map>

#include "oracle/smt/logic.h"

namespace assay {

// Three more ways to make a memory. With them a value whose size is unknown is a memory too, with its bytes at 0.

// Byte i is memory[from + i].
Term shift_memory(Logic& logic, Term memory, Term from);
// `memory`, with the first `count` bytes of `source` at `to`.
Term overlay_memory(Logic& logic, Term memory, Term to, Term source, Term count);
// Byte i is first[i] if `enabled` and selector[i] is odd, and otherwise second[i].
Term blend_memory(Logic& logic, Term first, Term second, Term selector, Term enabled);

enum class MemoryForm : uint8_t { Free, Store, Zero, Move, Shift, Overlay, Blend };
MemoryForm memory_form(const TermGraph& graph, Term memory);

class MemoryReader {
 public:
  // Gives a byte of a free memory.
  using FreeByte = std::function<Term(Term memory, Term address)>;

  MemoryReader(Logic& logic, bool big_endian, FreeByte free_byte)
      : logic_(logic), big_endian_(big_endian), free_byte_(std::move(free_byte)) {}

  // Neither the address nor what the memory was given may contain a load.
  Term load(Term memory, Term address, unsigned width);

 private:
  Term byte(Term memory, Term address);
  Term read(Term memory, Term address);
  Term sum(Term x, Term y);

  Logic& logic_;
  bool big_endian_;
  FreeByte free_byte_;
  std::map<std::pair<Term, Term>, Term> bytes_;
};

}  // namespace assay
