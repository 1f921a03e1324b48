// Checks write barriers. With the flag on, a run must end as it does with the flag off; and at each external call and
// at the end, each pointer slot that has changed since the one before must have had its old and new pointers logged.
#pragma once

#include "oracle/interp/outcome.h"

namespace assay {

bool has_pointer_at(Type type, int64_t offset, unsigned word_size);

// Adds to `outcome` what a write of `size` bytes, which hold values of `type` if it is not null, does to pointer slots.
void note_write(const Invocation& invocation, unsigned word_size, uint64_t address, uint64_t size, Type type,
                Outcome& outcome);

// Overwrites `on` with the same run, but with the flag on and a log at the end of its memory.
void turn_barrier_on(const Invocation& off, const Machine& machine, Invocation& on);

// As `difference`, where `expected` is the outcome of `off`, and `actual` that of the run with the flag on. Takes the
// log and the flag out of `actual`.
std::string difference_with_barrier(const Invocation& off, const Machine& machine, const Outcome& expected,
                                    Outcome& actual);

}  // namespace assay
