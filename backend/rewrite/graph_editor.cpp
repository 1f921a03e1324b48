// Builds results, bypasses copies and deletes unused values.
#include "backend/rewrite/graph_editor.h"

#include "backend/ir/signature.h"

namespace assay {
namespace {

// A deleted Copy keeps what it copied in its aux, for the namings that still refer to it.
Value* successor_of(const Value* v) {
  return v->op == Op::Invalid ? static_cast<Value*>(const_cast<void*>(v->aux)) : nullptr;
}

Value* last_successor_of(Value* v) {
  Value* last = v;
  while (Value* next = successor_of(last)) last = next;
  while (v != last) {
    Value* next = successor_of(v);
    v->aux = last;
    v = next;
  }
  return last;
}

[[noreturn]] void report_bad_result(const CompiledRule& rule, const Match& match, std::string_view what) {
  throw CompilerFault("the result of rule " + to_string(rule.rule.position) + " has " + std::string(what),
                      match.node(0));
}

}  // namespace

void GraphEditor::start(Function& f) {
  f_ = &f;
  has_deleted_ = false;
  suspects_.clear();
}

void GraphEditor::finish() {
  if (!has_deleted_) return;
  for (Naming& naming : f_->namings) naming.value = last_successor_of(naming.value);
  f_->sweep();
}

Type GraphEditor::type_of(const BuildStep& step, const CompiledRule& rule, const Match& match) const {
  if (step.is_default_tuple) return default_type(f_->ops()[step.op], f_->types());
  const auto type = reinterpret_cast<Type>(step.read(BuildStep::Handle, match.cells()));
  if (type == nullptr) report_bad_result(rule, match, "a nil type");
  return type;
}

Value* GraphEditor::build(const BuildStep& step, const CompiledRule& rule, const Match& match, Block* block) {
  const Value* root = match.node(0);
  const uint64_t* cells = match.cells();
  if (step.kind == BuildStep::Kind::Existing) {
    auto* value = reinterpret_cast<Value*>(step.read(BuildStep::Handle, cells));
    if (value == nullptr || value == root) report_bad_result(rule, match, "a nil value, or the one that it replaces");
    return value;
  }
  const Type type = type_of(step, rule, match);
  const auto aux_int = static_cast<int64_t>(step.read(BuildStep::AuxInt, cells));
  if (step.kind == BuildStep::Kind::Shared) {
    if (Value* shared = f_->constant(step.op, type, aux_int); shared != root) return shared;
  }
  Value* value = block->add(step.op, type, {}, aux_int, reinterpret_cast<const void*>(step.read(BuildStep::Aux, cells)),
                            {.line = root->position.line});
  for (const uint8_t arg : rule.args_of(step)) value->add_arg(built_[arg]);
  return value;
}

void GraphEditor::reset(Value* v, Op op) {
  for (Value* arg : v->args()) suspects_.push_back(arg);
  v->reset(op);
}

void GraphEditor::become(const CompiledRule& rule, const Match& match) {
  Value* root = match.node(0);
  const BuildStep& last = rule.build.back();
  root->op = last.op;
  root->type = type_of(last, rule, match);
  root->aux_int = static_cast<int64_t>(last.read(BuildStep::AuxInt, match.cells()));
  root->aux = reinterpret_cast<const void*>(last.read(BuildStep::Aux, match.cells()));
  if (rule.swaps_successors) root->block->swap_successors();
}

void GraphEditor::apply(const CompiledRule& rule, const Match& match) {
  if (rule.keeps_args && !match.is_swapped()) return become(rule, match);
  Value* root = match.node(0);
  Block* home = match.node(rule.result_block)->block;
  const auto block_of = [&](const BuildStep& step) { return step.reads_older_memory ? match.memory_block : home; };
  const size_t inner_count = rule.build.size() - 1;
  for (size_t i = 0; i < inner_count; ++i) built_[i] = build(rule.build[i], rule, match, block_of(rule.build[i]));

  const BuildStep& last = rule.build.back();
  if (last.kind == BuildStep::Kind::New && (block_of(last) == root->block || root == root->block->terminator)) {
    reset(root, last.op);
    become(rule, match);
    for (const uint8_t arg : rule.args_of(last)) root->add_arg(built_[arg]);
  } else {
    Value* replacement = build(last, rule, match, block_of(last));
    reset(root, Op::Copy);
    root->add_arg(replacement);
  }
  delete_unused(root);
}

void GraphEditor::replace_by_constants(Value* v, const ConstantFolder::Results& constants) {
  if (constants[1].op == Op::Invalid) {
    reset(v, constants[0].op);
    v->aux_int = constants[0].aux_int;
  } else {
    reset(v, Op::MakeTuple);
    for (size_t i = 0; i < 2; ++i)
      v->add_arg(f_->constant(constants[i].op, v->type->fields[i].type, constants[i].aux_int));
  }
  delete_unused(v);
}

void GraphEditor::bypass_copy(Value* user, size_t i) {
  Value* copy = user->arg(i);
  user->set_arg(i, copy->arg(0));
  suspects_.push_back(copy);
  delete_unused(user);
}

// The heir takes over the statement mark of a deleted value on its line.
void GraphEditor::delete_unused(Value* heir) {
  while (!suspects_.empty()) {
    Value* v = suspects_.back();
    suspects_.pop_back();
    if (!is_unused(v)) continue;
    if (v->position.statement && heir != nullptr && heir->position.line == v->position.line)
      heir->position.statement = 1;
    const Value* successor = v->op == Op::Copy ? v->arg(0) : nullptr;
    reset(v, Op::Invalid);
    v->aux = successor;
    has_deleted_ = true;
  }
}

}  // namespace assay
