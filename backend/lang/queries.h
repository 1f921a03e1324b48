// Answers to the questions that host.go declares, about real types, symbols and values.
#pragma once

#include <cstdint>
#include <string_view>

#include "backend/ops/machine.h"

namespace assay {

class TypeTable;

struct QueryContext {
  Machine machine;
  TypeTable* types = nullptr;
  std::string_view pass;
};

// A handle is the address of the TypeInfo, Symbol, Value or Block. Queries are total: a question that makes no sense,
// such as the element of an int or anything about nil, has the answer 0.
using QueryFunction = uint64_t (*)(const QueryContext& context, const uint64_t* operands);

QueryFunction find_query(std::string_view name);  // Or null.

// A string is a handle too: strings can only be compared, and equal strings have equal handles. "" is 0.
constexpr uint64_t string_handle(std::string_view text) {
  uint64_t handle = 0;
  for (const char c : text) handle = (handle ^ static_cast<uint8_t>(c)) * 0x100000001b3 + 1;
  return handle;
}

}  // namespace assay
