// Writes whole modules as Go: their symbols, and the table of runs that harness.go reads.
#include "fuzz/go/export.h"

#include <fmt/core.h>

#include <utility>

#include "fuzz/go/function_writer.h"
#include "oracle/interp/leaves.h"

namespace assay {

std::span<const SourceFile> go_harness_files();  // Embedded by the build.

namespace {

bool is_data(const Symbol* symbol) {
  return symbol->kind == SymbolKind::Global || symbol->kind == SymbolKind::ReadOnly;
}

// Literals as hexadecimal numbers in a string, which costs Go far less to compile than the literals would.
// The harness's `decode` reads them.
class LiteralEncoder {
 public:
  explicit LiteralEncoder(std::span<const uint32_t> global_numbers) : global_numbers_(global_numbers) {}

  std::string take() { return go_quote(std::exchange(text_, {})); }
  void number(uint64_t value) { text_ += fmt::format("{:x} ", value); }

  void literal(const Literal& literal, Type type) {
    switch (literal.kind) {
      case Literal::Kind::Zero: return number(0);
      case Literal::Kind::Scalar: return number(literal.bits);
      case Literal::Kind::String:
        number(literal.text.size());
        for (const char c : literal.text) number(static_cast<uint8_t>(c));
        return;
      case Literal::Kind::New: number(1); return this->literal(literal.items[0], type->element);
      case Literal::Kind::Address:
        if (!is_data(literal.global))
          throw InputError("a literal in Go cannot be the address of " + literal.global->name);
        number(2 + global_numbers_[literal.global->index]);
        number(literal.items.size());
        for (const Literal& step : literal.items) number(step.bits);
        return;
      default: break;
    }
    const bool slice = type->is(TypeKind::Slice);
    number(literal.items.size() + (slice ? 1 : 0));
    for (size_t i = 0; i < literal.items.size(); ++i) {
      this->literal(literal.items[i], slice || type->is(TypeKind::Array) ? type->element : type->fields[i].type);
    }
  }

  // A result of an external function, whose pointers are all nil. Removes its leaves from the list.
  void reply(Type type, std::span<const uint64_t>& leaves) {
    const size_t count = count_leaves(type);
    if (count != 0 && type->is(TypeKind::Array)) {
      number(type->length);
      for (int64_t i = 0; i < type->length; ++i) reply(type->element, leaves);
    } else if (count != 0 && (type->is(TypeKind::Struct) || type->is(TypeKind::Complex))) {
      number(type->fields.size());
      for (const Field& field : type->fields) reply(field.type, leaves);
    } else {
      number(type->is_scalar() ? leaves[0] : 0);
      leaves = leaves.subspan(count);
    }
  }

 private:
  std::span<const uint32_t> global_numbers_;  // By symbol index.
  std::string text_;
};

class ProgramWriter {
 public:
  void add(const Module& module) {
    for (const Function* f : module.functions()) write_go_function(*f, names_, code_);

    std::vector<uint32_t> numbers(module.symbols().size());  // Among the module's globals, or among its functions.
    uint32_t global_count = 0, function_count = 0;
    for (const Symbol* symbol : module.symbols())
      numbers[symbol->index] = is_data(symbol) ? global_count++ : function_count++;

    LiteralEncoder encoder(numbers);
    std::string globals, functions;
    for (const Symbol* symbol : module.symbols()) {
      const std::string name = names_.symbol(symbol);
      if (symbol->body == nullptr) code_ += fmt::format("var {} {}\n", name, names_.type(symbol->type));
      if (is_data(symbol)) {
        globals += fmt::format("&{}, ", name);
      } else {
        functions += function_entry(module, symbol, encoder);
      }
    }
    for (const Symbol* symbol : module.symbols()) {
      if (!is_data(symbol)) continue;
      encoder.number(symbol->kind == SymbolKind::Global ? 1 : 0);
      encoder.literal(symbol->initial, symbol->type);
    }
    const std::string initial = encoder.take();
    for (const Run& run : module.runs) {
      encoder.number(numbers[run.function->index]);
      for (size_t i = 0; i < run.arguments.size(); ++i) {
        const Literal& argument = run.arguments[i];
        const bool alias = argument.kind == Literal::Kind::Alias;
        encoder.number(alias ? argument.bits + 1 : 0);
        if (!alias) encoder.literal(argument, run.function->type->fields[i].type);
      }
    }
    table_ += fmt::format("\t{{[]function{{{}}}, []interface{{}}{{{}}},\n\t\t{},\n\t\t{}}},\n", functions, globals,
                          initial, encoder.take());
  }

  std::string finish() {
    return fmt::format("{}\n{}{}\nvar modules = []module{{\n{}}}\n", go_harness_files()[0].text, names_.declarations(),
                       code_, table_);
  }

 private:
  // A function that no run calls has an empty entry, so that Go need not describe its type for reflection.
  std::string function_entry(const Module& module, const Symbol* symbol, LiteralEncoder& encoder) {
    const std::string name = names_.symbol(symbol);
    if (symbol->body != nullptr) {
      const bool called = std::ranges::find(module.runs, symbol, &Run::function) != module.runs.end();
      return called ? fmt::format("{{{}, {}, \"\"}}, ", go_quote(symbol->name), name) : "{}, ";
    }
    std::vector<uint64_t> leaves;
    for (size_t place = 0; place < external_result_period; ++place) {
      // Cut to their width, these are also the results on 32-bit targets.
      leaves.clear();
      external_results(symbol, place, 8, leaves);
      std::span<const uint64_t> rest = leaves;
      for (const Field& result : symbol->type->results) encoder.reply(result.type, rest);
    }
    return fmt::format("{{{}, &{}, {}}}, ", go_quote(symbol->name), name, encoder.take());
  }

  GoNames names_;
  std::string code_, table_;
};

}  // namespace

std::string export_to_go(std::span<const Module* const> modules) {
  ProgramWriter writer;
  for (const Module* module : modules) writer.add(*module);
  return writer.finish() + fmt::format("\nconst replyPeriod = {}\n", external_result_period);
}

}  // namespace assay
