// Where a variable lies is unspecified, so one of the function before the pass may be put wherever one of the function
// after it is, as long as no two of a side share a place.
#include "oracle/validate/walk/stack_frame.h"

#include <algorithm>

namespace assay::validation {
namespace {

const Symbol* stack_symbol_of(const Value* v) {
  const bool has_symbol = v->block->function->info(v).aux == AuxKind::Symbol && v->aux != nullptr;
  return has_symbol && v->op != Op::Arg && v->symbol()->on_stack() ? v->symbol() : nullptr;
}

}  // namespace

std::optional<int64_t> offset_in_memory(std::span<const Transfer> transfers, std::span<const Field> fields,
                                        size_t index) {
  if (fields[index].type->fits_ssa || count_leaves(fields[index].type) == 0) return std::nullopt;
  const auto first = std::ranges::find(transfers, count_leaves(fields.first(index)), &Transfer::leaf);
  return first != transfers.end() && !first->in_register() ? std::optional<int64_t>(first->stack_offset) : std::nullopt;
}

StackFrame::StackFrame(Graph& graph, const Platform& platform, const Outline& before, const Outline& after,
                       uint32_t escaped)
    : graph_(graph), platform_(platform), escaped_(escaped) {
  constexpr int64_t area_alignment = 8;
  if (platform.marshal) platform.marshal(before.function.signature(), own);
  outgoing = graph.address(add_object(outgoing_bytes(after.function), area_alignment));
  incoming = graph.address(add_object(own.stack_bytes, area_alignment));
  place(before.function, nullptr);
  place(after.function, &before);
}

int64_t StackFrame::outgoing_bytes(const Function& f) const {
  int64_t most = 0;
  Marshalling callee;
  f.for_each_value([&](const Value* v) {
    if (f.stage == Stage::Source || !f.info(v).is_call() || !platform_.marshal || v->aux == nullptr) return;
    platform_.marshal(f.info(v).aux == AuxKind::Symbol ? v->symbol()->type : v->aux_type(), callee);
    most = std::max(most, callee.stack_bytes);
  });
  return most;
}

Term StackFrame::add_object(int64_t size, int64_t alignment) {
  const uint32_t region = regions < Graph::max_regions ? regions++ : 0;
  return graph_.objects[graph_.add_object(size, alignment, nullptr, region)].address;
}

Term StackFrame::object_for(const std::string& name, Type type) {
  const int64_t size = type->size(graph_.machine.word_size), alignment = type->alignment(graph_.machine.word_size);
  const auto [entry, is_new] = named_.try_emplace({name, size, alignment});
  if (is_new || std::ranges::count(taken_, entry->second) != 0) entry->second = add_object(size, alignment);
  graph_.spend(taken_.size() / 16);
  return taken_.emplace_back(entry->second);
}

bool StackFrame::is_passed_in_memory(const Symbol* parameter) const {
  return graph_.address(address_of(parameter)).base == incoming.base;
}

// Expanding calls gives a local to a parameter or a result whose address is taken.
void StackFrame::adopt(const Value* v, const Value* earlier) {
  const Symbol* parameter = stack_symbol_of(earlier);
  if (parameter != nullptr ? parameter->kind != SymbolKind::Parameter : earlier->op != Op::SelectNAddr) return;
  if (v->op == Op::OffPtr) v = v->arg(0);
  const Symbol* local = stack_symbol_of(v);
  const Term address = parameter != nullptr ? address_of(parameter) : address_of(earlier);
  if (local == nullptr || local->kind != SymbolKind::Local || addresses_.contains(local) ||
      graph_.address(address).base == incoming.base || std::ranges::count(taken_, address) != 0) {
    return;
  }
  const Object& object = graph_.objects[graph_.object_at(address)];
  const unsigned word_size = graph_.machine.word_size;
  if (object.size == local->type->size(word_size) && object.alignment <= local->type->alignment(word_size)) {
    addresses_[local] = taken_.emplace_back(address);
  }
}

void StackFrame::place(const Function& f, const Outline* earlier) {
  taken_.clear();
  for (const Block* block : f.blocks) {
    for (const Value* v : block->values) {
      if (earlier == nullptr || earlier->function.stage == f.stage) break;
      if (const Value* same = earlier->value(v->label)) adopt(v, same);
    }
  }
  f.for_each_value([&](const Value* v) {
    if (v->op == Op::SelectNAddr && !addresses_.contains(v)) {
      addresses_[v] = object_for("v" + std::to_string(v->label), v->arg(0)->type->fields[v->aux_int].type);
    }
    const Symbol* symbol = stack_symbol_of(v);
    if (symbol == nullptr || addresses_.contains(symbol)) return;
    std::optional<int64_t> offset;
    if (symbol->kind == SymbolKind::StackArguments && f.stage != Stage::Source) offset = 0;
    if (symbol->kind == SymbolKind::Parameter && f.stage == Stage::Source) {
      offset = offset_in_memory(own.arguments, f.signature()->fields, symbol->index);
    }
    addresses_[symbol] = offset ? graph_.term_of(incoming + *offset) : object_for("." + symbol->name, symbol->type);
  });
}

uint32_t StackFrame::region_of(const Address& address) const {
  const uint32_t region = address.object >= 0 ? graph_.objects[address.object].region : 0;
  return (escaped_ >> region & 1) != 0 ? 0 : region;
}

}  // namespace assay::validation
