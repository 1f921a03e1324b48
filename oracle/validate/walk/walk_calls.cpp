// Entries, calls and returns. Whatever its stage, a function is seen to exchange leaves; the convention says where an
// expanded one has them. A callee may do anything to the heap, and need not return.
#include <algorithm>

#include "oracle/validate/walk/walker.h"

namespace assay::validation {
namespace {

const Value* copied(const Value* v) {
  while (v->op == Op::Copy) v = v->arg(0);
  return v;
}

}  // namespace

const Marshalling& Walker::marshalling_for(Type signature) {
  if (attempt_.setting.platform.marshal) attempt_.setting.platform.marshal(signature, callee_);
  return callee_;
}

Term Walker::piece_of(std::span<const Term> leaves, const Transfer& transfer) {
  const Term leaf = leaves[transfer.leaf];
  return graph_.width(leaf) == 1 ? leaf : graph_.slice(leaf, transfer.shift, 8 * transfer.bytes);
}

// Puts in memory the leaves that travel there. A receiver may not trust the bits above one, so those bytes stay as the
// memory has them.
void Walker::scatter(std::span<const Transfer> transfers, std::span<const Term> leaves, const Address& area,
                     Leaves& memory) {
  Term& region = memory[frame_.region_of(area)];
  for (const Transfer& transfer : transfers) {
    if (transfer.in_register()) continue;
    const int64_t skipped = graph_.machine.big_endian ? transfer.travel_bytes - transfer.bytes : 0;
    region = attempt_.memories.store(region, area + (transfer.stack_offset + skipped),
                                     graph_.as_byte(piece_of(leaves, transfer)));
  }
}

Walker::Leaves Walker::gather(std::span<const Transfer> transfers, std::span<Value* const> registers,
                              const Address& area, const Leaves& memory) {
  Leaves leaves;
  for (const Transfer& transfer : transfers) {
    if (transfer.in_register() && registers.empty()) throw GiveUp{"a call lacks a piece that is in a register", true};
    const Term sent = transfer.in_register()
                          ? read(registers[0], 8 * transfer.travel_bytes)
                          : attempt_.memories.load(memory[frame_.region_of(area)], area + transfer.stack_offset,
                                                   transfer.travel_bytes);
    registers = registers.subspan(transfer.in_register());
    const Term part = graph_.slice(sent, 0, 8 * transfer.bytes);
    side_.require(site_, graph_.equal(sent, graph_.resize(part, graph_.width(sent), transfer.sign_extended)));
    leaves.resize(std::max<size_t>(leaves.size(), transfer.leaf + 1), Term::None);
    Term& leaf = leaves[transfer.leaf];
    leaf = leaf == Term::None ? part : transfer.shift != 0 ? graph_.join(part, leaf) : graph_.join(leaf, part);
  }
  return leaves;
}

void Walker::enter_function() {
  if (f_.stage != Stage::Source && !attempt_.setting.platform.marshal) {
    throw GiveUp{"its calls are expanded, and the calling convention is not known", true};
  }
  entry_memory_ = attempt_.entry_memory;
  scatter(frame_.own.arguments, attempt_.arguments, frame_.incoming, entry_memory_);
  std::vector<const Value*> addressed;
  f_.for_each_value([&](const Value* v) {
    if (v->op == Op::SelectNAddr) addressed_results_[copied(v->arg(0))].push_back(v);
    if (v->op != Op::LocalAddr || v->aux == nullptr || v->symbol()->kind != SymbolKind::Parameter) return;
    if (std::ranges::count(addressed, v->aux, &Value::aux) == 0) addressed.push_back(v);
  });
  std::ranges::sort(addressed, {}, [](const Value* v) { return v->symbol()->index; });
  for (const Value* v : addressed) {
    const Symbol* parameter = v->symbol();
    if (f_.stage != Stage::Source || frame_.is_passed_in_memory(parameter)) continue;
    site_ = {v, 0, all_paths};
    const size_t first = count_leaves(f_.signature()->fields.first(parameter->index));
    store_leaves(entry_memory_, graph_.address(frame_.address_of(parameter)), parameter->type,
                 std::span(attempt_.arguments).subspan(first));
  }
}

void Walker::read_argument(const Value* v) {
  if (v->op == Op::GetClosurePtr) return made_.push_back(attempt_.closure);
  if (v->op != Op::Arg) {
    for (const Transfer& transfer : frame_.own.arguments) {
      if (transfer.piece != v->aux_int || !transfer.in_register()) continue;
      return made_.push_back(fitted(piece_of(attempt_.arguments, transfer), v->type));
    }
  } else if (f_.stage == Stage::Source) {
    const Symbol* parameter = v->symbol();
    size_t skipped = 0;
    for_each_leaf(parameter->type, word_size_, [&](Type, int64_t offset) { skipped += offset < v->aux_int; });
    if (skipped + count_leaves(v->type) <= count_leaves(parameter->type)) {
      size_t next = count_leaves(f_.signature()->fields.first(parameter->index)) + skipped;
      return for_each_leaf(v->type, word_size_,
                           [&](Type leaf, int64_t) { made_.push_back(fitted(attempt_.arguments[next++], leaf)); });
    }
  }
  throw GiveUp{"v" + std::to_string(v->label) + " names no argument", true};
}

void Walker::meet(Event& event) {
  if (event.paths == no_paths) return;
  for (Term& operand : event.operands) {
    expose(operand);
    operand = graph_.as_byte(operand);
  }
  side_.meet(event);
  if (audit_) audit_->forget(event.paths);
}

void Walker::panic(PanicKind kind, const Value* v, Paths paths) {
  Event event{
      .kind = Event::Kind::Panic, .paths = paths, .where = v, .heap = memory_of(v->memory_arg())[0], .panic = kind};
  meet(event);
  here_ = guards_.both(here_, ~paths);
}

// Gives the leaves of the results. The first three outputs are whether it returns, the heap and the area of arguments.
Walker::Leaves Walker::make_call(Event& event, Leaves& memory) {
  event.heap = memory[0];
  event.outputs = {graph_.fresh(1), graph_.fresh(0), graph_.fresh(0)};
  for (const Field& result : event.signature->results) {
    for_each_leaf(result.type, word_size_, [&](Type leaf, int64_t) {
      graph_.spend(16);
      event.outputs.push_back(graph_.fresh(leaf->is_bool() ? 1 : bits_of(leaf)));
    });
  }
  if (event.callee != nullptr && event.callee->panic) {
    panic(*event.callee->panic, event.where, here_);
  } else {
    meet(event);
  }
  site_.paths = here_ = guards_.both(here_, guards_.of(event.outputs[0]));
  memory[frame_.region_of(frame_.outgoing)] = event.outputs[2];
  memory[0] = event.outputs[1];
  return {event.outputs.begin() + 3, event.outputs.end()};
}

void Walker::call(const Value* v) {
  if (v->memory_arg() == nullptr) return call_routine(v);
  Leaves memory = memory_of(v->memory_arg());
  const OpInfo& info = f_.info(v);
  const bool is_barrier = info.structure == Structure::WriteBarrier;
  if (is_barrier && audit_) {
    made_ = {audit_->make_room(site_, v->aux_int)};
    made_.insert(made_.end(), memory.begin(), memory.end());
    return;
  }
  Event event{.kind = Event::Kind::Call, .paths = here_, .where = v};
  event.callee = is_barrier                    ? attempt_.setting.platform.barrier_room
                 : info.aux == AuxKind::Symbol ? v->symbol()
                                               : nullptr;
  event.signature = event.callee != nullptr ? event.callee->type : info.aux == AuxKind::Type ? v->aux_type() : nullptr;
  if (event.signature == nullptr) throw GiveUp{"the signature of what " + info.name + " calls is not known", true};
  const size_t leading = is_barrier ? 0 : std::max(info.structure_index, 0);
  const std::span<Value* const> arguments = v->args().subspan(leading, v->arg_count() - leading - 1);
  const Marshalling& callee = marshalling_for(event.signature);
  const bool is_expanded = f_.stage != Stage::Source && !is_barrier;
  if (is_expanded) {
    event.operands = gather(callee.arguments, arguments, frame_.outgoing, memory);
  } else {
    for (const Value* argument : arguments) append(argument, argument->type, event.operands);
    if (is_barrier) event.operands.push_back(graph_.word(v->aux_int));
  }
  for (const Value* pointer : v->args().first(leading)) event.operands.push_back(read(pointer, graph_.word_bits));

  const Leaves results = make_call(event, memory);
  scatter(callee.results, results, frame_.outgoing, memory);
  if (!is_expanded) made_ = results;
  for (const Transfer& transfer : callee.results) {
    if (is_expanded && transfer.in_register()) made_.push_back(piece_of(results, transfer));
  }
  for (const Value* selector : addressed_results_[v]) {
    const std::span<const Field> fields = event.signature->results;
    const Type type = fields[selector->aux_int].type;
    const Address to = graph_.address(frame_.address_of(selector));
    if (const std::optional<int64_t> offset = offset_in_memory(callee.results, fields, selector->aux_int)) {
      const Term area = memory[frame_.region_of(frame_.outgoing)];
      Term& region = memory[frame_.region_of(to)];
      region = attempt_.memories.copy(region, to, area, frame_.outgoing + *offset, type->size(word_size_));
    } else {
      store_leaves(memory, to, type, std::span(results).subspan(count_leaves(fields.first(selector->aux_int))));
    }
  }
  made_.insert(made_.end(), memory.begin(), memory.end());
  if (made_.size() != leaf_count(v->type)) throw GiveUp{"a call's type does not follow from its signature", true};
}

void Walker::call_routine(const Value* v) {
  const auto& routine_op = attempt_.setting.platform.routine_op;
  const Op op = routine_op && v->op == Op::RuntimeCall ? routine_op(v->symbol()) : Op::Invalid;
  if (op == Op::Invalid) throw GiveUp{"v" + std::to_string(v->label) + " calls a routine with no known meaning", true};
  const Marshalling& callee = marshalling_for(v->symbol()->type);
  apply(op, v, gather(callee.arguments, v->args(), frame_.outgoing, entry_memory_));
  const Leaves results = std::exchange(made_, {});
  for (const Transfer& transfer : callee.results) made_.push_back(piece_of(results, transfer));
}

void Walker::leave_function(const Value* results) {
  const Leaves memory = memory_of(results);
  Event event{.kind = Event::Kind::Return, .paths = here_, .where = site_.value, .heap = memory[0]};
  if (f_.stage == Stage::Source) {
    const std::span<const Term> leaves = leaves_of(results);
    event.operands.assign(leaves.begin(), leaves.end() - frame_.regions);
  } else {
    const Value* tuple = copied(results);
    const size_t count = tuple->op == Op::MakeResult ? tuple->arg_count() - 1 : 0;
    event.operands = gather(frame_.own.results, tuple->args().first(count), frame_.incoming, memory);
  }
  meet(event);
}

}  // namespace assay::validation
