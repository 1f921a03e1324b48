// The concrete reader of terms: compiles some roots of a graph once, to be run many times.
#pragma once

#include "backend/lang/queries.h"
#include "backend/lang/term.h"

namespace assay {

// What a program needs from its caller. A memory is a handle that only the environment understands; one that keeps a
// single, current memory may ignore them, since a program does the loads from a memory before any store to it.
class Environment {
 public:
  explicit Environment(const QueryContext& context) : queries(context) {}
  virtual ~Environment() = default;

  // Unless overridden, the memory operations raise std::logic_error, and arbitrary bits are zero.
  virtual uint64_t load(uint64_t memory, uint64_t address, unsigned bytes);
  virtual uint64_t store(uint64_t memory, uint64_t address, unsigned bytes, uint64_t value);
  virtual uint64_t zero_bytes(uint64_t memory, uint64_t address, uint64_t count);
  virtual uint64_t move_bytes(uint64_t memory, uint64_t to, uint64_t from, uint64_t count);
  virtual uint64_t arbitrary(uint64_t number);

  QueryContext queries;
};

class Program {
 public:
  // Inputs and outputs are at most 64 bits wide; the terms between them may be wider. Raises InputError if the
  // outputs depend on a query that find_query does not know.
  Program(const TermGraph& graph, std::span<const Term> outputs);

  // Inputs are indexed by their numbers, and bits above an input's width are ignored. Outputs are zero-extended.
  // Threads may run one program at the same time.
  void run(const uint64_t* inputs, uint64_t* outputs, Environment& environment) const {
    run_(*code_, inputs, outputs, environment);
  }

 private:
  struct Code;
  struct Free {
    void operator()(Code* code) const { ::operator delete(code); }
  };

  std::unique_ptr<Code, Free> code_;
  void (*run_)(const Code& code, const uint64_t* inputs, uint64_t* outputs, Environment& environment);
};

}  // namespace assay
