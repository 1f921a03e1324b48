// The names that all the dumps of one function share: its signature, its variables, its globals and its callees.
#pragma once

#include <deque>
#include <set>

#include "backend/ir/module.h"
#include "oracle/godump/dump.h"
#include "oracle/godump/go_target.h"
#include "oracle/godump/go_types.h"

namespace assay::godump {

// A name means what it did where it first appears, since later dumps say less. Its methods raise Unmodelled.
class Scope {
 public:
  struct StackVariable {
    Type type = nullptr;
    std::optional<size_t> parameter;  // Its number.
    std::optional<int64_t> offset;    // Among the caller's stack arguments, if it is passed there.
  };

  // Gives variables of one name others, in the dumps.
  Scope(const GoTarget& go_target, const PackageFacts& facts, const std::string& name, std::span<Dump> dumps);

  const GoSignature& signature() const { return *static_cast<const GoSignature*>(function->type); }
  std::optional<size_t> parameter_named(std::string_view name) const;
  std::optional<StackVariable> variable(std::string_view name);  // None for a global.
  const Symbol* global(const std::string& name);
  const Symbol* unknown_word(const std::string& name);  // A global that stands for something that the caller decides.
  const GoSignature& signature_of(const DumpValue& call);
  const Symbol* callee(const DumpValue& call);  // Of a static call.
  // One that takes and gives that many words, all in registers.
  const Symbol* routine(const std::string& name, size_t parameters, size_t results);
  // Whether two variables have the name, and so two stack slots may.
  bool is_declared_twice(std::string_view name) const;

  const GoTarget& go;
  Module module;
  GoTypes types;
  Symbol* function = nullptr;
  std::vector<std::string> parameter_names;

 private:
  void declare(const std::string& name, std::string_view signature);
  void note_names(const Dump& dump);
  const GoSignature& make_signature(std::span<const Type> parameters, std::span<const Type> results,
                                    const Convention& convention);
  const Symbol* function_named(std::string name, const GoSignature& signature);
  StackVariable in_signature(std::string_view name) const;  // It has no type if it is not.
  std::vector<PackageFacts::Declared> namesakes_in_memory(std::string_view name);
  Type bytes(int64_t size);

  const PackageFacts& facts_;
  std::span<const PackageFacts::Declared> declared_;
  ByName<size_t> results_;
  ByName<std::string> pointers_;  // The type of each variable's or global's address.
  ByName<bool> is_local_;
  // The types of a call's arguments and of its value, by its label and its callee.
  std::map<std::pair<uint32_t, std::string>, std::pair<std::vector<std::string>, std::string>> calls_;
  std::set<std::pair<uint32_t, std::string>>
      calls_without_registers_;  // Those of assembly pass everything on the stack.
  std::map<std::tuple<Type, size_t>, GoSignature> signatures_;
  std::deque<TypeInfo> byte_arrays_;
};

// The calls that the pass for write barriers makes, which are never seen with their types, and how many pointers they
// take.
inline constexpr std::pair<std::string_view, size_t> barrier_callees[] = {
    {"runtime.wbZero", 2}, {"runtime.wbMove", 3}, {"runtime.typedmemclr", 2}, {"runtime.typedmemmove", 3}};

std::string_view callee_name(const DumpValue& call);  // Empty unless it is static.
bool is_allocator(std::string_view callee);           // Whether it gives a new object of zeros.

}  // namespace assay::godump
