// The one graph that holds the terms of both sides of a step, so that what a pass left alone is the same node.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>

#include "backend/ir/symbol.h"
#include "backend/ops/machine.h"
#include "oracle/smt/logic.h"

namespace assay::validation {

// Ends an attempt with no answer.
struct GiveUp {
  std::string reason;
  bool is_unsupported = false;  // Otherwise a limit was reached.
};

// A global, a function, a stack variable or an area of stack arguments. Its address is an input.
struct Object {
  Term address;
  int64_t size;
  int64_t alignment;
  const Symbol* global;  // Null on the stack.
  uint32_t region;       // The memory that it has to itself, or 0 if it shares the heap.
};

// Addresses with the same base are a known distance apart.
struct Address {
  Term base = Term::None;
  int64_t offset = 0;
  int32_t object = -1;         // The one that it was derived from, if that is plain.
  bool from_argument = false;  // It was derived from a pointer that the caller passed.

  Address operator+(int64_t bytes) const { return {base, offset + bytes, object, from_argument}; }
};

class Graph : public Logic {
 public:
  static constexpr uint32_t max_regions = 32;

  Graph(const Machine& target, uint64_t work) : machine(target), word_bits(8 * target.word_size), work_left_(work) {}

  const Machine& machine;
  const unsigned word_bits;
  std::vector<Object> objects;
  bool multiplies_by_halves = false;  // The high half of a 64-bit product is built as a long multiplication.

  void spend(uint64_t work);  // Raises GiveUp.
  // Counts a level of recursion for as long as it lives, and raises GiveUp well before the stack would overflow.
  class Nesting {
   public:
    explicit Nesting(Graph& graph);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --graph_.depth_; }

   private:
    Graph& graph_;
  };

  Term build(const TermNode& node, std::span<const Term> operands);  // The node on other operands.
  Term slice(Term x, unsigned from, unsigned width);
  Term join(Term high, Term low);
  Term choose(Term condition, Term x, Term y);  // Of memories too.
  bool is_choice(Term term) const;
  Term word(uint64_t value) { return constant(word_bits, value); }
  Term as_byte(Term x) { return width(x) == 1 ? fit(x, 8) : x; }  // A bool is kept as one bit where it can be.

  Term fresh(unsigned width) { return input(width, input_count_++); }
  // Bits that nothing decides. The side before the pass may have any that it likes, so it has those that the side
  // after has under the same key.
  Term junk(uint64_t key, unsigned width);
  // `value`, but anything where the condition is false.
  Term specified_if(Term condition, Term value);
  bool is_partly_specified(Term term) const;

  int32_t add_object(int64_t size, int64_t alignment, const Symbol* global, uint32_t region);
  int32_t object_of(const Symbol* global);
  int32_t object_at(Term term) const;  // The one whose address this is, or -1.
  void mark_pointer_argument(Term input) { notes(input).is_pointer_argument = true; }
  bool is_pointer_argument(Term term) { return notes(term).is_pointer_argument; }
  Address address(Term pointer);
  Term term_of(const Address& address) { return add(address.base, static_cast<uint64_t>(address.offset)); }
  Term canonical_sum(Term pointer) { return term_of(address(pointer)); }
  // One bit for each region whose object's address may be recovered from the term.
  uint32_t regions_in(Term term) { return notes(term).regions; }
  // What holds of these inputs because objects are apart from each other, from nil and from the caller's memory.
  std::vector<Term> layout_facts(std::span<const Term> inputs);

  // The terms of the functions' own values are where a lemma may be cut out of the graph.
  void mark_value(Term term) { notes(term).is_value = true; }
  bool is_value(Term term) { return notes(term).is_value; }

 private:
  struct Notes {
    uint32_t regions = 0;
    int32_t object = -1;
    bool is_value = false, is_pointer_argument = false;
  };

  Notes& notes(Term term);
  Term long_multiplication(Term x, Term y, bool is_signed);

  uint64_t work_left_;
  unsigned depth_ = 0;
  uint64_t input_count_ = 0;
  std::vector<Notes> notes_;
  absl::flat_hash_map<std::pair<uint64_t, unsigned>, Term> junk_;
  absl::flat_hash_map<const Symbol*, int32_t> globals_;
  absl::flat_hash_map<Term, Address> addresses_;
};

}  // namespace assay::validation
