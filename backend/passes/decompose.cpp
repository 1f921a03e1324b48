// Decomposition: replaces values that no register can hold by their parts.
//
// Every such value is turned into the op that makes it from its parts. Selecting from that op gives a part, so the
// whole ends up unused. The rules in rules/decompose and rules/decompose64 do this for most ops. What is here has no
// fixed number of arguments: phis, structs and named variables.
#include <fmt/core.h>

#include <utility>

#include "backend/passes/parts.h"
#include "backend/passes/pass.h"
#include "backend/rewrite/rule_book.h"
#include "backend/target/target.h"

namespace assay {
namespace {

// Each round splits the values whose type passes its test.
using TypeTest = bool(Type);
bool is_user_type(Type type) { return (type->is(TypeKind::Struct) || type->is(TypeKind::Array)) && type->fits_ssa; }
bool is_builtin_type(Type type) { return type->kind >= TypeKind::Complex && type->kind <= TypeKind::Interface; }
bool is_wide_integer(Type type) { return type->is_integer() && type->size.narrow == 8; }

// Turns `v` into the whole that is made of make_part(index, part).
template <class MakePart>
void become_whole(Value* v, MakePart&& make_part) {
  const std::span<const Field> parts = parts_of(v->type);
  std::array<Value*, TypeTable::max_ssa_fields> values{};
  for (size_t i = 0; i < parts.size(); ++i) values[i] = make_part(i, parts[i]);
  v->reset(make_op(v->type));
  for (size_t i = 0; i < parts.size(); ++i) v->add_arg(values[i]);
}

void split_phi(Value* phi) {
  const Builder builder(phi);
  become_whole(phi, [&](size_t index, const Field& part) {
    Value* part_phi = builder.add(Op::Phi, part.type);
    for (Value* arg : phi->args()) part_phi->add_arg(select_part(Builder(arg), arg, index));
    return part_phi;
  });
}

// Gives the name of each value that is made of parts to those parts.
class NameSplitter {
 public:
  explicit NameSplitter(Function& f) : f_(f), last_part_(&f.scratch), previous_part_(&f.scratch) {
    last_part_.resize(f.variables.size(), none);
    for (const Variable& variable : f.variables) link(variable.whole);
  }

  void run(TypeTest splits) {
    size_t kept = 0;
    for (size_t n = 0; n < f_.namings.size(); ++n) {
      const Naming naming = f_.namings[n];
      const Type type = naming.value->type;
      if (!splits(type) || naming.value->op != make_op(type)) {
        f_.namings[kept++] = naming;
        continue;
      }
      const std::span<const Field> parts = parts_of(type);
      for (size_t i = 0; i < parts.size(); ++i) {
        if (parts[i].type->leaf_count == 0) continue;
        f_.namings.push_back({part_variable(naming.variable, type, parts[i]), past_copies(naming.value->arg(i))});
      }
    }
    f_.namings.resize(kept);
  }

 private:
  static constexpr uint32_t none = 0xffffffff;

  // Puts the next variable on the list of the parts of `whole`.
  void link(int32_t whole) {
    const auto variable = static_cast<uint32_t>(previous_part_.size());
    previous_part_.push_back(whole < 0 ? none : std::exchange(last_part_[whole], variable));
  }

  uint32_t part_variable(uint32_t whole, Type type, const Field& part) {
    int64_t offset = part.offset(f_.word_size());
    if (type->is_integer() && !f_.target()->machine.big_endian) offset = 4 - offset;
    for (uint32_t known = last_part_[whole]; known != none; known = previous_part_[known]) {
      if (f_.variables[known].offset == offset) return known;
    }
    std::string name = f_.variables[whole].name + '.';
    name += type->is(TypeKind::Array) ? "0" : part.name;
    f_.variables.push_back({std::move(name), part.type, static_cast<int32_t>(whole), offset});
    last_part_.push_back(none);
    link(static_cast<int32_t>(whole));
    return last_part_[whole];
  }

