// The changes that edits share, and the tidying that turns an edited module back into a file.
#include "fuzz/reduce/draft.h"

#include <fmt/core.h>

#include "backend/ir/text.h"
#include "backend/passes/pass.h"
#include "backend/target/target.h"
#include "fuzz/reduce/function_ends.h"
#include "fuzz/reduce/rebuild.h"
#include "oracle/interp/leaves.h"

namespace assay {
namespace {

// The outermost part of the global that starts at the offset.
std::optional<CaseDraft::Argument> address_in(const Symbol* global, int64_t offset, unsigned word_size,
                                              TypeTable& types) {
  Literal literal{.kind = Literal::Kind::Address, .global = global};
  Type type = global->type;
  while (offset != 0) {
    if (type->is(TypeKind::Array)) {
      type = type->element;
      literal.items.push_back(Literal::scalar(offset / type->size(word_size)));
      offset %= type->size(word_size);
      continue;
    }
    const auto field = std::ranges::find_if(
        type->fields, [&](const Field& f) { return offset < f.offset(word_size) + f.type->size(word_size); });
    if (!type->is(TypeKind::Struct) || field == type->fields.end() || offset < field->offset(word_size)) return {};
    literal.items.push_back(Literal::scalar(field - type->fields.begin()));
    offset -= field->offset(word_size);
    type = field->type;
  }
  return CaseDraft::Argument{types.pointer_to(type), std::move(literal)};
}

void drop_arguments(Run& run, const std::set<size_t>& dropped) {
  std::vector<Literal> kept;
  std::vector<size_t> holder(run.arguments.size(), SIZE_MAX);  // The new number of an argument, or of its first alias.
  for (size_t i = 0; i < run.arguments.size(); ++i) {
    if (dropped.contains(i)) continue;
    size_t source = i;
    while (run.arguments[source].kind == Literal::Kind::Alias) source = run.arguments[source].bits;
    if (holder[source] == SIZE_MAX) {
      holder[source] = kept.size();
      kept.push_back(run.arguments[source]);
    } else {
      kept.push_back({.kind = Literal::Kind::Alias, .bits = holder[source]});
    }
  }
  run.arguments = std::move(kept);
}

}  // namespace

CaseDraft::CaseDraft(std::unique_ptr<Module> module, const Target& target, const Trace& trace)
    : module_(std::move(module)),
      trace_(trace),
      word_size_(target.machine.word_size),
      uses_(module_->symbols().size()) {
  globals_.compute(*module_, word_size_);
  for (const Symbol* symbol : module_->symbols()) note_addresses(symbol->initial);
  for (Run& run : module_->runs) {
    uses_[run.function->index].runs.push_back(&run);
    for (const Literal& argument : run.arguments) note_addresses(argument);
  }
  for (Function* f : module_->functions()) {
    FunctionUses& own = uses_[f->symbol->index];
    own.old_values = f->value_limit();
    own.parameters = parameters_of(*f);
    for (Block* block : f->blocks) {
      blocks_.push_back(block);
      values_.insert(values_.end(), block->values.begin(), block->values.end());
    }
  }
  for (const Value* v : values_) {
    const OpInfo& info = v->block->function->info(v);
    if (v->op == Op::Copy || (v->uses == 0 && !info.has_effect)) kept_.insert(v);
    if (info.aux != AuxKind::Symbol || v->aux == nullptr || v->symbol()->on_stack() || v->symbol()->in_runtime)
      continue;
    FunctionUses& uses = uses_[v->symbol()->index];
    (v->op == Op::StaticLECall ? uses.called : uses.address_taken) = true;
  }
}

void CaseDraft::note_addresses(const Literal& literal) {
  if (literal.global != nullptr && !literal.global->in_runtime) uses_[literal.global->index].address_taken = true;
  for (const Literal& item : literal.items) note_addresses(item);
}

// A module hands out its symbols as constants so that passes can share it. A draft's module is its own.
Symbol& CaseDraft::edit(const Symbol* symbol) { return const_cast<Symbol&>(*symbol); }

bool CaseDraft::is_free(const Function& f) const {
  const FunctionUses& uses = uses_[f.symbol->index];
  return f.stage == Stage::Source && !uses.called && !uses.address_taken &&
         (uses.runs.empty() || (uses.runs.size() == 1 && !uses.runs[0]->results && !uses.runs[0]->panic));
}

void CaseDraft::replace(Value* v, Value* replacement) {
  release(v);
  v->become_copy_of(replacement);
}

std::optional<CaseDraft::Argument> CaseDraft::argument_for(Type type, std::optional<uint64_t> bits) const {
  if (!type->fits_ssa || type->is_tuple() || !(type->is_scalar() || type->is_aggregate())) return {};
  if (!bits || !type->is_scalar()) return Argument{type, {}};
  const int64_t size = type->size(word_size_);
  const uint64_t value = type->is_bool()     ? *bits & 1
                         : type->is_signed() ? sign_extend(static_cast<int64_t>(*bits), size)
                                             : *bits & byte_mask(size);
  if (value == 0) return Argument{type, {}};
  if (!type->is_pointer()) return Argument{type, Literal::scalar(value)};
  for (const Symbol* global : module_->symbols()) {
    if (global->kind == SymbolKind::Function) continue;
    const auto offset = static_cast<int64_t>(value - globals_[global].address);
    if (offset >= 0 && offset < global->type->size(word_size_))
      return address_in(global, offset, word_size_, module_->types);
  }
  return {};
}

size_t CaseDraft::add_parameter(Function& f, const Argument& argument) {
  FunctionUses& uses = uses_[f.symbol->index];
  const size_t number = uses.parameters.size();
  uses.parameters.push_back(f.add_stack_symbol(SymbolKind::Parameter, fmt::format("in{}", number), argument.type));
  for (Run* run : uses.runs) run->arguments.push_back(argument.literal);
  return number;
}

Value* CaseDraft::read_parameter(Function& f, Type type, size_t number) {
  return f.entry()->add(Op::Arg, type, {}, 0, uses_[f.symbol->index].parameters[number]);
}

Value* CaseDraft::constant(Function& f, Type type, uint64_t bits) const {
  const auto value = static_cast<int64_t>(bits);
  if (type->is_bool() || type->is_integer()) return f.integer_constant(type, value);
  if (type == types::float32) return f.constant(Op::Const32F, type, sign_extend(value, 4));
  if (type == types::float64) return f.constant(Op::Const64F, type, value);
  return type->is_pointer() && bits == 0 ? f.constant(Op::ConstNil, type) : nullptr;
}

Value* CaseDraft::stand_in(Function& f, Type type, std::optional<uint64_t> bits) {
  std::optional<Argument> argument = argument_for(type, bits);
  if (!argument) return nullptr;
  if (is_free(f)) return read_parameter(f, type, add_parameter(f, *argument));
  return argument->literal.global == nullptr ? constant(f, type, argument->literal.bits) : nullptr;
}

Value* CaseDraft::zero(Function& f, Type type) {
  return type->is_scalar() ? constant(f, type, 0) : stand_in(f, type, {});
}

void CaseDraft::set_results(const Function& f, std::span<const Type> results) {
  edit(f.symbol).type = module_->types.func_of(field_types(f.signature()->fields), results);
}

void CaseDraft::drop_arguments_of_calls() {
  for (Value* call : values_) {
    if (call->op != Op::StaticLECall || call->symbol()->in_runtime) continue;
    const std::vector<Value*> arguments(call->args().begin(), call->args().end());
    call->clear_args();
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (!uses_[call->symbol()->index].dropped.contains(i)) call->add_arg(arguments[i]);
    }
  }
}

