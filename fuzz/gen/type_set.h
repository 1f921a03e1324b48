// Sets of the few types that a planted value may have, and what rules' conditions can be asked about them.
#pragma once

#include "backend/ir/symbol.h"
#include "backend/lang/queries.h"
#include "backend/lang/term.h"
#include "backend/ops/op_table.h"

namespace assay {

using TypeSet = uint32_t;  // Bit i is plantable_types()[i].

namespace type_sets {
inline constexpr TypeSet sized_integers = 0xff, words = 0x300, floats = 0xc00, bools = 0x1000, pointers = 0x2000;
inline constexpr TypeSet aggregates = 0x7c000, memory = 0x80000;
inline constexpr TypeSet other = 0x100000;  // Flags, a tuple, or a block's lack of a type.
inline constexpr TypeSet integers = sized_integers | words, numbers = integers | floats | bools;
inline constexpr TypeSet values = numbers | pointers | aggregates, all = values | memory | other;
}  // namespace type_sets

std::span<const Type> plantable_types();
TypeSet types_of(Operand operand);                                // Those that it takes on every target.
TypeSet result_types(const OpInfo& op);                           // Of a generic op.
TypeSet integers_of_size(int64_t bytes, unsigned word_size);      // Words too, if they are of that size.
int64_t largest_integer_size(TypeSet types, unsigned word_size);  // Or 0.

// Planted accesses are to arrays of this many bytes. These two symbols stand for any such array in a condition.
inline constexpr int64_t buffer_bytes = 128;
const Symbol& some_buffer(bool on_stack);

QueryContext planting_context(const Machine& machine);
// Whether a query is about types, symbols or the machine alone, so that it can be answered before a function exists.
bool is_answerable(std::string_view query);
// Copies terms as TermGraph::import does, and answers the queries whose operands turn out to be constants.
// `input` gives the term for an input's number.
std::vector<Term> specialize(TermGraph& to, const TermGraph& from, std::span<const Term> roots, const Machine& machine,
                             const std::function<Term(unsigned)>& input);

}  // namespace assay
