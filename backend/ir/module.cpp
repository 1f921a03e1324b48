// A module's symbols and functions, and the storage that it keeps for the next ones.
#include "backend/ir/module.h"

#include <fmt/core.h>

#include <mutex>

#include "backend/source/name_map.h"

namespace assay {
namespace {

// The object replaces any spare one at that place.
template <class T>
T* store_at(std::vector<std::unique_ptr<T>>& stored, size_t place, std::unique_ptr<T> object) {
  if (place == stored.size()) stored.emplace_back();
  return (stored[place] = std::move(object)).get();
}

}  // namespace

struct Module::Storage {
  // Only the first symbols_.size() and functions_.size() of these are in use.
  std::vector<std::unique_ptr<Symbol>> symbols;
  std::vector<std::unique_ptr<Function>> functions;
  NameMap<const Symbol*> by_name, strings;
  std::mutex future_strings_mutex;
  NameMap<std::unique_ptr<Symbol>> future_strings;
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
  storage_->future_strings.clear();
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
  const Symbol* symbol = future_string_constant(bytes);
  std::unique_ptr<Symbol> owner = std::move(storage_->future_strings.extract(bytes).mapped());
  owner->name = name;
  adopt(std::move(owner), nullptr);
  return storage_->strings[symbol->initial.text] = symbol;
}

void Module::reserve_symbols(size_t count) {
  symbols_.reserve(count);
  storage_->symbols.reserve(count);
  storage_->by_name.reserve(count);
}

bool Module::adopt(std::unique_ptr<Symbol> symbol, std::unique_ptr<Function> body) {
  if (!storage_->by_name.emplace(symbol->name, symbol.get()).second) return false;
  symbol->index = symbols_.size();
  symbols_.push_back(store_at(storage_->symbols, symbols_.size(), std::move(symbol)));
  if (body) functions_.push_back(store_at(storage_->functions, functions_.size(), std::move(body)));
  return true;
}

const Symbol* Module::future_string_constant(std::string_view bytes) {
  const std::scoped_lock lock(storage_->future_strings_mutex);
  if (const auto found = storage_->strings.find(bytes); found != storage_->strings.end()) return found->second;
  NameMap<std::unique_ptr<Symbol>>& future = storage_->future_strings;
  if (const auto found = future.find(bytes); found != future.end()) return found->second.get();
  auto symbol =
      std::make_unique<Symbol>(Symbol{.kind = SymbolKind::ReadOnly,
                                      .type = types.array_of(types::uint8, std::ssize(bytes)),
                                      .initial = {.kind = Literal::Kind::String, .text = std::string(bytes)}});
  const std::string_view text = symbol->initial.text;
  return (future[text] = std::move(symbol)).get();
}

}  // namespace assay
