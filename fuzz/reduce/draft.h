// A copy of a case that is being edited into a candidate.
#pragma once

#include <set>

#include "fuzz/reduce/trace.h"

namespace assay {

// Until finish(), an edit may leave dead code behind, and signatures that no longer fit their bodies.
class CaseDraft {
 public:
  CaseDraft(std::unique_ptr<Module> module, const Target& target, const Trace& trace);

  Module& module() { return *module_; }
  const Trace& trace() const { return trace_; }
  unsigned word_size() const { return word_size_; }
  std::span<Value* const> values() const { return values_; }  // Of every function, as they were at first.
  std::span<Block* const> blocks() const { return blocks_; }
  static Symbol& edit(const Symbol* symbol);

  bool is_called(const Symbol* function) const { return uses_[function->index].called; }
  bool is_address_taken(const Symbol* function) const { return uses_[function->index].address_taken; }
  // Whether its signature may change at will: it has no caller, and at most one run, which expects nothing.
  bool is_free(const Function& f) const;

  // Values that were unused at first, and copies, outlive finish() unless they are released or replaced.
  bool is_kept(const Value* v) const { return kept_.contains(v); }
  void release(const Value* v) { kept_.erase(v); }
  void replace(Value* v, Value* replacement);

  struct Argument {
    Type type;
    Literal literal;
  };
  // What stands for a value's bits, if anything does. Without bits, or for an aggregate, it is the zero value.
  std::optional<Argument> argument_for(Type type, std::optional<uint64_t> bits) const;
  // Gives a free function one more parameter, and returns its number.
  size_t add_parameter(Function& f, const Argument& argument);
  Value* read_parameter(Function& f, Type type, size_t number);
  // A parameter that holds those bits if the function is free, or else a constant; or null.
  Value* stand_in(Function& f, Type type, std::optional<uint64_t> bits);
  Value* zero(Function& f, Type type);  // In a free function.

  void drop_parameter(const Symbol* function, size_t number) { uses_[function->index].dropped.insert(number); }
  void set_results(const Function& f, std::span<const Type> results);
  void drop_function(const Symbol* function) { uses_[function->index].unwanted = true; }  // And its runs.
  void add_run(Run run) { new_runs_.push_back(std::move(run)); }
  void drop_run(const Run& run) { dropped_runs_.insert(&run); }

  // The candidate's text, with its values and blocks renumbered, and with no symbol or type that it does not need.
  std::string finish();

 private:
  struct FunctionUses {
    bool called = false, address_taken = false, unwanted = false;
    std::vector<Run*> runs;
    std::vector<const Symbol*> parameters;  // Of one with a body: the old, then the new.
    std::set<size_t> dropped;
    uint32_t old_values = 0;
  };

  void note_addresses(const Literal& literal);
  Value* constant(Function& f, Type type, uint64_t bits) const;
  void drop_arguments_of_calls();
  void clean(Function& f);
  void drop_unused_new_parameters(const Function& f);
  void settle_signature(const Symbol* function);

  std::unique_ptr<Module> module_;
  const Trace& trace_;
  unsigned word_size_;
  GlobalLayout globals_;
  std::vector<Value*> values_;
  std::vector<Block*> blocks_;
  std::vector<FunctionUses> uses_;  // By symbol.
  std::set<const Value*> kept_;
  std::set<const Run*> dropped_runs_;
  std::vector<Run> new_runs_;
};

}  // namespace assay
