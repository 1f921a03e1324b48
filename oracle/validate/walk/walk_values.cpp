// Ops. A value's term is as wide as its type, and each use that reads more of its register gets junk of its own.
#include <algorithm>

#include "backend/lang/queries.h"
#include "oracle/validate/walk/walker.h"

namespace assay::validation {

using enum TermKind;

void Walker::start(const Value* v, Paths paths) {
  graph_.spend(8);
  Slot& slot = slots_[v->id];
  site_ = {v, slot.visits++, paths};
  slot.whole = Term::None;
  made_.clear();
}

void Walker::define(const Value* v) {
  side_.define(site_, made_);
  Slot& slot = slots_[v->id];
  slot = {static_cast<uint32_t>(leaves_.size()),
          static_cast<uint32_t>(made_.size()),
          ++time_,
          slot.visits,
          site_.paths,
          slot.whole,
          slot.with_pointers};
  leaves_.insert(leaves_.end(), made_.begin(), made_.end());
}

std::span<const Term> Walker::leaves_of(const Value* v) const {
  return std::span(leaves_).subspan(slots_[v->id].first, slots_[v->id].count);
}

Walker::Leaves Walker::memory_of(const Value* v) const {
  const std::span<const Term> leaves = leaves_of(v).last(frame_.regions);
  return {leaves.begin(), leaves.end()};
}

size_t Walker::leaf_count(Type type) const {
  return count_leaves(type) + (type->gives_memory() ? frame_.regions - 1 : 0);
}

unsigned Walker::bits_of(Type scalar) const { return scalar->is_flags() ? 64 : 8 * scalar->size(word_size_); }

Term Walker::junk(unsigned width) {
  return graph_.junk(uint64_t{site_.value->label} << 32 | junk_counts_[site_.value->label]++, width);
}

Term Walker::resized(Term term, unsigned width) {
  if (width > 1) term = graph_.as_byte(term);
  const unsigned own = graph_.width(term);
  return width <= own ? graph_.slice(term, 0, width) : graph_.join(junk(width - own), term);
}

Term Walker::fitted(Term term, Type type) {
  return type->is_bool() && graph_.width(term) == 1 ? term : resized(term, bits_of(type));
}

// A spill may extend a value by its type, so the bits above it are known only if the op leaves them so too.
Term Walker::read(const Value* v, unsigned width) {
  const Term term = leaves_of(v)[0], whole = slots_[v->id].whole;
  if (whole != Term::None && width > bits_of(v->type) && width <= graph_.width(whole)) {
    const bool is_signed = v->type->is_signed() && !attempt_.setting.platform.reloads_with_zeros;
    const Term extended = graph_.resize(graph_.slice(whole, 0, bits_of(v->type)), graph_.width(whole), is_signed);
    const bool may_be_trusted = attempt_.setting.before.has_machine_ops || f_.stage >= Stage::Lowered;
    const Effort effort = may_be_trusted ? attempt_.at_most(Effort::Glance) : Effort::Syntax;
    if (attempt_.judge.refines(whole, extended, all_paths, effort)) {
      return graph_.resize(graph_.as_byte(term), width, is_signed);
    }
  }
  return resized(term, width);
}

// Appends the leaves of `v`, as a value of that type.
void Walker::append(const Value* v, Type type, Leaves& leaves) {
  const std::span<const Term> own = leaves_of(v);
  if (own.size() != leaf_count(type)) throw GiveUp{"a value is used as another type than its own", true};
  if (type->is_scalar() && !(type->is_bool() && graph_.width(own[0]) == 1)) {
    leaves.push_back(read(v, bits_of(type)));
  } else {
    leaves.insert(leaves.end(), own.begin(), own.end());
  }
}

void Walker::compute(const Value* v) {
  const OpInfo& info = f_.info(v);
  switch (info.structure) {
    case Structure::None: break;
    case Structure::Copy: return append(v->arg(0), v->type, made_);
    case Structure::Make:
      for (const Value* part : v->args()) append(part, part->type, made_);
      return;
    case Structure::Part: {
      const Type whole = v->arg(0)->type;
      const size_t field = info.structure_index >= 0 ? info.structure_index : v->aux_int;
      size_t first = whole->is(TypeKind::Array) ? field * count_leaves(whole->element) : 0;
      for (size_t i = 0; !whole->is(TypeKind::Array) && i < field; ++i) first += leaf_count(whole->fields[i].type);
      const std::span<const Term> leaves = leaves_of(v->arg(0)).subspan(first, leaf_count(v->type));
      made_.assign(leaves.begin(), leaves.end());
      if (v->type->is_scalar()) made_[0] = fitted(made_[0], v->type);
      return;
    }
    case Structure::Zero:
      return for_each_leaf(v->type, word_size_, [&](Type leaf, int64_t) {
        graph_.spend(1);
        made_.push_back(graph_.constant(leaf->is_bool() ? 1 : bits_of(leaf), 0));
      });
    case Structure::Choose: {
      Leaves others;
      append(v->arg(0), v->type, made_);
      append(v->arg(1), v->type, others);
      const Term condition = read(v->arg(2), 1);
      for (size_t i = 0; i < made_.size(); ++i) {
        const bool is_mixed = graph_.width(made_[i]) != graph_.width(others[i]);
        if (is_mixed) others[i] = graph_.as_byte(others[i]);
        made_[i] = graph_.choose(condition, is_mixed ? graph_.as_byte(made_[i]) : made_[i], others[i]);
      }
      return;
    }
    case Structure::Load: return load_value(v);
    case Structure::Store: return store_value(v);
    case Structure::String:
      made_.push_back(aux_input(v, graph_.word_bits));
      return made_.push_back(graph_.word(v->symbol() != nullptr ? v->symbol()->type->length : 0));
    case Structure::Argument: return read_argument(v);
    case Structure::EntryMemory: made_ = entry_memory_; return;
    case Structure::StackPointer: return made_.push_back(frame_.outgoing.base);
    case Structure::NilCheck: return check_nil(v);
    case Structure::Call:
    case Structure::WriteBarrier: return call(v);
    case Structure::ResultAddress: return made_.push_back(frame_.address_of(v));
    case Structure::Panic:
      made_ = memory_of(v->memory_arg());
      if (v->op == Op::Panic) return panic(static_cast<PanicKind>(v->aux_int), v, here_);
      return panic(v->aux_int == 0 || v->aux_int == 1 ? PanicKind::Index : PanicKind::Slice, v, here_);
    case Structure::Phi:
    case Structure::Control: return;
  }
  if (v->op == Op::VarDef) return forget_variable(v);
  if (v->op == Op::IsNonNil) assume_offsets_keep_pointer(v->arg(0), 1);
  if (v->arg_count() != info.parameters.size()) throw GiveUp{info.name + " has no meaning", true};
  Leaves operands;
  for (size_t i = 0; i < v->arg_count(); ++i) {
    const Operand operand = info.parameters[i].operand;
    const unsigned width = operand_bits(operand, word_size_);
    if (operand == Operand::Integer) {
      operands.push_back(graph_.fit(read(v->arg(i), bits_of(v->arg(i)->type)), 64));
    } else {
      operands.push_back(width == 0 ? Term::None : read(v->arg(i), width));
    }
  }
  apply(v->op, v, operands);
  if (made_.size() != 1 || !v->type->is_scalar()) return;
  const Term whole = std::exchange(made_[0], fitted(made_[0], v->type));
  if (!v->type->is_float() && !graph_.is_partly_specified(made_[0]) && graph_.width(whole) > bits_of(v->type)) {
    slots_[v->id].whole = whole;
  }
}

// A local's symbol stands for its offset from SP.
Term Walker::aux_input(const Value* v, unsigned width) {
  const AuxKind kind = f_.info(v).aux;
  if (v->aux == nullptr || kind == AuxKind::Type) return graph_.constant(width, reinterpret_cast<uintptr_t>(v->aux));
  if (v->symbol()->on_stack()) return graph_.subtract(frame_.address_of(v->symbol()), frame_.outgoing.base);
  const int32_t object = graph_.object_of(v->symbol());
  return graph_.objects[object].address;
}

Term Walker::ask_host(const Meaning& meaning, const TermNode& query, std::span<const Term> operands) {
  const std::string_view name = meaning.graph.query_name(query);
  const QueryFunction answer = find_query(name);
  if (answer == nullptr || !std::ranges::all_of(operands, [&](Term operand) { return graph_.is_constant(operand); })) {
    throw GiveUp{"the meaning of " + f_.info(site_.value).name + " asks for " + std::string(name), true};
  }
  std::array<uint64_t, 4> values{};
  std::ranges::transform(operands, values.begin(), [&](Term operand) { return graph_[operand].immediate; });
  return graph_.constant(query.width, answer({.machine = graph_.machine}, values.data()));
}

// Appends the op's results to `made_`. Inside its meaning, a memory is a number among the memories so far.
void Walker::apply(Op op, const Value* v, std::span<const Term> operands) {
  const Meaning& meaning = attempt_.setting.meanings.of(op);
  std::vector<Leaves> memories;
  if (v->memory_arg() != nullptr) memories.push_back(memory_of(v->memory_arg()));
  Leaves roots = meaning.results;
  roots.insert(roots.end(), {meaning.precondition, meaning.specified});
  Term given = graph_.boolean(true);
  copies_.resize(meaning.graph.size());
  const auto copy = [&](Term term) -> Term& { return copies_[static_cast<size_t>(term)]; };
  const auto input = [&](const TermNode& node) {
    if (node.width == 0) return Term{0};
    switch (node.immediate) {
      case Meaning::aux_int_input: return graph_.constant(node.width, op == v->op ? v->aux_int : 0);
      case Meaning::aux_input: return aux_input(v, node.width);
      case Meaning::type_input: return graph_.constant(node.width, reinterpret_cast<uintptr_t>(v->type));
      default: return operands[node.immediate - Meaning::first_argument];
    }
  };

  for (const Term term : meaning.graph.reachable(roots)) {
    const TermNode& node = meaning.graph[term];
    std::array<Term, 4> storage{};
    std::ranges::transform(node.operands(), storage.begin(), copy);
    const std::span<const Term> parts(storage.data(), node.operand_count);
    if (node.kind == Input || node.kind == Arbitrary || node.kind == Query) {
      copy(term) = node.kind == Input   ? input(node)
                   : node.kind == Query ? ask_host(meaning, node, parts)
                                        : junk(node.width);
    } else if (node.kind == Load) {
      const int64_t size = node.width / 8;
      copy(term) = load(memories[static_cast<size_t>(parts[0])], graph_.address(parts[1]), size,
                        f_.info(v).has_effect && is_generic(op) ? size : alignment_for(size, false));
    } else if (node.kind > Load) {
      Leaves memory = memories[static_cast<size_t>(parts[0])];
      given = graph_.both(given, apply_to_memory(v, node, parts, memory));
      copy(term) = static_cast<Term>(memories.size());
      memories.push_back(std::move(memory));
    } else {
      copy(term) = graph_.build(node, parts);
      const uint32_t stack_pointer = graph_.regions_in(frame_.outgoing.base);
      if (node.kind == Add && node.width == graph_.word_bits && (graph_.regions_in(copy(term)) & stack_pointer) != 0) {
        copy(term) = graph_.canonical_sum(copy(term));
      }
    }
  }

  const Term precondition = copy(meaning.precondition), specified = copy(meaning.specified);
  if (!graph_.is_true(precondition) && !guards_.implies(guards_.of(given), guards_.of(precondition))) {
    side_.require(site_, precondition);
  }
  for (const Term result : meaning.results) {
    if (meaning.graph.width(result) == 0) {
      const Leaves& memory = memories[static_cast<size_t>(copy(result))];
      made_.insert(made_.end(), memory.begin(), memory.end());
    } else {
      const bool is_cut = !graph_.is_true(specified) && v->type->is_scalar();
      made_.push_back(graph_.specified_if(specified, is_cut ? fitted(copy(result), v->type) : copy(result)));
    }
  }
}

}  // namespace assay::validation
