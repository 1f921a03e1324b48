// Verifies a function's graph: edges, membership, use counts, dominance, and what its stage promises.
#include <fmt/core.h>

#include "backend/ir/verifier.h"
#include "backend/ir/verifier/checks.h"

namespace assay {
namespace {

void verify_edges(const Function& f) {
  const std::span<const Block*> members = f.block_table<const Block*>();
  for (const Block* block : f.blocks) {
    if (members[block->id] != nullptr) throw CompilerFault("the block is listed twice", block->terminator);
    members[block->id] = block;
  }
  if (!f.entry()->predecessors.empty()) {
    throw CompilerFault("the entry block cannot be a successor", f.entry()->predecessor()->terminator);
  }
  for (const Block* block : f.blocks) {
    const auto check = [&](const auto& edges, auto Block::* far_edges) {
      for (uint32_t i = 0; i < edges.size(); ++i) {
        const auto [other, index] = edges[i];
        const auto& back = other->*far_edges;
        if (members[other->id] != other || index >= back.size() || back[index].block != block ||
            back[index].index != i) {
          throw CompilerFault(fmt::format("b{} and b{} disagree about their edge", block->label, other->label),
                              block->terminator);
        }
      }
    };
    check(block->successors, &Block::predecessors);
    check(block->predecessors, &Block::successors);
    const OpInfo& kind = f.info(block->terminator);
    if (!kind.is_block) throw CompilerFault("a block must end in a block kind", block->terminator);
    const bool many = kind.successors == OpInfo::many_successors;
    if (many ? block->successors.empty() : std::ssize(block->successors) != kind.successors) {
      throw CompilerFault(fmt::format("{} needs {} successor{}, not {}", kind.name, many ? 1 : kind.successors,
                                      many                   ? " or more"
                                      : kind.successors == 1 ? ""
                                                             : "s",
                                      block->successors.size()),
                          block->terminator);
    }
  }
}

void verify_uses(const Function& f) {
  const std::span<const Value*> members = f.value_table<const Value*>();
  const std::span<int32_t> uses = f.value_table<int32_t>();
  for (const Block* block : f.blocks) {
    for (const Value* value : block->values) {
      if (value->op == Op::Invalid || f.info(value).is_block) throw CompilerFault("this is not a value", value);
      if (value->block != block || members[value->id] != nullptr)
        throw CompilerFault("the value is in the wrong block", value);
      members[value->id] = value;
    }
  }
  f.for_each_value([&](const Value* value) {
    for (const Value* arg : value->args()) {
      if (members[arg->id] != arg) throw CompilerFault(fmt::format("v{} has been deleted", arg->label), value);
      ++uses[arg->id];
    }
  });
  f.for_each_value([&](const Value* value) {
    if (uses[value->id] != value->uses) {
      throw CompilerFault(fmt::format("the value has {} uses, but counts {}", uses[value->id], value->uses), value);
    }
  });
  for (const Naming& naming : f.namings) {
    if (naming.variable >= f.variables.size() || members[naming.value->id] != naming.value) {
      throw CompilerFault("a variable names a deleted value", naming.value);
    }
  }
}

void verify_dominance(const Function& f) {
  const DominatorTree& dominators = f.dominators();
  f.for_each_value([&](const Value* value) {
    for (size_t i = 0; i < value->arg_count(); ++i) {
      const Block* user = value->op == Op::Phi ? value->block->predecessor(i) : value->block;
      const Value* arg = value->arg(i);
      if (dominators.reachable(user) && !dominators.dominates(arg->block, user)) {
        throw CompilerFault(
            fmt::format("v{}, in b{}, does not dominate its use in b{}", arg->label, arg->block->label, user->label),
            value);
      }
    }
  });
}

// The first and the last stage at which an op may appear.
std::pair<Stage, Stage> stages_of(Op op, const OpInfo& info) {
  switch (op) {
    case Op::StoreReg:
    case Op::LoadReg: return {Stage::Allocated, Stage::Allocated};
    case Op::ArgIntReg:
    case Op::ArgFloatReg:
    case Op::StaticCall:
    case Op::ClosureCall:
    case Op::InterCall:
    case Op::RuntimeCall: return {Stage::Expanded, Stage::Allocated};
    case Op::Arg:
    case Op::StaticLECall:
    case Op::ClosureLECall:
    case Op::InterLECall:
    case Op::Dereference:
    case Op::SelectNAddr:
    case Op::Panic:
    case Op::PanicBounds: return {Stage::Source, Stage::Source};
    default:
      if (!is_generic(op)) return {Stage::Expanded, Stage::Allocated};
      return {Stage::Source, info.pseudo ? Stage::Allocated : Stage::Expanded};
  }
}

void verify_location(const Function& f, const Value* value) {
  const Location& location = f.locations[value->id];
  if (location.slot != nullptr && !location.slot->on_stack())
    throw CompilerFault("a location must be on the stack", value);
  const bool has_slot = location.slot != nullptr;
  if (value->op == Op::StoreReg && !has_slot) throw CompilerFault("a spill needs a stack slot", value);
  if (value->type->is_scalar() && value->uses != 0 && !has_slot && location.reg == no_register) {
    throw CompilerFault("the value has no location", value);
  }
}

void verify_stage(const Function& f, const Value* value) {
  const OpInfo& info = f.info(value);
  const auto [first, last] = stages_of(value->op, info);
  if (f.stage < first || f.stage > last) {
    throw CompilerFault(
        fmt::format("{} cannot appear at stage {}", info.name, stage_names[static_cast<size_t>(f.stage)]), value);
  }
  const bool starts_function = info.structure == Structure::Argument || info.structure == Structure::EntryMemory;
  if (starts_function && value->block != f.entry())
    throw CompilerFault(info.name + " must be in the entry block", value);
  if (f.stage == Stage::Allocated) verify_location(f, value);
}

}  // namespace

void verify(const Function& f, unsigned word_size) {
  if (f.stage == Stage::Allocated && f.locations.size() < f.value_limit()) {
    f.for_each_value([&](const Value* value) {
      if (value->id >= f.locations.size() && value != value->block->terminator)
        throw CompilerFault("the value is not in the table of locations", value);
    });
  }
  verify_edges(f);
  verify_uses(f);
  f.for_each_value([&](const Value* value) {
    if (value != value->block->terminator || f.stage != Stage::Allocated) verify_stage(f, value);
    verify_types(f, value, word_size);
  });
  // Once allocated, an operand may be any value that leaves the right thing in the right register.
  if (f.stage != Stage::Allocated) verify_dominance(f);
  verify_memory_and_order(f);
}

std::optional<CompilerFault> find_fault(const Function& f, unsigned word_size) {
  if (word_size == 0) word_size = f.word_size();
  f.scratch.reset();
  try {
    verify(f, word_size == 0 ? 8 : word_size);
    return std::nullopt;
  } catch (const CompilerFault& fault) {
    return word_size == 0 && !find_fault(f, 4) ? std::nullopt : std::optional(fault);
  }
}

}  // namespace assay
