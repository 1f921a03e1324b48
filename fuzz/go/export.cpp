// Writes whole modules as Go: their symbols, and the table of runs that harness.go reads.
#include "fuzz/go/export.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "fuzz/go/function_writer.h"
#include "fuzz/go/go_file.h"
#include "oracle/interp/leaves.h"

namespace assay {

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
  explicit ProgramWriter(std::span<const Module* const> modules) {
    for (const Module* module : modules) {
      const size_t start = code_.size();
      add(*module);
      lines_before_.push_back(lines_before_.back() + std::ranges::count(std::string_view(code_).substr(start), '\n'));
    }
  }

  // The modules' own code comes last.
  std::string text() const {
    return fmt::format("\nvar Modules = []Module{{\n{}}}\n\n{}{}", table_, names_.declarations(), code_);
  }
  const std::vector<size_t>& lines_before() const { return lines_before_; }  // Each module, within that code.

 private:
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
    table_ += fmt::format("\t{{[]Function{{{}}}, []interface{{}}{{{}}},\n\t\t{},\n\t\t{}}},\n", functions, globals,
                          initial, encoder.take());
  }

  // A function that no run calls has an empty entry, so that Go need not describe its type for reflection.
  std::string function_entry(const Module& module, const Symbol* symbol, LiteralEncoder& encoder) {
    const std::string name = names_.symbol(symbol);
    if (symbol->body != nullptr) {
      const bool called = std::ranges::find(module.runs, symbol, &Run::function) != module.runs.end();
      return called ? fmt::format("{{{}, {}, \"\"}}, ", go_quote(symbol->name), name) : "{}, ";
    }
    std::vector<uint64_t> leaves;
    encoder.number(external_result_period);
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
  std::vector<size_t> lines_before_ = {0};
};

}  // namespace

std::string export_to_go(std::span<const Module* const> modules, const std::string& wanted) {
  const std::string write = wanted.empty() ? R"(syscall.Write(syscall.Stdout, []byte(line+"\n")))"
                                           : fmt::format(R"(println("got", line, "want", {}))", go_quote(wanted));
  const std::string main = fmt::format(
      "\nfunc main() {{\n\tfor i := range Modules {{\n\t\tModules[i].Run(func(line string) {{ {} }})\n\t}}\n}}\n",
      write);
  return go_file("main", fmt::format("{}{}{}", ProgramWriter(modules).text(), main,
                                     after_imports(embedded_go_file("harness.go"))));
}

GoPackage export_package(std::span<const Module* const> modules) {
  const ProgramWriter writer(modules);
  GoPackage package{go_file("batch", writer.text(), true), writer.lines_before()};
  const size_t start = 1 + std::ranges::count(package.text, '\n') - package.first_lines.back();
  for (size_t& line : package.first_lines) line += start;
  return package;
}

}  // namespace assay
