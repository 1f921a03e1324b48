// Memories as terms: chains of writes, and choices between chains. A load is resolved as far as it plainly can be.
#pragma once

#include <optional>

#include "oracle/validate/terms/graph.h"

namespace assay::validation {

struct Write {
  Term before;  // The memory that it changes.
  Address to;
  int64_t size;
  Term value = Term::None;   // Of a store.
  Term source = Term::None;  // The memory that a copy reads. With neither, it writes zeros.
  Address from{};
};

class Memories {
 public:
  explicit Memories(Graph& graph) : graph_(graph) {}

  Term store(Term memory, const Address& to, Term value);
  Term zero(Term memory, const Address& to, int64_t size);
  Term copy(Term memory, const Address& to, Term source, const Address& from, int64_t size);
  // What is left is a Load of each byte, from the latest memory that may have written it.
  Term load(Term memory, const Address& from, int64_t size);

  std::optional<Write> last_write(Term memory) const;
  Term written(const Write& write, int64_t skipped, int64_t size);  // At most 8 of its bytes.
  bool are_apart(const Address& x, const Address& y) const;         // They point into different objects.

 private:
  Term record(Term memory, const Write& write);
  Term resolve(Term memory, const Address& from, int64_t size);
  Term load_in_two(Term memory, const Address& from, int64_t first, int64_t size);
  std::optional<uint8_t> constant_byte(const Address& address);

  Graph& graph_;
  absl::flat_hash_map<Term, Write> writes_;
  absl::flat_hash_map<std::tuple<Term, Term, int64_t, int64_t>, Term> loads_;
  absl::flat_hash_map<int32_t, std::vector<std::optional<uint8_t>>> constants_;  // By object.
};

}  // namespace assay::validation
