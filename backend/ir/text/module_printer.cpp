// Prints a module, or the part of one that a function needs.
#include <fmt/core.h>

#include <set>

#include "backend/ir/text.h"
#include "backend/ir/text/function_printer.h"
#include "backend/target/target.h"

namespace assay {
namespace {

std::string print(std::span<const Type> types, std::span<const Symbol* const> symbols,
                  std::span<const Function* const> bodies, std::span<const Run> runs) {
  std::string text;
  if (!bodies.empty() && bodies[0]->target() != nullptr) text = fmt::format("target {}\n", bodies[0]->target()->name());
  if (!bodies.empty() && bodies[0]->module->shuffle != 0)
    text += fmt::format("shuffle {}\n", bodies[0]->module->shuffle);
  for (const Type type : types) text += fmt::format("type {} {}\n", type->name, definition_to_string(type));
  for (const Symbol* symbol : symbols) {
    if (symbol->kind == SymbolKind::Function || is_string_constant(symbol)) continue;
    text += fmt::format("{} {} {}", symbol->kind == SymbolKind::Global ? "var" : "const", symbol->name,
                        to_string(symbol->type));
    text +=
        symbol->initial.kind == Literal::Kind::Zero ? "\n" : " = " + to_string(symbol->initial, symbol->type) + "\n";
  }
  for (const Symbol* symbol : symbols) {
    if (symbol->kind == SymbolKind::Function && symbol->body == nullptr) text += signature_to_string(symbol, {});
  }
  for (const Function* f : bodies) (text += text.empty() ? "" : "\n") += to_string(*f);
  if (!runs.empty()) text += '\n';
  for (const Run& run : runs) text += to_string(run) + "\n";
  return text;
}

// The types and symbols that can be reached from some roots.
class Needs {
 public:
  void add(Type type) {
    if (type != nullptr && found_.insert(type).second) types_.push_back(type);
  }
  void add(const Symbol* symbol) {
    if (symbol != nullptr && !symbol->in_runtime && found_.insert(symbol).second) symbols_.push_back(symbol);
  }
  void add(const Literal& literal) {
    add(literal.global);
    for (const Literal& item : literal.items) add(item);
  }

  void close() {
    while (!symbols_.empty()) {
      const Symbol* symbol = symbols_.back();
      symbols_.pop_back();
      if (!symbol->on_stack()) owned_by_module.push_back(symbol);
      add(symbol->type);
      add(symbol->initial);
      if (symbol->body != nullptr) add_body(*symbol->body);
    }
    while (!types_.empty()) {
      const Type type = types_.back();
      types_.pop_back();
      add(type->element);
      for (const Field& field : type->fields) add(field.type);
      for (const Field& field : type->results) add(field.type);
    }
  }

  std::vector<Type> among(std::vector<Type> types) const {
    std::erase_if(types, [&](Type type) { return !found_.contains(type); });
    return types;
  }

  std::vector<const Symbol*> owned_by_module;  // In no order.

 private:
  void add_body(const Function& f) {
    for (size_t i = 0; i < f.stack_symbol_count(); ++i) add(f.stack_symbol(i)->type);
    for (const Variable& variable : f.variables) add(variable.type);
    f.for_each_value([&](const Value* value) {
      add(value->type);
      f.info(value).aux == AuxKind::Type ? add(value->aux_type()) : add(value->symbol());
    });
  }

  std::set<const void*> found_;
  std::vector<Type> types_;
  std::vector<const Symbol*> symbols_;
};

}  // namespace

std::string to_string(const Module& module, std::span<const Function* const> bodies) {
  return print(module.named_types, module.symbols(), bodies, module.runs);
}

std::string to_string(const Module& module) {
  return to_string(module, std::vector<const Function*>(module.functions().begin(), module.functions().end()));
}

std::string excerpt(const Function& f, std::span<const Run> runs) { return excerpt(std::array{&f}, runs); }

std::string excerpt(std::span<const Function* const> functions, std::span<const Run> runs) {
  Needs needs;
  for (const Function* f : functions) needs.add(f->symbol);
  for (const Run& run : runs) {
    needs.add(run.function);
    for (const Literal& argument : run.arguments) needs.add(argument);
    for (const Literal& result : run.results.value_or(std::vector<Literal>())) needs.add(result);
  }
  needs.close();
  std::vector<const Symbol*>& symbols = needs.owned_by_module;
  std::ranges::sort(symbols, {}, &Symbol::index);
  std::vector<const Function*> bodies;
  for (const Symbol* symbol : symbols) {
    if (symbol->body != nullptr) bodies.push_back(symbol->body);
  }
  return print(needs.among(functions[0]->module->named_types), symbols, bodies, runs);
}

}  // namespace assay
