// Chooses statements, and sees to it that what they compute is observed.
#include "fuzz/gen/body_builder.h"

#include <utility>

namespace assay {

Function& BodyBuilder::start(Symbol* symbol, uint32_t size, const Callee* self) {
  static const std::vector<std::string> parameter_names = [] {
    std::vector<std::string> names;
    for (char c = 'a'; c <= 'z'; ++c) names.emplace_back(1, c);
    return names;
  }();
  Function& f = draft_.module->define(symbol, std::span(parameter_names).first(symbol->type->fields.size()));
  begin(f);
  pool_.clear();
  locals_.clear();
  sinks_.clear();
  families_ = draw_family_weights(random_);
  size_ = size;
  line_ = 0;
  // A callee may itself be called from a loop.
  repetitions_ = self == nullptr ? 1 : max_repetitions / 4;
  risks_left_ = self == nullptr ? draft_.profile.risks : draft_.profile.risks / 2;
  return f;
}

Function& BodyBuilder::build(Symbol* symbol, uint32_t size, const Callee* self) {
  Function& f = start(symbol, size, self);
  take_parameters(self);
  if (self == nullptr && draft_.profile.huge_frame) use_huge_frame();
  if (self == nullptr && draft_.profile.distance != 0 && size >= 50) use_far_branches();
  // What observing the last values and returning will add.
  const uint32_t epilogue = std::min(size / 3, 12 + size / 25);
  statements(std::max(size - epilogue, value_count() + 1));
  return_results({0, 0});
  f.scratch.reset();
  return f;
}

void BodyBuilder::take_parameters(const Callee* self) {
  const std::span<const Field> parameters = function().signature()->fields;
  if (self != nullptr && self->context != nullptr) offer(add(Op::GetClosurePtr, self->context), trait::on_stack);
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Type type = parameters[i].type;
    // A parameter whose address is taken is a local that starts as the argument.
    if (!type->fits_ssa || (!is_reference(type) && random_.one_in(16))) {
      locals_.push_back(function().stack_symbol(i));
      continue;
    }
    Traits traits = self == nullptr ? trait::maybe_nil : trait::unknown;
    if (is_reference(type) && self != nullptr && self->borrows) traits |= trait::on_stack;
    offer(argument(i), traits);
  }
}

void BodyBuilder::statements(uint32_t end) {
  const uint32_t first_id = depth_ == 0 ? 0 : function().value_limit();
  std::vector<Value*>& used = pool_.first_uses;
  Taps taps;
  while (value_count() < end) {
    const uint32_t statement_id = function().value_limit();
    size_t kept = used.size();
    statement(end - value_count());
    const bool masks = !loses_nothing(statement_id);
    const size_t count = used.size();
    for (size_t i = kept; i < count; ++i) {
      Value* v = used[i];
      if (v->id >= statement_id || v->arg_count() == 0) continue;
      if (v->id < first_id) {
        used[kept++] = v;  // Used only on this path: the enclosing statement taps it.
      } else if (masks && random_.percent(draft_.profile.tap_share)) {
        tap(v, taps);
      }
    }
    used.resize(kept);
  }
  for (Value* sum : taps.sums) {
    if (sum != nullptr) offer(sum);
  }
}

// Whether the statement that began at that id is one op whose result tells all about each operand.
bool BodyBuilder::loses_nothing(uint32_t first_id) const {
  if (pool_.size() == 0 || function().value_limit() > first_id + 2) return false;
  const Value* v = pool_[pool_.size() - 1];
  const ScalarOp* op = catalog_.find(v->op);
  if (op == nullptr || v->id < first_id || !v->type->is_integer()) return false;
  const bool widens = op->family == Family::Convert && v->arg(0)->type->size.wide <= v->type->size.wide;
  return widens || op->family == Family::Additive || v->op == catalog_.sized(Stem::Xor, v->type) ||
         v->op == catalog_.sized(Stem::Com, v->type);
}

void BodyBuilder::tap(Value* v, Taps& taps) {
  if (v->type->is_float()) {
    if (random_.one_in(2)) sink(v);
    return;
  }
  if (sort_of(v->type) > Sort::Bool) return;
  Value*& sum = taps.sums[static_cast<size_t>(sort_of(v->type))];
  sum = sum == nullptr ? v : binary(v->type->is_bool() ? Stem::Neq : random_.among({Stem::Add, Stem::Sub}), sum, v);
  // A panic or a return further on would lose the sum.
  if (++taps.count % 8 == 0) sink(std::exchange(sum, nullptr));
}

