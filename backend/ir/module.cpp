// A module's symbols and functions, and the storage that it keeps for the next ones.
#include "backend/ir/module.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

namespace assay {

struct Module::Storage {
  // Only the first symbols_.size() and functions_.size() of these are in use.
  std::vector<std::unique_ptr<Symbol>> symbols;
  std::vector<std::unique_ptr<Function>> functions;
  absl::flat_hash_map<std::string_view, const Symbol*> by_name;
  absl::flat_hash_map<std::string_view, const Symbol*> strings;
};

Module::Module() : storage_(std::make_unique<Storage>()) {}
Module::~Module() = default;

void Module::clear() {
  named_types.clear();
  target = nullptr;
  runs.clear();
  shuffle = 0;
  symbols_.clear();
  functions_.clear();
  storage_->by_name.clear();
  storage_->strings.clear();
}

const Symbol* Module::find(std::string_view name) const {
  const auto found = storage_->by_name.find(name);
  return found == storage_->by_name.end() ? nullptr : found->second;
}

Symbol* Module::add_symbol(SymbolKind kind, std::string name, Type type) {
  if (symbols_.size() == storage_->symbols.size()) storage_->symbols.push_back(std::make_unique<Symbol>());
  Symbol* symbol = storage_->symbols[symbols_.size()].get();
  *symbol = {.kind = kind, .name = std::move(name), .type = type, .index = static_cast<uint32_t>(symbols_.size())};
  if (!storage_->by_name.emplace(symbol->name, symbol).second) {
    throw CompilerFault(fmt::format("the symbol {} is added twice", symbol->name));
  }
  symbols_.push_back(symbol);
  return symbol;
}

Function& Module::define(Symbol* function, std::span<const std::string> parameter_names) {
  if (functions_.size() == storage_->functions.size()) storage_->functions.push_back(std::make_unique<Function>());
  function->body = functions_.emplace_back(storage_->functions[functions_.size()].get());
  function->body->reset(*this, function, parameter_names);
  return *function->body;
}

const Symbol* Module::string_constant(std::string_view bytes) {
  if (const auto found = storage_->strings.find(bytes); found != storage_->strings.end()) return found->second;
  std::string name;
  for (size_t number = storage_->strings.size(); name.empty() || find(name) != nullptr; ++number) {
    name = fmt::format("string.{}", number);
  }
  Symbol* symbol = add_symbol(SymbolKind::ReadOnly, name, types.array_of(types::uint8, std::ssize(bytes)));
  symbol->initial = {.kind = Literal::Kind::String, .text = std::string(bytes)};
  return storage_->strings[symbol->initial.text] = symbol;
}

}  // namespace assay
