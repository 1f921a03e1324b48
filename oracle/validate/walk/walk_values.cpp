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

// Gives something that is known to hold of the addresses.
Term Walker::apply_to_memory(const Value* v, const TermNode& node, std::span<const Term> operands, Leaves& memory) {
  const OpInfo& info = f_.info(v);
  if (node.kind == Store) {
    const int64_t size = graph_.width(operands[2]) / 8;
    const int64_t alignment = info.has_effect && is_generic(v->op) ? size : alignment_for(size, false);
    store(memory, graph_.address(operands[1]), operands[2], alignment);
    return graph_.boolean(true);
  }
  const Term count = graph_.canonical_sum(operands.back());  // It may be the distance between two addresses.
  if (!graph_.is_constant(count)) throw GiveUp{info.name + " writes an unknown number of bytes", true};
  const auto size = static_cast<int64_t>(graph_[count].immediate);
  const Type type = info.aux == AuxKind::Type ? v->aux_type() : nullptr;
  const int64_t alignment = type != nullptr ? alignment_for(type->alignment(word_size_), false) : 1;
  const Address to = place(graph_.address(operands[1]), size, alignment, true, type);
  Term& region = memory[frame_.region_of(to)];
  const Term before = region;
  Term known = graph_.boolean(true);
  if (node.kind == ZeroBytes) {
    region = attempt_.memories.zero(region, to, size);
  } else {
    const Address from = place(graph_.address(operands[2]), size, alignment, false);
    region = attempt_.memories.copy(region, to, memory[frame_.region_of(from)], from, size);
    if (attempt_.memories.are_apart(to, from) || frame_.region_of(to) != frame_.region_of(from)) {
      const Term ahead = graph_.at_most(operands[3], graph_.subtract(operands[1], operands[2]));
      known = graph_.both(ahead, graph_.at_most(operands[3], graph_.subtract(operands[2], operands[1])));
    } else if (is_before_ && (v->op == Op::Move || v->op == Op::MoveValue)) {
      attempt_.judge.assume_same_or_apart(site_.paths, to, from, size);
    }
  }
  if (audit_) audit_->check_write(site_, to, size, type, before, region);
  return known;
}

int64_t Walker::alignment_for(int64_t size, bool is_float) const {
  const bool is_free = graph_.machine.unaligned_access && !(is_float && word_size_ == 4);
  return is_free ? 1 : std::clamp<int64_t>(size, 1, word_size_);
}

Address Walker::place(const Address& address, int64_t size, int64_t alignment, bool writes, Type type) {
  if (size == 0) return address;
  Access access{address, size, alignment, writes, site_.paths, type};
  side_.access(site_, access);
  const int32_t object = access.address.object;
  const uint32_t own = object >= 0 ? graph_.regions_in(graph_.objects[object].address) : 0;
  attempt_.setting.escaped |= graph_.regions_in(access.address.base) & ~own;
  return access.address;
}

Term Walker::load(const Leaves& memory, const Address& address, int64_t size, int64_t alignment) {
  if (const Term flag = audit_ ? audit_->flag_at(address, size) : Term::None; flag != Term::None) return flag;
  const Address from = place(address, size, alignment, false);
  return attempt_.memories.load(memory[frame_.region_of(from)], from, size);
}

void Walker::store(Leaves& memory, const Address& address, Term value, int64_t alignment, Type type) {
  if (audit_ && audit_->logs(site_, address, value)) return;
  expose(value);
  const Address to = place(address, graph_.width(value) / 8, alignment, true, type);
  Term& region = memory[frame_.region_of(to)];
  region = attempt_.memories.store(region, to, value);
}

void Walker::store_leaves(Leaves& memory, const Address& address, Type type, std::span<const Term> leaves) {
  size_t next = 0;
  for_each_leaf(type, word_size_, [&](Type leaf, int64_t offset) {
    const Term value = resized(leaves[next++], bits_of(leaf));
    store(memory, address + offset, value, alignment_for(leaf->size(word_size_), leaf->is_float()), leaf);
  });
}

