// Decodes a function's entry, calls and returns into ports. Whatever their stages, caller and callee exchange leaves.
#include <fmt/core.h>

#include "oracle/interp/routine.h"

namespace assay {

Range Decoder::ports_since(size_t first) const {
  return {static_cast<uint32_t>(first), static_cast<uint32_t>(routine_->ports.size() - first)};
}

void Decoder::add_leaf_ports(Type type, uint32_t first_cell, uint32_t& leaf) {
  for_each_leaf(type, word_size_, [&](Type scalar, int64_t) {
    const auto bytes = static_cast<uint8_t>(scalar->size(word_size_));
    routine_->ports.push_back({{.leaf = leaf++, .bytes = bytes, .travel_bytes = bytes}, first_cell++});
  });
}

// cell_of(k) holds the k-th piece that travels in a register, unless the registers themselves do.
template <class CellOf>
Range Decoder::add_piece_ports(std::span<const Transfer> transfers, int32_t stack_base, CellOf cell_of) {
  const size_t first = routine_->ports.size();
  uint32_t k = 0;
  for (Transfer transfer : transfers) {
    transfer.stack_offset += stack_base;
    const uint32_t cell = !transfer.in_register() ? Routine::no_cell : allocated_ ? transfer.reg : cell_of(k++);
    routine_->ports.push_back({transfer, cell});
  }
  return ports_since(first);
}

void Decoder::decode_entry() {
  const Register context = target_.abi.closure_context;
  routine_->context_cell = allocated_ && context != no_register ? context : new_cells(1);
  if (function_->stage != Stage::Source) {
    own_.compute(target_, function_->signature());
    incoming_object_ = add_object(own_.stack_bytes, 16, nullptr);
    routine_->parameters = add_piece_ports(own_.arguments, routine_->objects[incoming_object_].offset,
                                           [&](uint32_t) { return new_cells(1); });
    return;
  }
  parameter_cells_.clear();
  uint32_t leaf = 0;
  for (const Field& parameter : function_->signature()->fields) {
    parameter_cells_.push_back(new_cells(count_leaves(parameter.type)));
    add_leaf_ports(parameter.type, parameter_cells_.back(), leaf);
  }
  routine_->parameters = ports_since(0);
}

// A parameter whose address is taken starts out holding its argument.
void Decoder::spill_parameters() {
  for (const Value* v : addressed_parameters_) {
    const Symbol* parameter = v->symbol();
    const int32_t offset = offset_of(parameter);
    add(Action::Spill, v, {parameter_cells_[parameter->index]}, reinterpret_cast<uintptr_t>(parameter->type)).aux_int =
        offset;
  }
}

void Decoder::decode_call(const Value* v) {
  const OpInfo& info = function_->info(v);
  const size_t first_argument = std::max(info.structure_index, 0);
  const size_t argument_end = v->arg_count() - (v->memory_arg() != nullptr);
  Routine::Site site;
  site.callee = info.aux == AuxKind::Symbol ? v->symbol() : nullptr;
  site.signature = site.callee != nullptr ? site.callee->type : v->aux_type();
  if (first_argument >= 1) site.code = cell(v->arg(0));
  if (first_argument >= 2) site.context = allocated_ ? routine_->context_cell : cell(v->arg(1));

  if (v->op == Op::StaticLECall || v->op == Op::ClosureLECall || v->op == Op::InterLECall) {
    size_t first = routine_->ports.size();
    uint32_t leaf = 0;
    for (size_t i = first_argument; i < argument_end; ++i) add_leaf_ports(v->arg(i)->type, cell(v->arg(i)), leaf);
    site.arguments = ports_since(first);
    first = routine_->ports.size();
    leaf = 0;
    for (const Field& result : site.signature->results) add_leaf_ports(result.type, cell(v) + leaf, leaf);
    site.results = ports_since(first);
  } else {
    const auto require = [&](bool present) {
      if (!present) throw InvalidRun{fmt::format("v{} lacks a piece that its call passes in a register", v->label)};
    };
    callee_.compute(target_, site.signature);
    site.arguments = add_piece_ports(callee_.arguments, 0, [&](uint32_t k) {
      require(first_argument + k < argument_end);
      return cell(v->arg(first_argument + k));
    });
    site.results = add_piece_ports(callee_.results, 0, [&](uint32_t k) {
      require(k < cell_count(v->type));
      return cell(v) + k;
    });
    site.stack_bytes = callee_.stack_bytes;
    routine_->bytes_above = std::max(routine_->bytes_above, site.stack_bytes);
  }
  add(Action::Call, v, {}, routine_->sites.size());
  routine_->sites.push_back(site);
}

// WB means what its runtime routine does.
void Decoder::decode_write_barrier(const Value* v) {
  Routine::Site site{.callee = runtime_module().find("runtime.gcWriteBarrier")};
  site.signature = site.callee->type;
  routine_->constants.push_back({new_cells(1), static_cast<uint64_t>(v->aux_int)});
  const auto word_port = [&](uint32_t at) {
    uint32_t leaf = 0;
    add_leaf_ports(types::uintptr, at, leaf);
    return ports_since(routine_->ports.size() - 1);
  };
  site.arguments = word_port(routine_->constants.back().cell);
  site.results = word_port(cell(v));
  add(Action::Call, v, {}, routine_->sites.size());
  routine_->sites.push_back(site);
}

void Decoder::decode_return(const Value* v) {
  const Value* results = v->arg(0);
  Routine::Site site;
  if (function_->stage == Stage::Source) {
    const size_t first = routine_->ports.size();
    uint32_t leaf = 0;
    for (const Field& result : function_->signature()->results) add_leaf_ports(result.type, cell(results) + leaf, leaf);
    site.arguments = ports_since(first);
  } else {
    site.arguments = add_piece_ports(own_.results, routine_->objects[incoming_object_].offset, [&](uint32_t k) {
      if (k >= cell_count(results->type)) {
        throw InvalidRun{fmt::format("v{} lacks a piece that is returned in a register", results->label)};
      }
      return cell(results) + k;
    });
  }
  add(Action::Return, v, {}, routine_->sites.size());
  routine_->sites.push_back(site);
}

}  // namespace assay
