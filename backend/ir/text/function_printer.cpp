// Prints values and functions in the text format.
#include "backend/ir/text/function_printer.h"

#include <fmt/core.h>

#include <numeric>
#include <set>

#include "backend/ir/signature.h"
#include "backend/ir/text.h"
#include "backend/ir/text/function_reader.h"

namespace assay {

std::string signature_to_string(const Symbol* function, std::span<const std::string> parameter_names) {
  std::string text = fmt::format("func {}(", function->name);
  for (size_t i = 0; i < function->type->fields.size(); ++i) {
    if (i != 0) text += ", ";
    if (!parameter_names.empty()) text += parameter_names[i] + " ";
    text += to_string(function->type->fields[i].type);
  }
  std::string results;
  for (const Field& result : function->type->results) results += (results.empty() ? "" : ", ") + to_string(result.type);
  if (function->type->results.size() > 1) results = "(" + results + ")";
  return text + (results.empty() ? ")" : ") ") + results + "\n";
}

namespace {

// The reader pairs a block's two edges to one successor in order, so they must be printed in order.
std::vector<uint32_t> predecessor_order(const Block* block) {
  std::vector<uint32_t> places(block->predecessors.size());
  std::iota(places.begin(), places.end(), 0);
  std::vector<uint32_t> edges = places;
  std::vector<uint32_t> order = places;
  std::ranges::sort(places, {}, [&](uint32_t i) { return std::pair(block->predecessor(i)->id, i); });
  std::ranges::sort(edges, {},
                    [&](uint32_t i) { return std::pair(block->predecessor(i)->id, block->predecessors[i].index); });
  for (size_t i = 0; i < places.size(); ++i) order[places[i]] = edges[i];
  return order;
}

class Printer {
 public:
  explicit Printer(const Function& f) : f_(f) {}

  std::string function() {
    name_stack_symbols();
    out_ = signature_to_string(f_.symbol, names_);
    print_declarations();
    std::vector<std::string> variables(f_.value_limit());
    for (const Naming& naming : f_.namings) {
      std::string& list = variables[naming.value->id];
      list += (list.empty() ? "" : ", ") + variable(naming.variable);
    }
    for (const Block* block : f_.blocks) {
      const std::vector<uint32_t> order = predecessor_order(block);
      print("  b{}:{}", block->label, order.empty() ? "" : " <-");
      for (const uint32_t i : order) print(" b{}", block->predecessor(i)->label);
      for (const Value* value : block->values) {
        start_line(value);
        print_value(*value, value->op == Op::Phi && value->arg_count() == order.size() ? std::span(order)
                                                                                       : std::span<const uint32_t>());
        if (!variables[value->id].empty()) print(" ({})", variables[value->id]);
      }
      start_line(block->terminator);
      print_value(*block->terminator, {});
      out_ += '\n';
    }
    return std::move(out_);
  }

  std::string value(const Value& value) {
    print_value(value, {});
    return std::move(out_);
  }

 private:
  template <class... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    out_ += fmt::format(format, std::forward<Arguments>(arguments)...);
  }

  // Passes do not keep the names of their stack symbols apart from each other, or from globals and registers.
  void name_stack_symbols() {
    std::set<std::string> taken;
    f_.for_each_value([&](const Value* value) {
      if (f_.info(value).aux == AuxKind::Symbol && value->aux != nullptr && !value->symbol()->on_stack())
        taken.insert(value->symbol()->name);
    });
    for (size_t i = 0; i < f_.stack_symbol_count(); ++i) {
      const Symbol* symbol = f_.stack_symbol(i);
      std::string name = symbol->name;
      const bool ambiguous = symbol->kind == SymbolKind::SpillSlot && f_.ops().find_register(name) != no_register;
      if (name.empty() || ambiguous) name += '_';
      while (!taken.insert(name).second) name += fmt::format(".{}", i);
      names_.push_back(name);
    }
  }

