// Notes the text that describes each name, and makes a symbol of it when a dump is translated that needs one.
#include "oracle/godump/scope.h"

#include <fmt/core.h>

#include <algorithm>

#include "oracle/godump/brackets.h"
#include "oracle/godump/namesakes.h"
#include "oracle/interp/leaves.h"

namespace assay::godump {
namespace {

constexpr int64_t max_global_bytes = 1 << 20, max_passed_bytes = 1 << 16;

// Pointers are left nil.
Literal literal_from(std::string_view bytes, Type type, const Machine& machine) {
  const int64_t size = type->size(machine.word_size);
  if (bytes.empty() || type->is_pointer() || size == 0) return {};
  if (type->is_scalar()) {
    std::array<uint8_t, 8> padded{};
    std::ranges::copy(bytes.substr(0, size), padded.begin());
    return Literal::scalar(read_integer(padded.data(), size, machine.big_endian));
  }
  if (!type->is(TypeKind::Array) && !type->is(TypeKind::Struct) && !type->is(TypeKind::Complex)) return {};
  Literal literal{.kind = Literal::Kind::Composite};
  const bool is_array = type->is(TypeKind::Array);
  for (int64_t i = 0; i < (is_array ? type->length : std::ssize(type->fields)); ++i) {
    const Type part = is_array ? type->element : type->fields[i].type;
    const size_t at = is_array ? i * part->size(machine.word_size) : type->fields[i].offset(machine.word_size);
    if (at >= bytes.size()) break;
    literal.items.push_back(literal_from(bytes.substr(at), part, machine));
  }
  return literal;
}

}  // namespace

std::string_view callee_name(const DumpValue& call) {
  std::string_view name = call.symbol;
  if (!skip_prefix(name, "AuxCall{") || name.starts_with("nil}")) return {};
  return name.substr(0, find_outside_brackets(name, "}"));
}

bool is_allocator(std::string_view callee) {
  return callee == "runtime.newobject" || callee.starts_with("runtime.mallocgcSmall") ||
         callee.starts_with("runtime.mallocgcTiny");
}

Scope::Scope(const GoTarget& go_target, const PackageFacts& facts, const std::string& name, std::span<Dump> dumps)
    : go(go_target), types(facts, module.types, go.target.machine.word_size), facts_(facts) {
  if (const auto found = facts.variables_of.find(name); found != facts.variables_of.end()) declared_ = found->second;
  declare(name, dumps[0].signature);
  std::set<std::string> addressed;
  dumps[0].for_each_value([&](const DumpValue& v) {
    if (v.op == "LocalAddr") addressed.insert(v.symbol);
  });
  for (const std::string& variable : addressed) {
    const std::vector<PackageFacts::Declared> namesakes = namesakes_in_memory(variable);
    if (namesakes.size() > 1 && std::ranges::none_of(namesakes, &PackageFacts::Declared::is_parameter))
      separate_namesakes(namesakes, dumps);
  }
  for (const Dump& dump : dumps) note_names(dump);
}

void Scope::declare(const std::string& name, std::string_view signature) {
  std::vector<Type> parameters, results;
  types.read_signature(signature, parameters, results);
  const PackageFacts::Declaration* declaration = facts_.declaration_of(name);
  if (declaration == nullptr) throw Unmodelled{"a function that has no declaration in the source"};
  parameter_names = declaration->parameters;
  if (parameters.size() == parameter_names.size() + 1 && name.find('[') != std::string::npos) {
    const bool follows_receiver = !name.ends_with(']') && go.release >= 20;
    parameter_names.insert(parameter_names.begin() + follows_receiver, ".dict");
  }
  if (parameters.size() != parameter_names.size() || results.size() != declaration->results.size()) {
    throw Unmodelled{"a function whose signature is not that of its declaration"};
  }
  for (size_t i = 0, blanks = 0; i < results.size(); ++i) {
    results_[declaration->results[i]] = i;
    results_[fmt::format("~r{}", go.release <= 17 ? parameters.size() - signature.starts_with("method") + i : i)] = i;
    if (declaration->results[i] == "_") results_[fmt::format("~b{}", go.release < 20 ? blanks++ : i)] = i;
  }
  function = module.add_symbol(SymbolKind::Function, name, &make_signature(parameters, results, go.convention));
}

void Scope::note_names(const Dump& dump) {
  std::map<uint32_t, const DumpValue*> values;
  dump.for_each_value([&](const DumpValue& v) { values[v.label] = &v; });
  dump.for_each_value([&](const DumpValue& v) {
    if (v.op == "LocalAddr" || v.op == "Addr") {
      pointers_.try_emplace(v.symbol, v.type);
      is_local_.try_emplace(v.symbol, v.op == "LocalAddr");
    }
    if (v.op == "StaticCall" && v.arguments.size() == 1 && v.type == "mem")
      calls_without_registers_.emplace(v.label, v.symbol);
    if (!v.op.ends_with("LECall")) return;
    const auto [entry, is_new] = calls_.try_emplace({v.label, v.symbol});
    const size_t first = v.op == "ClosureLECall" ? 2 : v.op == "InterLECall" ? 1 : 0;
    for (size_t i = first; is_new && i + 1 < v.arguments.size(); ++i) {
      entry->second.first.push_back(values.contains(v.arguments[i]) ? values[v.arguments[i]]->type : "");
    }
    if (is_new) entry->second.second = v.type;
  });
}

const GoSignature& Scope::make_signature(std::span<const Type> parameters, std::span<const Type> results,
                                         const Convention& convention) {
  const Type type = module.types.func_of(parameters, results);
  const GoSignature& signature = signatures_.try_emplace({type, convention.integers}, type, convention).first->second;
  if (signature.layout.stack_bytes > max_passed_bytes) throw Unmodelled{"over 64 KiB of arguments and results"};
  return signature;
}

std::optional<size_t> Scope::parameter_named(std::string_view name) const {
  const size_t number = std::ranges::find(parameter_names, name) - parameter_names.begin();
  if (number < parameter_names.size()) return number;
  // One that has no name in the source.
  const std::optional<int64_t> given = skip_prefix(name, "~p") ? to_integer(name) : std::nullopt;
  return given && *given < std::ssize(parameter_names) ? std::optional<size_t>(*given) : std::nullopt;
}

// Go 1.16 does not say where a variable is declared, so any of a user's may be.
bool Scope::is_declared_twice(std::string_view name) const {
  if (go.release <= 16) return !name.starts_with(".autotmp");
  return std::ranges::count(declared_, name, &PackageFacts::Declared::name) > 1;
}

Scope::StackVariable Scope::in_signature(std::string_view name) const {
  if (const std::optional<size_t> parameter = parameter_named(name)) {
    return {signature().fields[*parameter].type, parameter, signature().parameter_offsets[*parameter]};
  }
  const auto result = results_.find(name);
  if (result == results_.end()) return {};
  return {signature().results[result->second].type, std::nullopt, signature().result_offsets[result->second]};
}

std::vector<PackageFacts::Declared> Scope::namesakes_in_memory(std::string_view name) {
  std::vector<PackageFacts::Declared> namesakes;
  std::ranges::copy_if(declared_, std::back_inserter(namesakes), [&](const PackageFacts::Declared& variable) {
    return variable.name == name && (variable.is_addressed || (variable.is_parameter && in_signature(name).offset) ||
                                     !types.is_kept_in_values(variable.type));
  });
  return namesakes;
}

std::optional<Scope::StackVariable> Scope::variable(std::string_view name) {
  const StackVariable variable = in_signature(name);
  const auto local = is_local_.find(name);
  if (namesakes_in_memory(name).size() > 1) {
    throw Unmodelled{fmt::format("two variables named {}, which a dump does not tell apart", name)};
  }
  if (variable.type == nullptr && (local == is_local_.end() || !local->second)) return std::nullopt;
  if (go.release <= 16 && is_declared_twice(name) && !variable.offset)
    throw Unmodelled{"a local in memory, in Go 1.16"};
  if (variable.offset || local == is_local_.end()) return variable;
  // What is in memory may be a namesake of a parameter that is not.
  const std::string_view pointer = pointers_.find(name)->second;
  if (!pointer.starts_with('*')) throw Unmodelled{fmt::format("the variable {}, whose type is not known", name)};
  // With too small a size, less is proved and fewer runs are valid.
  return StackVariable{types.read_or_byte(pointer.substr(1))};
}

// As well aligned as the linker leaves any symbol.
Type Scope::bytes(int64_t size) {
  TypeInfo& type = byte_arrays_.emplace_back(*module.types.array_of(types::uint8, size));
  type.alignment = types::uintptr->alignment;
  return &type;
}

// The compiler may know what is in a symbol that it makes and that is never written. Where Assay does not, the symbol
// has one byte, so that a run that reads further is invalid.
const Symbol* Scope::global(const std::string& name) {
  const std::string own_name = "&" + name;
  if (const Symbol* known = module.find(own_name)) return known;
  const Machine& machine = go.target.machine;
  const auto listed = facts_.data.find(name);
  const PackageFacts::Data* data = listed != facts_.data.end() ? &listed->second : nullptr;
  if (data != nullptr && (name.starts_with("go:string.") || name.starts_with("go.string."))) {
    return module.string_constant(data->bytes);
  }
  const auto pointer = pointers_.find(name);
  Type type = pointer != pointers_.end() ? types.read(pointer->second)->element : nullptr;
  const bool is_read_only = data != nullptr && data->is_read_only;
  if (data != nullptr && (is_read_only || type == nullptr || type->size(machine.word_size) != data->size)) {
    type = data->size <= max_global_bytes && !(is_read_only && data->has_addresses) ? bytes(data->size) : nullptr;
  }
  const bool is_opaque = type == nullptr || type == types::void_ || type->size(machine.word_size) > max_global_bytes;
  Symbol* symbol = module.add_symbol(is_read_only && !is_opaque ? SymbolKind::ReadOnly : SymbolKind::Global, own_name,
                                     is_opaque ? bytes(1) : type);
  if (data != nullptr) symbol->initial = literal_from(data->bytes, symbol->type, machine);
  return symbol;
}

const Symbol* Scope::unknown_word(const std::string& name) {
  pointers_[name] = "*uintptr";
  return global(name);
}

const GoSignature& Scope::signature_of(const DumpValue& call) {
  std::vector<Type> parameters, results;
  if (const auto found = calls_.find({call.label, call.symbol}); found != calls_.end()) {
    for (const std::string& type : found->second.first) parameters.push_back(types.read(type));
    for (const std::string_view type : split_outside_brackets(found->second.second, ',')) {
      if (type != "mem") results.push_back(types.read(type));
    }
    Convention convention = go.convention;
    if (calls_without_registers_.contains(found->first)) convention.integers = convention.floats = 0;
    return make_signature(parameters, results, convention);
  }
  for (const auto& [name, pointers] : barrier_callees) {
    if (name == callee_name(call))
      return make_signature(std::vector(pointers, types::unsafe_pointer), {}, go.convention);
  }
  throw Unmodelled{fmt::format("a call of {}, whose signature is not known", callee_name(call))};
}

// Calls of one function may pass arguments of different types.
const Symbol* Scope::function_named(std::string name, const GoSignature& signature) {
  for (;; name += '\'') {
    const Symbol* known = module.find(name);
    if (known == nullptr) return module.add_symbol(SymbolKind::Function, name, &signature);
    if (known->type == &signature && known != function) return known;
  }
}

const Symbol* Scope::callee(const DumpValue& call) {
  return function_named(std::string(callee_name(call)), signature_of(call));
}

const Symbol* Scope::routine(const std::string& name, size_t parameters, size_t results) {
  const Convention in_registers{.integers = Convention::first_float, .word_size = go.convention.word_size};
  return function_named(
      name, make_signature(std::vector(parameters, types::int_), std::vector(results, types::uintptr), in_registers));
}

}  // namespace assay::godump
