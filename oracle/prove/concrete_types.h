// From a model of open types to real ones, so that a counterexample owes nothing to the model of types.
#pragma once

#include "oracle/prove/encoder.h"
#include "oracle/smt/model.h"

namespace assay::proving {

// A struct or array whose parts the case leaves open is filled in one of these ways.
constexpr unsigned type_flavors = 4;

// A case in which every value of the match has a real type like the model's. Its terms are not the encoder's.
Case concrete_case(Encoder& encoder, const Model& model, unsigned flavor, size_t machine);

// What is wished of the open types, so that real ones are easy to build. Two words leave room for padding.
enum class Plainness : uint8_t { Scalars, TwoWords, Small };
Term has_plain_types(Encoder& encoder, Plainness plainness);

}  // namespace assay::proving