// Dead code elimination would take the kept values, so meanwhile copies go in disguise, and the others are held.
void CaseDraft::clean(Function& f) {
  f.sweep();
  std::vector<Value*> copies, holds;
  f.for_each_value([&](Value* v) {
    if (!is_kept(v)) return;
    if (v->uses == 0) holds.push_back(v->block->add(Op::Hold, types::void_, {v}));
    if (v->op == Op::Copy) copies.emplace_back(v)->op = Op::LoadReg;
  });
  eliminate_dead_code(f);
  if (f.stage < Stage::Scheduled) simplify_phis_of_one_edge(f);
  eliminate_copies(f);
  for (Value* hold : holds) hold->invalidate();
  for (Value* copy : copies) {
    if (copy->op == Op::LoadReg) copy->op = Op::Copy;
  }
  f.sweep();
}

void CaseDraft::drop_unused_new_parameters(const Function& f) {
  FunctionUses& uses = uses_[f.symbol->index];
  std::vector<bool> read(f.stack_symbol_count());
  for (const Value* v : f.entry()->values) {
    if (v->op == Op::Arg) read[v->symbol()->index] = true;
  }
  for (size_t i = f.signature()->fields.size(); i < uses.parameters.size(); ++i) {
    if (!read[uses.parameters[i]->index]) uses.dropped.insert(i);
  }
}

void CaseDraft::settle_signature(const Symbol* function) {
  const FunctionUses& uses = uses_[function->index];
  std::vector<Type> types;
  std::vector<const Symbol*> parameters;
  const bool defined = function->body != nullptr;
  for (size_t i = 0; i < (defined ? uses.parameters.size() : function->type->fields.size()); ++i) {
    if (uses.dropped.contains(i)) continue;
    types.push_back(defined ? uses.parameters[i]->type : function->type->fields[i].type);
    if (defined) parameters.push_back(uses.parameters[i]);
  }
  edit(function).type = module_->types.func_of(types, field_types(function->type->results));
  for (Run* run : uses.runs) drop_arguments(*run, uses.dropped);
  if (defined) rebuild(*function->body, parameters, uses.old_values);
}

std::string CaseDraft::finish() {
  drop_arguments_of_calls();
  std::vector<const Function*> wanted;
  for (const Symbol* symbol : module_->symbols()) {
    if (symbol->kind != SymbolKind::Function) continue;
    if (symbol->body != nullptr) {
      clean(*symbol->body);
      drop_unused_new_parameters(*symbol->body);
      if (!uses_[symbol->index].unwanted) wanted.push_back(symbol->body);
    }
    settle_signature(symbol);
  }
  std::vector<Run> runs = std::move(new_runs_);
  for (const Run& run : module_->runs) {
    if (!dropped_runs_.contains(&run) && !uses_[run.function->index].unwanted) runs.push_back(run);
  }
  return wanted.empty() ? "" : excerpt(wanted, runs);
}

}  // namespace assay