void BodyBuilder::statement(uint32_t room) {
  if (random_.one_in(draft_.profile.region_length)) families_ = draw_family_weights(random_);
  if (draft_.profile.debug_info) {
    line_ += random_.below(3);
    set_position({.line = line_ + 1, .statement = random_.one_in(4) ? 0U : 1U});
  }
  const auto kind = static_cast<Statement>(random_.weighted(draft_.profile.statements));
  const uint32_t needed = kind > Statement::Branch || kind == Statement::Hazard ? 16 : kind >= Statement::Call ? 6 : 0;
  if (room < needed || (kind >= Statement::Branch && depth_ >= max_depth)) return scalar_statement();
  switch (kind) {
    case Statement::Scalar: return scalar_statement();
    case Statement::Idiom: return idiom_statement();
    case Statement::LateConstant: return late_constant_statement();
    case Statement::Plant: return plant_statement();
    case Statement::Select: return select_statement();
    case Statement::Repeat: return repeat_statement();
    case Statement::Aggregate: return aggregate_statement();
    case Statement::Access: return access(place(0));
    case Statement::AliasedAccesses: return aliased_accesses();
    case Statement::CombinableAccesses: return combinable_accesses();
    case Statement::IndexedAccess: return indexed_access();
    case Statement::BlockCopy: return block_copy();
    case Statement::Atomic: return atomic_statement();
    case Statement::Pointer: return pointer_statement();
    case Statement::Marker: return marker_statement();
    case Statement::Call: return call_statement(room);
    case Statement::Pressure: return pressure_statement(room);
    case Statement::Hazard: return hazard_statement();
    case Statement::Branch: return branch_statement(room);
    case Statement::Switch: return switch_statement(room);
    case Statement::Loop: return loop_statement(room);
    case Statement::Relations: return relations_statement();
    case Statement::Tangle: return tangle_statement(room);
  }
}

// Where a nested statement should end. Most are short; a few are long enough to need far branches.
uint32_t BodyBuilder::nested_end(uint32_t room) {
  const uint32_t limit = random_.one_in(16) ? room / 2 : std::min(room * 2 / 3, random_.among({8U, 20U, 50U}));
  return value_count() + random_.between(limit / 3, limit);
}

Value* BodyBuilder::offer(Value* v, Traits traits) {
  if (draft_.profile.debug_info && random_.one_in(3)) {
    std::vector<Variable>& variables = function().variables;
    size_t variable = random_.below(variables.size());
    if (variable == variables.size() || variables[variable].type != v->type) {
      variable = variables.size();
      variables.push_back({.name = "x" + std::to_string(variable), .type = v->type});
    }
    function().namings.push_back({static_cast<uint32_t>(variable), v});
  }
  return pool_.offer(v, traits);
}

void BodyBuilder::close_scope(const Scope& scope) {
  for (; locals_.size() > scope.locals; locals_.pop_back()) {
    if (!random_.one_in(5)) observe_local(locals_.back());
  }
  // One op that loses nothing of either is cheaper than two stores.
  std::array<Value*, integer_sorts> merged{};
  for (size_t i = scope.values; i < pool_.size(); ++i) {
    Value* v = pool_[i];
    if (!pool_.is_pending(v)) continue;
    pool_.use(v);
    if (!v->type->is_integer()) {
      observe(v);
      continue;
    }
    Value*& sum = merged[static_cast<size_t>(sort_of(v->type))];
    sum = sum == nullptr ? v : binary(random_.among({Stem::Add, Stem::Sub, Stem::Xor}), sum, v);
  }
  for (Value* sum : merged) {
    if (sum != nullptr) sink(sum);
  }
  pool_.truncate(scope.values);
}

void BodyBuilder::observe(Value* v) {
  if ((pool_.traits(v) & trait::confined) == 0) return sink(v);
  if (v->type->is(TypeKind::Slice)) return sink(add(Op::SliceLen, types::int_, {v}));
  Value* p = non_nil(v);
  while (!p->type->element->fits_ssa) p = descend(p);
  sink(load(p));
}

void BodyBuilder::observe_local(const Symbol* local) {
  Value* p = pool_.mark(address(local), trait::on_stack);
  if (local->type->fits_ssa || random_.one_in(3)) return observe(p);
  copy_whole(address(draft_.add_sink(local->type)), p);
}

void BodyBuilder::sink(Value* v) {
  // Past this many sinks, and in loops, integers are added to what a sink holds.
  constexpr size_t plenty = 32;
  const Symbol* global = nullptr;
  if (v->type->is_integer() && sinks_.size() >= plenty) {
    const auto found = std::ranges::find(sinks_, v->type, &Symbol::type);
    if (found != sinks_.end()) global = *found;
  }
  const bool accumulate = global != nullptr || (v->type->is_integer() && loop_ != nullptr && random_.one_in(2));
  if (global == nullptr) {
    global = draft_.add_sink(v->type);
    if (v->type->is_integer()) sinks_.push_back(global);
  }
  Value* p = address(global);
  store(p, accumulate ? binary(Stem::Add, load(p), v) : v);
}

void BodyBuilder::return_results(const Scope& scope) {
  const Type signature = function().signature();
  ArenaVector<Value*> results = passed_values(signature->results, trait::confined);
  close_scope(scope);
  if (results.empty() && random_.one_in(2)) return finish(Op::Ret, memory());

  dereference_large(results, signature->results);
  Value* tuple = add(Op::MakeResult, result_tuple(signature));
  for (Value* result : results) tuple->add_arg(result);
  tuple->add_arg(memory());
  finish(Op::Ret, tuple);
}

}  // namespace assay
