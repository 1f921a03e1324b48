// Writes a run's inputs as Go literals, its external functions, and a main that prints its probes.
#include "fuzz/go/case_writer.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "backend/ir/text.h"
#include "backend/target/target.h"
#include "fuzz/go/case_probes.h"
#include "fuzz/go/function_writer.h"
#include "fuzz/go/go_file.h"
#include "oracle/interp/interpreter.h"
#include "oracle/interp/value_printer.h"

namespace assay {
namespace {

bool holds_address(const Literal& literal) {
  return literal.kind == Literal::Kind::Address || std::ranges::any_of(literal.items, holds_address);
}

class CaseWriter {
 public:
  CaseWriter(const Module& module, const Target& target, const CaseStyle& style)
      : module_(module), run_(module.runs[0]), machine_(target.machine), style_(style) {
    Interpreter interpreter(target);
    interpreter.load(module);
    lay_out_run(module, run_, machine_, invocation_);
    interpreter.run(invocation_, outcome_, UINT32_MAX);
  }

  std::string write() {
    names_.symbol(run_.function);  // It is the one called f.
    std::string functions;
    for (const Function* f : module_.functions()) write_go_function(*f, names_, functions);
    note_names(functions);
    probes_ = list_probes(module_, machine_, invocation_, outcome_, names_);
    if (style_.probe == CaseStyle::no_probe) probes_.clear();
    if (style_.probe < probes_.size()) probes_ = {probes_[style_.probe]};
    for (const CaseProbe& probe : probes_) note_names(probe.got);

    std::string variables, setup;
    for (const Symbol* symbol : module_.symbols()) {
      const std::string name = names_.symbol(symbol);
      if (symbol->body != nullptr || (is_string_constant(symbol) && !mentioned_.contains(name))) continue;
      const bool is_set_later = holds_address(symbol->initial);  // Go refuses a cycle of initialisers.
      if (symbol->kind == SymbolKind::Function) {
        variables += external(symbol);
      } else if (is_set_later || symbol->initial.kind == Literal::Kind::Zero) {
        variables += fmt::format("var {} {}\n", name, names_.type(symbol->type));
      } else {
        variables += fmt::format("var {} = {}\n", name, literal(symbol->initial, symbol->type).text);
      }
      if (is_set_later) setup += fmt::format("{} = {}\n", name, literal(symbol->initial, symbol->type).text);
    }
    if (counts_calls()) variables += "var calls int\n";
    const std::string main = setup + main_body();
    return go_file("main",
                   fmt::format("\n{}{}{}\nfunc main() {{\n{}}}\n", names_.declarations(), variables, functions, main));
  }

 private:
  void note_names(std::string_view code) {
    for_each_identifier(code, [&](std::string_view name) { mentioned_.emplace(name); });
  }

  GoExpression address(const Literal& literal) {
    std::string place = names_.symbol(literal.global);
    Type type = literal.global->type;
    for (const Literal& step : literal.items) {
      place += type->is(TypeKind::Array) ? fmt::format("[{}]", step.bits) : fmt::format(".F{}", step.bits);
      type = type->is(TypeKind::Array) ? type->element : type->fields[step.bits].type;
    }
    return {"&" + place, module_.functions()[0]->types().pointer_to(type), GoExpression::unary};
  }

  GoExpression literal(const Literal& value, Type type) {
    const std::string& name = names_.type(type);
    std::vector<std::string> items;
    switch (value.kind) {
      case Literal::Kind::Scalar: return names_.constant(type, value.bits);
      case Literal::Kind::Address: return names_.cast(address(value), type);
      case Literal::Kind::New:
        if (value.items[0].kind == Literal::Kind::Zero)
          return {fmt::format("new({})", names_.type(type->element)), type};
        if (type->element->is(TypeKind::Struct) || type->element->is(TypeKind::Array))
          return {"&" + literal(value.items[0], type->element).text, type};
        return {fmt::format("&[]{}{{{}}}[0]", names_.type(type->element),
                            literal(value.items[0], type->element).assigned()),
                type};
      case Literal::Kind::String:
        if (type->is(TypeKind::String)) return {go_quote(value.text), type};
        for (const char c : value.text) items.push_back(std::to_string(static_cast<uint8_t>(c)));
        break;
      case Literal::Kind::Composite:
        for (size_t i = 0; i < (type->element != nullptr ? value.items.size() : type->fields.size()); ++i) {
          const GoExpression item = literal(i < value.items.size() ? value.items[i] : Literal(),
                                            type->element != nullptr ? type->element : type->fields[i].type);
          items.push_back(type->is(TypeKind::Complex) ? item.text : item.assigned());
        }
        break;
      default: return names_.zero(type);
    }
    const std::string list = absl::StrJoin(items, ", ");
    return {type->is(TypeKind::Complex) ? "complex(" + list + ")" : name + "{" + list + "}", type};
  }

  // What an external function returns has no pointer but nil.
  static Literal literal_of(Type type, std::span<const uint64_t> leaves) {
    if (std::ranges::count(leaves, 0) == std::ssize(leaves)) return {};
    if (type->is_scalar()) return Literal::scalar(leaves[0]);
    Literal whole{.kind = Literal::Kind::Composite};
    const bool is_array = type->is(TypeKind::Array);
    for (size_t i = 0; i < (is_array ? type->length : type->fields.size()); ++i) {
      const Type part = is_array ? type->element : type->fields[i].type;
      whole.items.push_back(literal_of(part, take_leaves(leaves, part)));
    }
    return whole;
  }

