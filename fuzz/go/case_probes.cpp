// Walks a run's results, arguments and globals by their types, a few pointers deep.
#include "fuzz/go/case_probes.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "oracle/interp/value_printer.h"

namespace assay {
namespace {

constexpr size_t max_probes = 2000, max_probed_calls = 16;
constexpr int max_pointers_followed = 2;

class ProbeLister {
 public:
  ProbeLister(const Module& module, const Machine& machine, const Invocation& invocation, const Outcome& outcome,
              GoNames& names)
      : module_(module),
        run_(module.runs[0]),
        machine_(machine),
        invocation_(invocation),
        outcome_(outcome),
        names_(names) {}

  std::vector<CaseProbe> list() {
    const Type signature = run_.function->type;
    std::vector<const Symbol*> globals;
    for (const Invocation::Object& object : invocation_.objects) {
      if (object.global == nullptr || object.global->in_runtime || object.read_only) continue;
      globals.push_back(object.global);
      bases_[&object] = "&" + names_.symbol(object.global);
    }
    std::span<const uint64_t> leaves = invocation_.arguments;
    std::vector<std::span<const uint64_t>> arguments;
    for (size_t i = 0; i < signature->fields.size(); ++i) {
      arguments.push_back(take_leaves(leaves, signature->fields[i].type));
      if (run_.arguments[i].kind == Literal::Kind::New)
        bases_[invocation_.object_at(arguments[i][0])] = fmt::format("a{}", i);
    }

    if (outcome_.ending == Ending::Panicked) add("panicked", types::bool_, 1);
    leaves = outcome_.results;
    for (size_t i = 0; outcome_.ending == Ending::Returned && i < signature->results.size(); ++i)
      probe(fmt::format("r{}", i), signature->results[i].type, take_leaves(leaves, signature->results[i].type),
            max_pointers_followed);
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (signature->fields[i].type->has_pointers)
        probe(fmt::format("a{}", i), signature->fields[i].type, arguments[i], max_pointers_followed);
    }
    for (const Symbol* global : globals) {
      if (const auto held = memory().leaves_at(invocation_.globals[global].address, global->type, 1))
        probe(names_.symbol(global), global->type, *held, max_pointers_followed);
    }
    const auto is_external = [](const Symbol* s) { return s->kind == SymbolKind::Function && s->body == nullptr; };
    if (std::ranges::any_of(module_.symbols(), is_external)) add("calls", types::int_, outcome_.calls.size());
    for (size_t i = 0; i < std::min(outcome_.calls.size(), max_probed_calls); ++i) {
      leaves = outcome_.calls[i].arguments;
      const std::span<const Field> parameters = outcome_.calls[i].callee->type->fields;
      for (size_t j = 0; j < parameters.size(); ++j)
        probe(seen_argument(i, j), parameters[j].type, take_leaves(leaves, parameters[j].type), 0);
    }
    return std::move(probes_);
  }

 private:
  void add(std::string got, Type type, uint64_t bits) {
    if (probes_.size() < max_probes) probes_.push_back({std::move(got), names_.constant(type, bits).text});
  }

  void probe_elements(const std::string& sequence, Type element, std::span<const uint64_t> leaves, int depth) {
    for (size_t i = 0; !leaves.empty(); ++i)
      probe(fmt::format("{}[{}]", sequence, i), element, take_leaves(leaves, element), depth);
  }

  void probe_pointer(const std::string& place, Type type, uint64_t address, int depth) {
    add(place + " != nil", types::bool_, address != 0);
    const Invocation::Object* object = address >= data_address ? invocation_.object_at(address) : nullptr;
    if (object == nullptr || type->is(TypeKind::Func) || object->size == 0) return;
    if (const auto base = bases_.find(object); base != bases_.end() && base->second != place) {
      return add(fmt::format("uintptr(unsafe.Pointer({})) - uintptr(unsafe.Pointer({}))", place, base->second),
                 types::uintptr, address - data_address - object->offset);
    }
    const auto leaves =
        depth != 0 && type != types::unsafe_pointer ? memory().leaves_at(address, type->element, 1) : std::nullopt;
    if (leaves) probe("(*" + place + ")", type->element, *leaves, depth - 1);
  }

  void probe(const std::string& place, Type type, std::span<const uint64_t> leaves, int depth) {
    if (leaves.empty() || probes_.size() == max_probes) return;
    switch (type->kind) {
      case TypeKind::Float:
        if (is_nan(leaves[0], type->size.wide))
          return add(fmt::format("math.IsNaN(float64({}))", place), types::bool_, 1);
        return add(fmt::format("math.Float{}bits({})", 8 * type->size.wide, place),
                   types::integer(type->size.wide, false), leaves[0]);
      case TypeKind::Pointer:
      case TypeKind::Func: return probe_pointer(place, type, leaves[0], depth);
      case TypeKind::String:
        add("len(" + place + ")", types::int_, leaves[1]);
        return add(place + " == " + go_quote(memory().text_at(leaves[0], leaves[1]).value_or("")), types::bool_, 1);
      case TypeKind::Slice:
        add("len(" + place + ")", types::int_, leaves[1]);
        add("cap(" + place + ")", types::int_, leaves[2]);
        add(place + " != nil", types::bool_, leaves[0] != 0);
        if (const auto elements = memory().leaves_at(leaves[0], type->element, leaves[1]); elements && depth != 0)
          probe_elements(place, type->element, *elements, depth - 1);
        return;
      case TypeKind::Array: return probe_elements(place, type->element, leaves, depth);
      default: break;
    }
    if (type->is_scalar()) {
      // On a 32-bit machine, the leaf of a word is only half of what its type may hold.
      const int64_t size = type->size(machine_.word_size);
      return add(place, type, sign_extend(static_cast<int64_t>(leaves[0]), size));
    }
    for (size_t i = 0; i < type->fields.size(); ++i) {
      const std::string part = type->is(TypeKind::Complex) ? fmt::format("{}({})", i == 0 ? "real" : "imag", place)
                                                           : fmt::format("{}.F{}", place, i);
      probe(part, type->fields[i].type, take_leaves(leaves, type->fields[i].type), depth);
    }
  }

  ValuePrinter memory() const { return {invocation_, machine_, outcome_.memory, true}; }

  const Module& module_;
  const Run& run_;
  const Machine& machine_;
  const Invocation& invocation_;
  const Outcome& outcome_;
  GoNames& names_;
  std::vector<CaseProbe> probes_;
  absl::flat_hash_map<const Invocation::Object*, std::string> bases_;  // Pointers to the starts of objects.
};

}  // namespace

std::vector<CaseProbe> list_probes(const Module& module, const Machine& machine, const Invocation& invocation,
                                   const Outcome& outcome, GoNames& names) {
  return ProbeLister(module, machine, invocation, outcome, names).list();
}

std::string seen_argument(size_t call, size_t argument) {
  return fmt::format("call{}Argument{}", call + 1, argument + 1);
}

}  // namespace assay
