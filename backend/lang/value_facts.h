// What can be told about values and symbols by a short look at them. host.go states the contracts.
#pragma once

#include <optional>

#include "backend/ir/symbol.h"
#include "backend/ir/value.h"
#include "backend/ops/machine.h"

namespace assay {

// Each takes bounded time, and false means only "not known".
bool is_same_pointer(const Value* p, const Value* q);
bool are_disjoint(const Value* p, int64_t p_size, const Value* q, int64_t q_size, unsigned word_size);
bool is_non_negative(const Value* x);
// Whether those of the values that are in the block can all be computed before `memory` is replaced there.
bool is_ready_during(std::span<Value* const> values, const Value* memory, const Block* block);
bool can_merge_load(const Value* target, const Value* load);

// What a load of 1 to 8 bytes gives, if the symbol is read-only and they are known before linking.
std::optional<uint64_t> read_only_bits(const Symbol* symbol, int64_t offset, int64_t size, const Machine& machine);

}  // namespace assay