// A value that does not fit SSA is copied, padding and all, and its bools are only bytes.
void Walker::load_value(const Value* v) {
  const Leaves memory = memory_of(v->memory_arg());
  Address address = graph_.address(read(v->arg(0), graph_.word_bits));
  if (!v->type->fits_ssa) {
    address = place(address, v->type->size(word_size_), alignment_for(v->type->alignment(word_size_), false), false);
  }
  for_each_leaf(v->type, word_size_, [&](Type leaf, int64_t offset) {
    const int64_t size = leaf->size(word_size_);
    if (!v->type->fits_ssa) {
      return made_.push_back(attempt_.memories.load(memory[frame_.region_of(address)], address + offset, size));
    }
    const Term bits = load(memory, address + offset, size, alignment_for(size, leaf->is_float()));
    made_.push_back(leaf->is_bool() ? graph_.slice(bits, 0, 1) : bits);
    if (leaf->is_bool()) side_.require(site_, graph_.equal(graph_.as_byte(made_.back()), bits));
  });
}

void Walker::store_value(const Value* v) {
  Leaves value;
  append(v->arg(1), v->aux_type(), value);
  made_ = memory_of(v->memory_arg());
  const Address address = graph_.address(read(v->arg(0), graph_.word_bits));
  const Term heap = made_[0];
  store_leaves(made_, address, v->aux_type(), value);
  if (audit_) audit_->check_write(site_, address, v->aux_type()->size(word_size_), v->aux_type(), heap, made_[0]);
}

// Before the pass, the variable may keep its bytes, and so it does if it keeps them afterward.
void Walker::forget_variable(const Value* v) {
  made_ = memory_of(v->memory_arg());
  const Value* later = other_.value(v->label);
  if (v->aux == nullptr || !v->symbol()->on_stack() || (is_before_ && (later == nullptr || later->op != v->op))) return;
  const Address address = graph_.address(frame_.address_of(v->symbol()));
  Term& region = made_[frame_.region_of(address)];
  region = attempt_.memories.copy(region, address, junk(0), address, v->symbol()->type->size(word_size_));
}

// Offsets keep a pointer in its object, and so never make it nil.
void Walker::assume_offsets_keep_pointer(const Value* pointer, unsigned depth) {
  if (!is_before_ || slots_[pointer->id].time == 0) return;
  const Value* base = pointer;
  while ((base->op == Op::OffPtr || base->op == Op::AddPtr || base->op == Op::Copy) &&
         base->arg(0)->type->is_pointer()) {
    base = base->arg(0);
  }
  // In a loop that is unrolled, the two may have their terms from different iterations.
  const bool is_current = slots_[base->id].visits == 1 || (base->block == site_.value->block && depth != 0);
  if (base != pointer && is_current) {
    const Term is_object = graph_.nonzero(leaves_of(base)[0]);
    attempt_.judge.assume(slots_[pointer->id].paths, graph_.implies(is_object, graph_.nonzero(leaves_of(pointer)[0])));
  }
  if (base->op != Op::Phi || depth == 0) return;
  for (const Value* argument : base->args()) {
    if (slots_[argument->id].time < slots_[base->id].time) assume_offsets_keep_pointer(argument, depth - 1);
  }
}

void Walker::check_nil(const Value* v) {
  assume_offsets_keep_pointer(v->arg(0), 1);
  const Term pointer = read(v->arg(0), graph_.word_bits);
  const Paths is_nil = guards_.both(site_.paths, ~guards_.of(graph_.nonzero(pointer)));
  panic(PanicKind::Nil, v, guards_.both(here_, is_nil));
  site_.paths = guards_.both(site_.paths, ~is_nil);
  if (v->type != types::void_) made_.push_back(pointer);
}

}  // namespace assay::validation
