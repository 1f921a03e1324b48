// Edits that delete values, or replace them by simpler ones.
#include <map>

#include "fuzz/reduce/edits.h"

namespace assay {
namespace {

std::optional<uint64_t> last_sample(const CaseDraft& draft, const Value* v) {
  const std::vector<uint64_t>& samples = draft.trace()[v].samples;
  return samples.empty() ? std::nullopt : std::optional(samples.back());
}

// A parameter is better than a constant: with constants for operands, a faulty rewrite would often be folded instead.
void list_stand_in(CaseDraft& draft, Value* v, std::optional<uint64_t> bits, Steps& steps) {
  if (v->arg_count() == 0 || !draft.argument_for(v->type, bits)) return;
  steps.emplace_back([&draft, v, bits] {
    if (Value* stand_in = draft.stand_in(*v->block->function, v->type, bits)) draft.replace(v, stand_in);
  });
}

bool can_stand_for(Type a, Type b) {
  return a == b || (a->is_pointer() && b->is_pointer()) ||
         (a->is_integer() && b->is_integer() && a->size.narrow == b->size.narrow && a->size.wide == b->size.wide);
}

// Of a call or an atomic op.
void drop_tuple(CaseDraft& draft, Value* tuple, std::span<Value* const> selectors) {
  for (Value* selector : selectors) {
    Value* stand_in = selector->type->is_memory()
                          ? tuple->memory_arg()
                          : draft.stand_in(*tuple->block->function, selector->type, last_sample(draft, selector));
    if (stand_in == nullptr) return;
    draft.replace(selector, stand_in);
  }
  tuple->invalidate();
}

}  // namespace

void drop_unused_values(CaseDraft& draft, Steps& steps) {
  for (const Value* v : draft.values()) {
    if (draft.is_kept(v)) steps.emplace_back([&draft, v] { draft.release(v); });
  }
}

void drop_effects(CaseDraft& draft, Steps& steps) {
  std::map<const Value*, std::vector<Value*>> selectors;  // Memory last, so that giving up midway keeps the chain.
  for (Value* v : draft.values()) {
    if (v->arg_count() != 1 || !v->arg(0)->type->is_tuple()) continue;
    std::vector<Value*>& list = selectors[v->arg(0)];
    list.insert(v->type->is_memory() ? list.end() : list.begin(), v);
  }
  for (Value* v : draft.values()) {
    if (v->memory_arg() == nullptr || v->op == Op::MakeResult ||
        v->block->function->info(v).structure == Structure::Panic)
      continue;
    if (v->type == types::void_) {
      steps.emplace_back([v] { v->invalidate(); });
    } else if (v->op == Op::NilCheck || v->type->is_memory()) {
      steps.emplace_back([&draft, v] { draft.replace(v, v->op == Op::NilCheck ? v->arg(0) : v->memory_arg()); });
    } else if (v->type->gives_memory()) {
      steps.emplace_back([&draft, v, list = std::move(selectors[v])] { drop_tuple(draft, v, list); });
    }
  }
}

// The callee's parameters can then be dropped.
void call_directly(CaseDraft& draft, Steps& steps) {
  for (Value* v : draft.values()) {
    if (v->op != Op::InterLECall && v->op != Op::ClosureLECall) continue;
    const Value* code = v->arg(0);
    if (code->op != Op::Addr || code->symbol()->kind != SymbolKind::Function) continue;
    steps.emplace_back([v, callee = code->symbol()] {
      const std::span<Value* const> passed = v->args().subspan(v->block->function->info(v).structure_index);
      const std::vector<Value*> arguments(passed.begin(), passed.end());
      v->reset(Op::StaticLECall);
      v->aux = callee;
      for (Value* argument : arguments) v->add_arg(argument);
    });
  }
}

void drop_needless_phis(CaseDraft& draft, Steps& steps) {
  for (Value* v : draft.values()) {
    if (v->op != Op::Phi) continue;
    const auto other = std::ranges::find_if(v->args(), [&](const Value* arg) { return arg != v; });
    if (other == v->args().end() || !v->block->function->dominators().reachable(v->block)) continue;
    if (std::ranges::all_of(v->args(), [&](const Value* arg) { return arg == v || arg == *other; }))
      steps.emplace_back([&draft, v, source = *other] { draft.replace(v, source); });
  }
}

// Once no load needs them, the stores can go.
void replace_loads(CaseDraft& draft, Steps& steps) {
  for (Value* v : draft.values()) {
    if (v->op == Op::Load) list_stand_in(draft, v, last_sample(draft, v), steps);
  }
}

void replace_by_last_samples(CaseDraft& draft, Steps& steps) {
  for (Value* v : draft.values()) list_stand_in(draft, v, last_sample(draft, v), steps);
}

void replace_by_first_samples(CaseDraft& draft, Steps& steps) {
  for (Value* v : draft.values()) {
    const std::vector<uint64_t>& samples = draft.trace()[v].samples;
    if (samples.size() > 1) list_stand_in(draft, v, samples.front(), steps);
  }
}

// The pointers to one address become parameters together, which point to one fresh object, and so still alias.
void replace_pointers(CaseDraft& draft, Steps& steps) {
  const unsigned word_size = draft.word_size();
  std::map<std::pair<uint32_t, uint64_t>, std::vector<Value*>> groups;
  std::map<const Value*, Type> accessed;  // Through each pointer: often far less than it points to.
  for (Value* v : draft.values()) {
    if (v->op == Op::Load || v->op == Op::Store) accessed[v->arg(0)] = v->op == Op::Load ? v->type : v->aux_type();
    const std::optional<uint64_t> address = last_sample(draft, v);
    if (!address || !v->type->is(TypeKind::Pointer) || !draft.is_free(*v->block->function)) continue;
    groups[{v->block->function->symbol->index, *address << (64 - 8 * word_size)}].push_back(v);
  }
  for (const auto& [key, group] : groups) {
    std::vector<Type> types;
    for (const Value* v : group) {
      for (const Type element : {accessed[v], v->type->element}) {
        if (element == nullptr || element == types::void_) continue;
        const Type type = draft.module().types.pointer_to(element);
        if (std::ranges::count(types, type) == 0) types.push_back(type);
      }
    }
    for (const Type type : types) {
      steps.emplace_back([&draft, type, pointers = group] {
        Function& f = *pointers[0]->block->function;
        Literal literal{.kind = Literal::Kind::New, .items = {{}}};
        for (Value* v : pointers) {
          const size_t number = draft.add_parameter(f, {type, literal});
          draft.replace(v, draft.read_parameter(f, v->op == Op::Arg ? type : v->type, number));
          literal = {.kind = Literal::Kind::Alias, .bits = number};
        }
      });
    }
  }
}

// An operand's operand too, which removes a pair of conversions.
void replace_by_operands(CaseDraft& draft, Steps& steps) {
  for (Value* v : draft.values()) {
    if (v->type->is_tuple() || (v->type->is_memory() && v->op != Op::Phi)) continue;
    const auto offer = [&](Value* operand) {
      if (operand != v && can_stand_for(operand->type, v->type))
        steps.emplace_back([&draft, v, operand] { draft.replace(v, operand); });
    };
    for (Value* operand : v->args()) {
      offer(operand);
      if (can_stand_for(operand->type, v->type) || operand->op == Op::Phi || operand->type->is_memory()) continue;
      for (Value* deeper : operand->args()) offer(deeper);
    }
  }
}

}  // namespace assay
