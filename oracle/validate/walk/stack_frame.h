// The stack objects of both sides of a step. Each has a memory of its own, its region, unless its address escapes; then
// it is in region 0, the heap.
#pragma once

#include "oracle/validate/step.h"
#include "oracle/validate/terms/graph.h"
#include "oracle/validate/walk/outline.h"

namespace assay::validation {

class StackFrame {
 public:
  StackFrame(Graph& graph, const Platform& platform, const Outline& before, const Outline& after, uint32_t escaped);

  Term address_of(const Symbol* symbol) const { return addresses_.at(symbol); }
  Term address_of(const Value* result_selector) const { return addresses_.at(result_selector); }
  bool is_passed_in_memory(const Symbol* parameter) const;
  uint32_t region_of(const Address& address) const;

  Address outgoing, incoming;  // The stack pointer, and the caller's.
  uint32_t regions = 1;
  Marshalling own;  // Of the functions' signature, if the platform has a convention.

 private:
  Term add_object(int64_t size, int64_t alignment);
  int64_t outgoing_bytes(const Function& f) const;
  void place(const Function& f, const Outline* earlier);
  Term object_for(const std::string& name, Type type);
  void adopt(const Value* v, const Value* earlier);

  Graph& graph_;
  const Platform& platform_;
  const uint32_t escaped_;
  absl::flat_hash_map<const void*, Term> addresses_;
  absl::flat_hash_map<std::tuple<std::string, int64_t, int64_t>, Term> named_;
  std::vector<Term> taken_;  // By the side that is being placed.
};

// Where the leaves of parameter or result `index` start, if it is passed as a whole in memory.
std::optional<int64_t> offset_in_memory(std::span<const Transfer> transfers, std::span<const Field> fields,
                                        size_t index);

}  // namespace assay::validation
