// Edits of functions as wholes, of runs, of globals and of names.
#include <fmt/core.h>

#include <bit>

#include "backend/ir/text.h"
#include "backend/ir/text/number_reader.h"
#include "fuzz/reduce/edits.h"

namespace assay {
namespace {

constexpr size_t max_calls_entered = 8;  // The last of each function's.

using LiteralVisitor = std::function<void(Literal& literal, Type type)>;

// Parts come before the whole, so that a step may clear the whole after steps on its parts.
void visit_literal(Literal& literal, Type type, const LiteralVisitor& visit) {
  if (literal.kind == Literal::Kind::Zero) return;
  for (size_t i = 0; literal.kind != Literal::Kind::Address && i < literal.items.size(); ++i)
    visit_literal(literal.items[i], type->element != nullptr ? type->element : type->fields[i].type, visit);
  visit(literal, type);
}

void for_each_literal(CaseDraft& draft, const LiteralVisitor& visit) {
  for (const Symbol* symbol : draft.module().symbols()) {
    if (!is_string_constant(symbol)) visit_literal(CaseDraft::edit(symbol).initial, symbol->type, visit);
  }
  for (Run& run : draft.module().runs) {
    for (size_t i = 0; i < run.arguments.size(); ++i)
      visit_literal(run.arguments[i], run.function->type->fields[i].type, visit);
  }
}

std::vector<int64_t> simpler_numbers(int64_t bits, Type type) {
  if (type == types::float32) return {0, std::bit_cast<int32_t>(1.0F), static_cast<int64_t>(plain_nan(32))};
  if (type == types::float64) return {0, std::bit_cast<int64_t>(1.0), static_cast<int64_t>(plain_nan(64))};
  if (!type->is_integer()) return {};
  const int64_t value = sign_extend(bits, type->size.wide);
  std::vector<int64_t> numbers;
  for (const int64_t number : {int64_t{0}, int64_t{1}, int64_t{-1}, value / (int64_t{1} << 32), value / 256, value / 2,
                               value % 256, value % 16}) {
    if (number != value && std::ranges::count(numbers, number) == 0) numbers.push_back(number);
  }
  return numbers;
}

std::vector<const Symbol*> stack_symbols(const Function& f) {
  std::vector<const Symbol*> symbols;
  for (size_t i = 0; i < f.stack_symbol_count(); ++i) symbols.push_back(f.stack_symbol(i));
  return symbols;
}

// One letter while they last, and then the first with a number.
std::string short_name(std::string_view letters, size_t number) {
  return number < letters.size() ? std::string(1, letters[number]) : fmt::format("{}{}", letters[0], number);
}

// Makes the only run a call of `callee`, with the arguments that it had the given number of calls before its last.
void enter(CaseDraft& draft, const Function& callee, size_t calls_before_last) {
  Run run{.function = callee.symbol, .arguments = std::vector<Literal>(callee.signature()->fields.size())};
  for (const Value* v : callee.entry()->values) {
    const std::vector<uint64_t>& samples = draft.trace()[v].samples;
    if (v->op != Op::Arg || calls_before_last >= samples.size()) continue;
    const Type type = v->symbol()->type;
    const std::optional<CaseDraft::Argument> argument =
        draft.argument_for(type, samples.rbegin()[std::ptrdiff_t(calls_before_last)]);
    run.arguments[v->symbol()->index] = argument && argument->type == type ? argument->literal
                                        : type->is(TypeKind::Pointer)
                                            ? Literal{.kind = Literal::Kind::New, .items = {{}}}
                                            : Literal();
  }
  for (const Function* f : draft.module().functions()) {
    if (f != &callee) draft.drop_function(f->symbol);
  }
  draft.add_run(std::move(run));
}

}  // namespace

void drop_functions(CaseDraft& draft, Steps& steps) {
  if (draft.module().functions().size() == 1) return;
  for (const Function* f : draft.module().functions()) {
    if (!draft.is_called(f->symbol)) steps.emplace_back([&draft, f] { draft.drop_function(f->symbol); });
  }
}

void drop_runs(CaseDraft& draft, Steps& steps) {
  for (const Run& run : draft.module().runs) steps.emplace_back([&draft, &run] { draft.drop_run(run); });
}

void drop_expectations(CaseDraft& draft, Steps& steps) {
  for (Run& run : draft.module().runs) {
    if (!run.results && !run.panic) continue;
    steps.emplace_back([&run] {
      run.results.reset();
      run.panic.reset();
    });
  }
}

void enter_callees(CaseDraft& draft, Steps& steps) {
  for (const Function* f : draft.module().functions()) {
    if (!draft.is_called(f->symbol) && !draft.is_address_taken(f->symbol)) continue;
    size_t calls = 1;
    for (const Value* v : f->entry()->values) calls = std::max(calls, draft.trace()[v].samples.size());
    for (size_t call = 0; call < std::min(calls, max_calls_entered); ++call)
      steps.emplace_back([&draft, f, call] { enter(draft, *f, call); });
  }
}

// A callee becomes external.
void drop_bodies(CaseDraft& draft, Steps& steps) {
  for (const Function* f : draft.module().functions()) {
    if (!draft.is_called(f->symbol) && !draft.is_address_taken(f->symbol)) continue;
    steps.emplace_back([&draft, f] {
      draft.drop_function(f->symbol);
      CaseDraft::edit(f->symbol).body = nullptr;
    });
  }
}

void drop_parameters(CaseDraft& draft, Steps& steps) {
  std::set<const void*> used;
  for (const Value* v : draft.values()) used.insert(v->aux);
  for (const Symbol* function : draft.module().symbols()) {
    if (function->kind != SymbolKind::Function || draft.is_address_taken(function)) continue;
    for (size_t i = 0; i < function->type->fields.size(); ++i) {
      if (function->body != nullptr && used.contains(function->body->stack_symbol(i))) continue;
      steps.emplace_back([&draft, function, i] { draft.drop_parameter(function, i); });
    }
  }
}

void halve_arrays(CaseDraft& draft, Steps& steps) {
  std::vector<const Symbol*> symbols(draft.module().symbols().begin(), draft.module().symbols().end());
  for (const Function* f : draft.module().functions())
    std::ranges::copy(stack_symbols(*f), std::back_inserter(symbols));
  for (const Symbol* symbol : symbols) {
    const Type type = symbol->type;
    if (!type->is(TypeKind::Array) || type->length < 2 || symbol->kind == SymbolKind::Parameter) continue;
    steps.emplace_back([&draft, &array = CaseDraft::edit(symbol), type, length = (type->length + 1) / 2] {
      array.type = draft.module().types.array_of(type->element, length);
      if (std::ssize(array.initial.items) > length) array.initial.items.resize(length);
      if (std::ssize(array.initial.text) > length) array.initial.text.resize(length);
    });
  }
}

// An effect may be needed only because two inputs happen to be equal, or one of them zero.
void drop_effects_with_other_inputs(CaseDraft& draft, Steps& steps) {
  if (draft.module().runs.size() != 1) return;
  Steps drops;
  drop_effects(draft, drops);
  for (const Step& drop : drops) {
    steps.emplace_back([&run = draft.module().runs[0], drop] {
      for (size_t i = 0; i < run.arguments.size(); ++i) {
        if (run.function->type->fields[i].type->is_integer()) run.arguments[i] = Literal::scalar(i + 1);
      }
      drop();
    });
  }
}

void zero_literals(CaseDraft& draft, Steps& steps) {
  for_each_literal(draft, [&](Literal& literal, Type) { steps.emplace_back([&literal] { literal = {}; }); });
}

void shrink_numbers(CaseDraft& draft, Steps& steps) {
  for_each_literal(draft, [&](Literal& literal, Type type) {
    if (literal.kind == Literal::Kind::Scalar) {
      for (const int64_t number : simpler_numbers(static_cast<int64_t>(literal.bits), type))
        steps.emplace_back([&literal, number] { literal.bits = number; });
    } else if (literal.kind == Literal::Kind::String) {
      steps.emplace_back([&literal] { literal.text.resize(literal.text.size() / 2); });
    } else if (literal.kind == Literal::Kind::Composite && !literal.items.empty()) {
      steps.emplace_back([&literal] { literal.items.pop_back(); });
    }
  });
  for (Value* v : draft.values()) {
    if (v->arg_count() != 0 || v->aux_int == 0) continue;
    for (const int64_t number : simpler_numbers(v->aux_int, v->type))
      steps.emplace_back([v, number] { v->aux_int = number; });
  }
}

void drop_shuffle(CaseDraft& draft, Steps& steps) {
  if (draft.module().shuffle != 0) steps.emplace_back([&draft] { draft.module().shuffle = 0; });
}

void drop_annotations(CaseDraft& draft, Steps& steps) {
  for (Function* f : draft.module().functions()) {
    steps.emplace_back([f] { f->for_each_value([](Value* v) { v->position = {}; }); });
    steps.emplace_back([f] {
      f->namings.clear();
      f->variables.clear();
    });
    steps.emplace_back([f] {
      for (Block* block : f->blocks) block->likelihood = Likelihood::Unknown;
    });
  }
}

void shorten_names(CaseDraft& draft, Steps& steps) {
  steps.emplace_back([&draft] {
    size_t functions = 0;
    size_t globals = 0;
    for (const Symbol* symbol : draft.module().symbols()) {
      if (is_string_constant(symbol)) continue;
      CaseDraft::edit(symbol).name =
          symbol->kind == SymbolKind::Function ? short_name("fh", functions++) : short_name("g", globals++);
    }
  });
  for (const Function* f : draft.module().functions()) {
    steps.emplace_back([f] {
      size_t parameters = 0;
      size_t others = 0;
      for (const Symbol* symbol : stack_symbols(*f)) {
        CaseDraft::edit(symbol).name =
            symbol->kind == SymbolKind::Parameter ? short_name("xyzwabcde", parameters++) : short_name("t", others++);
      }
    });
  }
}

}  // namespace assay
