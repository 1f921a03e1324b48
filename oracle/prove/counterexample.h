// Counterexamples: found with real types, made small, replayed, and written out.
#pragma once

#include "oracle/prove/encoder.h"
#include "oracle/smt/model.h"

namespace assay::proving {

// True where the addresses lie in a few small objects, as a .ssa file can have them.
Term has_plain_addresses(Encoder& encoder);
// Those objects: number i, from 1, starts at i * object_spacing.
constexpr uint64_t object_spacing = 0x10000, object_size = 256, object_count = 3;

// Moves the inputs toward zero while the conjuncts still hold.
void shrink(const Logic& logic, std::span<const Term> conjuncts, bool big_endian, Model& model);

// Every value on both sides, one to a line.
std::string show_values(Encoder& encoder, const Model& model, const Obligation& broken);

// A program that computes the match on the model's inputs; empty if the text format cannot say it.
std::string write_case(Encoder& encoder, const Model& model);

}  // namespace assay::proving