  bool counts_calls() const {
    for (const ExternalCall& call : outcome_.calls) {
      if (call.results != std::ranges::find(outcome_.calls, call.callee, &ExternalCall::callee)->results) return true;
    }
    return std::ranges::any_of(mentioned_, [](const std::string& name) { return name.starts_with("call"); });
  }

  std::string external(const Symbol* symbol) {
    const Type signature = symbol->type;
    const auto reply = [&](std::span<const uint64_t> leaves) {
      std::vector<std::string> results;
      for (const Field& result : signature->results) {
        const Literal value = leaves.empty() ? Literal() : literal_of(result.type, take_leaves(leaves, result.type));
        results.push_back(literal(value, result.type).assigned());
      }
      return results.empty() ? "" : "return " + absl::StrJoin(results, ", ");
    };
    std::string variables, body = counts_calls() ? "calls++;" : "";
    std::optional<std::string> first_reply;
    for (size_t i = 0; i < outcome_.calls.size(); ++i) {
      if (outcome_.calls[i].callee != symbol) continue;
      std::string special;
      for (size_t j = 0; j < signature->fields.size(); ++j) {
        if (!mentioned_.contains(seen_argument(i, j))) continue;
        variables += fmt::format("var {} {}\n", seen_argument(i, j), names_.type(signature->fields[j].type));
        special += fmt::format("{} = a{};", seen_argument(i, j), j);
      }
      const std::string own = reply(outcome_.calls[i].results);
      if (!first_reply) first_reply = own;
      if (own != first_reply) special += own;
      if (!special.empty()) body += fmt::format("if calls == {} {{ {} }};", i + 1, special);
    }
    std::vector<std::string> parameters, results;
    for (const Field& field : signature->fields)
      parameters.push_back(fmt::format("a{} {}", parameters.size(), names_.type(field.type)));
    for (const Field& field : signature->results) results.push_back(names_.type(field.type));
    const std::string function = fmt::format("func({}) ({}) {{ {} {} }}", absl::StrJoin(parameters, ", "),
                                             absl::StrJoin(results, ", "), body, first_reply.value_or(reply({})));
    const std::string name = names_.symbol(symbol);
    if (!style_.reflects) return fmt::format("{}var {} = {}\n", variables, name, function);
    return fmt::format(
        "{0}var {1}Body = reflect.ValueOf({2})\nvar {1} = reflect.MakeFunc({1}Body.Type(), "
        "{1}Body.Call).Interface().({3})\n",
        variables, name, function, names_.type(signature));
  }

  std::string main_body() {
    const Type signature = run_.function->type;
    for (const Literal& argument : run_.arguments) {
      if (argument.kind == Literal::Kind::Alias) mentioned_.insert(fmt::format("a{}", argument.bits));
    }
    std::string body;
    std::vector<std::string> arguments, results;
    for (size_t i = 0; i < run_.arguments.size(); ++i) {
      const Literal& argument = run_.arguments[i];
      const Type type = signature->fields[i].type;
      const std::string name = fmt::format("a{}", i);
      const GoExpression value =
          argument.kind != Literal::Kind::Alias
              ? literal(argument, type)
              : names_.cast({fmt::format("a{}", argument.bits), signature->fields[argument.bits].type}, type);
      if (mentioned_.contains(name)) body += fmt::format("{} := {}\n", name, value.text);
      arguments.push_back(mentioned_.contains(name) ? name : value.assigned());
    }
    const std::string call = fmt::format("{}({})", names_.symbol(run_.function), absl::StrJoin(arguments, ", "));
    if (probes_.empty())
      return fmt::format("{}println(\"want the call to return\")\n{}\nprintln(\"it returned\")\n", body, call);
    if (probes_.size() == 1 && probes_[0].got == "r0" && signature->results.size() == 1)
      return fmt::format("{}println(\"got\", {}, \"want\", {})\n", body, call, probes_[0].want);

    std::string prints;
    for (const CaseProbe& probe : probes_)
      prints += fmt::format("println(\"got\", {}, \"want\", {})\n", probe.got, probe.want);
    if (outcome_.ending == Ending::Panicked) {
      return fmt::format("{}defer func() {{\n{}\n{}}}()\n{}\n", body,
                         mentioned_.contains("panicked") ? "panicked := recover() != nil" : "recover()", prints, call);
    }
    for (size_t i = 0; i < signature->results.size(); ++i)
      results.push_back(mentioned_.contains(fmt::format("r{}", i)) ? fmt::format("r{}", i) : "_");
    const bool keeps = std::ranges::count(results, "_") != std::ssize(results);
    return fmt::format("{}{}{}\n{}", body, keeps ? absl::StrJoin(results, ", ") + " := " : "", call, prints);
  }

  const Module& module_;
  const Run& run_;
  const Machine& machine_;
  const CaseStyle style_;
  Invocation invocation_;
  Outcome outcome_;
  GoNames names_{GoNames::Style::Brief};
  std::vector<CaseProbe> probes_;
  absl::flat_hash_set<std::string> mentioned_;  // By the functions and the probes.
};

}  // namespace

std::string write_go_case(const Module& module, const Target& target, const CaseStyle& style) {
  return CaseWriter(module, target, style).write();
}

}  // namespace assay