  void print_declarations() {
    if (f_.stage != Stage::Source) print("  stage {}\n", stage_names[static_cast<size_t>(f_.stage)]);
    for (size_t i = 0; i < f_.stack_symbol_count(); ++i) {
      for (const auto& [kind, keyword] : stack_symbol_keywords) {
        if (f_.stack_symbol(i)->kind == kind)
          print("  {} {} {}\n", keyword, names_[i], to_string(f_.stack_symbol(i)->type));
      }
    }
    std::set<std::string> parts;
    for (size_t i = 0; i < f_.variables.size(); ++i) {
      const Variable& part = f_.variables[i];
      if (part.whole >= 0)
        parts.insert(fmt::format("  part {} of {} at {}\n", variable(i), variable(part.whole), part.offset));
    }
    for (const std::string& line : parts) out_ += line;
  }

  std::string variable(size_t index) const {
    return fmt::format("{}[{}]", f_.variables[index].name, to_string(f_.variables[index].type));
  }

  std::string symbol(const Symbol* s) const {
    if (is_string_constant(s)) return quote(s->initial.text);
    return s->on_stack() && s->index < names_.size() ? names_[s->index] : s->name;
  }

  void start_line(const Value* value) {
    const Position position = value->position;
    out_ += "\n    ";
    if (position.line != 0) print("({}{}) ", position.statement ? "+" : "", uint32_t{position.line});
  }

  void print_value(const Value& value, std::span<const uint32_t> order) {
    const OpInfo& info = f_.info(&value);
    const bool terminates = &value == value.block->terminator;
    if (terminates) {
      out_ += info.name;
    } else {
      print("v{} = {} <{}>", value.label, info.name, value.type != nullptr ? to_string(value.type) : "?");
    }
    if (info.aux_int) print_aux_int(info, value.aux_int);
    if (value.aux != nullptr)
      print(" {{{}}}", info.aux == AuxKind::Type ? to_string(value.aux_type()) : symbol(value.symbol()));
    for (size_t i = 0; i < value.arg_count(); ++i) print(" v{}", value.arg(order.empty() ? i : order[i])->label);
    if (value.id < f_.locations.size()) print_location(f_.locations[value.id], value.type);
    if (!terminates) return;
    if (!value.block->successors.empty()) out_ += " ->";
    for (const Edge& edge : value.block->successors) print(" b{}", edge.block->label);
    if (value.block->likelihood != Likelihood::Unknown)
      out_ += value.block->likelihood == Likelihood::Likely ? " (likely)" : " (unlikely)";
  }

  void print_aux_int(const OpInfo& info, int64_t aux_int) {
    const Operand operand = info.aux_int->operand;
    if (operand == Operand::PanicKind)
      return print(" [{}]", panic_names[static_cast<uint64_t>(aux_int) % std::size(panic_names)]);
    // A zero goes without saying where it is only an offset or a promise not made.
    const bool secondary = info.aux != AuxKind::None || (operand == Operand::Bool && !info.parameters.empty());
    if (aux_int == 0 && secondary && info.name != "FieldPtr") return;
    const Type type = default_type(operand);
    print(" [{}]", to_string(Literal::scalar(aux_int),
                             type != nullptr && !type->is_pointer() && type->is_scalar() ? type : types::int64));
  }

  void print_location(const Location& location, Type type) {
    const auto name = [&](Register r) { return r == no_register ? "_" : f_.ops().registers()[r].name; };
    if (location.slot != nullptr) {
      print(" : {}", symbol(location.slot));
    } else if (location.second != no_register || (type->is_tuple() && location.reg != no_register)) {
      print(" : <{},{}>", name(location.reg), name(location.second));
    } else if (location.reg != no_register) {
      print(" : {}", name(location.reg));
    }
  }

  const Function& f_;
  std::vector<std::string> names_;  // By stack symbol.
  std::string out_;
};

}  // namespace

std::string to_string(const Value& value) { return Printer(*value.block->function).value(value); }
std::string to_string(const Function& f) { return Printer(f).function(); }

std::string describe(const CompilerFault& fault) {
  return fault.value == nullptr ? fault.what() : fmt::format("{}: {}", fault.what(), to_string(*fault.value));
}

}  // namespace assay