  Function& f_;
  ArenaVector<uint32_t> last_part_, previous_part_;  // By variable.
};

void split_names(Function& f, TypeTest splits) {
  if (!f.namings.empty()) NameSplitter(f).run(splits);
}

// Splits a value that makes or takes a struct or an array by one level. Its parts are appended to its block.
void split_user_value(Value* v, unsigned word_size) {
  const Builder builder(v);
  if (v->op == Op::Store || v->op == Op::KeepAlive) {
    Value* whole = v->arg(v->arg_count() - 2);
    if (!is_user_type(whole->type)) return;
    Value* memory = v->memory_arg();
    for (size_t i = 0; i < whole->type->fields.size(); ++i) {
      const Field& field = whole->type->fields[i];
      if (field.type->leaf_count == 0) continue;
      Value* part = select_part(builder, whole, i);
      memory = v->op == Op::Store
                   ? builder.store(field.type, builder.offset(v->arg(0), field.offset(word_size)), part, memory)
                   : builder.add(Op::KeepAlive, types::mem, {part, memory});
    }
    if (memory != v->memory_arg()) memory->position = v->position;
    v->become_copy_of(memory);
  } else if (!is_user_type(v->type)) {
    return;
  } else if (v->type->leaf_count == 0) {
    v->reset(Op::Empty);
  } else if (v->op == Op::Phi) {
    split_phi(v);
  } else if (v->op == Op::Load || v->op == Op::Dereference) {
    become_whole(v, [&](size_t, const Field& field) {
      return builder.load(field.type, builder.offset(v->arg(0), field.offset(word_size)), v->arg(1));
    });
  } else if (v->op == Op::CondSelect) {
    become_whole(v, [&](size_t i, const Field& field) {
      return builder.add(Op::CondSelect, field.type,
                         {select_part(builder, v->arg(0), i), select_part(builder, v->arg(1), i), v->arg(2)});
    });
  }
}

// Replaces each selection from a made value by a copy of the part. The whole may itself be such a selection.
void fold_selections(Function& f) {
  const std::span<bool> seen = f.value_table<bool>();
  ArenaVector<Value*> stack(&f.scratch);
  const auto push = [&](Value* v) {
    if (f.info(v).structure != Structure::Part || std::exchange(seen[v->id], true)) return false;
    stack.push_back(v);
    return true;
  };
  f.for_each_value([&](Value* v) {
    push(v);
    while (!stack.empty()) {
      Value* selector = stack.back();
      Value* whole = past_copies(selector->arg(0));
      if (push(whole)) continue;
      stack.pop_back();
      if (f.info(whole).structure == Structure::Make) selector->become_copy_of(whole->arg(selected_index(selector)));
    }
  });
}

bool has_value_of(const Function& f, TypeTest test) {
  return std::ranges::any_of(f.blocks, [&](const Block* block) {
    return std::ranges::any_of(block->values, [&](const Value* v) { return test(v->type); });
  });
}

void split_by_rules(Function& f, PassContext& context, RuleSet rules, TypeTest splits) {
  if (!has_value_of(f, splits)) return;
  f.for_each_value([&](Value* v) {
    if (v->op == Op::Phi && splits(v->type)) split_phi(v);
  });
  if (f.namings.empty()) return context.rewriter.rewrite(f, rules, context.pass);
  // The rewriter would delete a named value as soon as its users had its parts.
  Value* hold = f.entry()->add(Op::Hold, types::void_);
  for (const Naming& naming : f.namings) {
    if (splits(naming.value->type)) hold->add_arg(naming.value);
  }
  context.rewriter.rewrite(f, rules, context.pass);
  split_names(f, splits);
  hold->invalidate();
  f.sweep();
}

}  // namespace

// Arguments and the results of calls stay whole until calls are expanded.
void decompose_user(Function& f, PassContext& /*context*/) {
  if (!has_value_of(f, is_user_type)) return;
  for (Block* block : f.blocks) {
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (size_t i = 0; i < block->values.size(); ++i) split_user_value(block->values[i], f.word_size());
  }
  fold_selections(f);
  eliminate_copies(f);
  split_names(f, is_user_type);
}

void decompose_builtin(Function& f, PassContext& context) {
  decompose_user(f, context);
  split_by_rules(f, context, RuleSet::Decompose, is_builtin_type);
}

void decompose_64(Function& f, PassContext& context) {
  if (f.word_size() == 8) return;
  f.for_each_value([&](const Value* v) {
    switch (v->op) {
      case Op::AtomicLoad64:
      case Op::AtomicStore64:
      case Op::AtomicExchange64:
      case Op::AtomicAdd64:
      case Op::AtomicCompareAndSwap64:
        throw InputError(fmt::format("{}: {} needs a 64-bit target, and {} is 32-bit", f.symbol->name, f.info(v).name,
                                     f.target()->name()));
      default: break;
    }
  });
  split_by_rules(f, context, RuleSet::Decompose64, is_wide_integer);
}

}  // namespace assay
