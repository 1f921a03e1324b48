// Edits that change the control flow graph, and what a function returns.
#include "fuzz/reduce/edits.h"
#include "fuzz/reduce/function_ends.h"

namespace assay {
namespace {

void keep_only_successor(Block* block, size_t kept) {
  while (block->successors.size() > kept + 1) block->remove_successor(block->successors.size() - 1);
  if (kept != 0) block->remove_successor(0);  // The last moves into the gap.
  while (block->successors.size() > 1) block->remove_successor(1);
  block->terminator->reset(Op::Plain);
  block->likelihood = Likelihood::Unknown;
}

// As it is before the block's panic, if it has one.
Value* last_memory(Block* block) {
  Function& f = *block->function;
  if (block->kind() == Op::Ret) return memory_at_return(block);
  for (; block != nullptr; block = f.dominators().parent(block)) {
    std::set<const Value*> replaced;
    for (const Value* v : block->values) {
      if (v->type->gives_memory() && v->op != Op::MakeResult) replaced.insert(v->memory_arg());
    }
    for (Value* v : block->values) {
      if (v->type->is_memory() && !replaced.contains(v)) return v;
    }
  }
  return f.constant(Op::InitMem, types::mem);
}

// The function's signature follows.
void make_return(CaseDraft& draft, Block* block, std::span<Value* const> results, Value* memory) {
  Function& f = *block->function;
  std::vector<Type> types;
  for (const Value* result : results) types.push_back(result->type);
  draft.set_results(f, types);
  types.push_back(types::mem);
  Value* tuple = block->add(Op::MakeResult, f.types().tuple_of(types));
  for (Value* result : results) tuple->add_arg(result);
  tuple->add_arg(memory);
  while (!block->successors.empty()) block->remove_successor(0);
  block->terminator->reset(Op::Ret, {tuple});
  block->likelihood = Likelihood::Unknown;
}

// Takes away the block's effects from that step of the run on. Their users are about to be dead.
void drop_later_effects(CaseDraft& draft, Block* block, uint64_t step) {
  const auto is_later = [&](const Value* v) {
    return v->memory_arg() != nullptr && draft.trace()[v].first_step >= step && v->op != Op::MakeResult;
  };
  for (Value* v : block->values) {
    if (!v->type->is_memory() || v->arg_count() == 0) continue;
    const Value* effect = v->arg(0)->type->is_tuple() ? v->arg(0) : v;
    if (is_later(effect) || v->op == Op::Panic || v->op == Op::PanicBounds) draft.replace(v, effect->memory_arg());
  }
  for (Value* v : block->values) {
    if (is_later(v) && block->function->info(v).has_effect)
      v->op == Op::NilCheck ? draft.replace(v, v->arg(0)) : v->reset(Op::Empty);
  }
}

// Every other return gives zero.
void return_only(CaseDraft& draft, Block* block, Value* result) {
  Function& f = *block->function;
  drop_later_effects(draft, block, draft.trace()[result].first_step);
  Value* memory = last_memory(block);
  for (Block* other : returning_blocks(f)) {
    if (other != block) make_return(draft, other, std::array{draft.zero(f, result->type)}, last_memory(other));
  }
  make_return(draft, block, std::array{result}, memory);
}

// Leaves one trip round the loop: the phis are parameters, and their next values are further results.
void cut_loop(CaseDraft& draft, Block* header, std::span<Value* const> phis, size_t visit) {
  Function& f = *header->function;
  struct Return {
    Block* block;
    std::vector<Value*> results;
    Value* memory;
  };
  std::vector<Return> returns;
  std::vector<Value*> zeros;
  for (const Field& result : f.signature()->results) zeros.push_back(draft.zero(f, result.type));
  if (std::ranges::count(zeros, nullptr) != 0) return;
  for (Block* block : returning_blocks(f)) {
    returns.push_back({block, results_of(block), last_memory(block)});
    for (const Value* phi : phis) returns.back().results.push_back(draft.zero(f, phi->type));
  }
  const size_t first_back_edge = returns.size();
  std::vector<Edge> back_edges;
  for (size_t i = 0; i < header->predecessors.size(); ++i) {
    if (!f.dominators().dominates(header, header->predecessor(i))) continue;
    back_edges.push_back(header->predecessors[i]);
    returns.push_back({nullptr, zeros, last_memory(header->predecessor(i))});
    for (const Value* phi : phis) returns.back().results.push_back(phi->arg(i));
  }
  for (size_t i = 0; i < back_edges.size(); ++i)
    returns[first_back_edge + i].block = back_edges[i].block->split_edge(back_edges[i].index);
  for (const Return& exit : returns) make_return(draft, exit.block, exit.results, exit.memory);
  for (Value* phi : phis) {
    const std::vector<uint64_t>& samples = draft.trace()[phi].samples;
    const std::optional<uint64_t> bits = visit < samples.size() ? std::optional(samples[visit]) : std::nullopt;
    if (Value* parameter = draft.stand_in(f, phi->type, bits)) draft.replace(phi, parameter);
  }
}

void append_successor(CaseDraft& draft, Block* block, Block* next) {
  for (Value* v : next->values) {
    if (v->op == Op::Phi) draft.replace(v, v->arg(0));
    v->block = block;
    block->values.push_back(v);
  }
  next->values.clear();
  block->remove_successor(0);
  std::swap(block->terminator, next->terminator);
  block->terminator->block = block;
  next->terminator->block = next;
  block->likelihood = next->likelihood;
  block->successors = next->successors;
  next->successors.clear();
  for (const Edge& edge : block->successors) edge.block->predecessors[edge.index].block = block;
}

void skip_empty_block(Block* block) {
  const Edge from = block->predecessors[0];
  const Edge to = block->successors[0];
  from.block->successors[from.index] = to;
  to.block->predecessors[to.index] = from;
  block->predecessors.clear();
  block->successors.clear();
  block->function->invalidate_cfg();
}

}  // namespace

void follow_branches(CaseDraft& draft, Steps& steps) {
  for (Block* block : draft.blocks()) {
    const Trace::History& history = draft.trace()[block->terminator];
    if (block->successors.size() < 2 || history.varies) continue;
    size_t taken = 0;
    while (history.destination && block->successor(taken)->id != *history.destination) ++taken;
    steps.emplace_back([block, taken] { keep_only_successor(block, taken); });
  }
}

void take_any_branch(CaseDraft& draft, Steps& steps) {
  for (Block* block : draft.blocks()) {
    for (size_t i = 0; block->successors.size() > 1 && i < block->successors.size(); ++i)
      steps.emplace_back([block, i] { keep_only_successor(block, i); });
  }
}

// In the order of the run, so that the first wrong value is the first to show. A block that returns `true`, where the
// others return `false`, shows a wrong branch.
void return_early(CaseDraft& draft, Steps& steps) {
  std::vector<Value*> places;
  for (Value* v : draft.values()) {
    if (v->arg_count() != 0 && draft.argument_for(v->type, {})) places.push_back(v);
  }
  for (const Block* block : draft.blocks()) places.push_back(block->terminator);
  std::erase_if(places, [&](const Value* v) { return !draft.is_free(*v->block->function); });
  std::ranges::sort(places, {}, [&](const Value* v) {
    return std::tuple(draft.trace()[v].first_step, v->block->function->symbol->index, v->id);
  });
  for (Value* v : places) {
    steps.emplace_back([&draft, v] {
      return_only(draft, v->block,
                  v == v->block->terminator ? v->block->function->integer_constant(types::bool_, 1) : v);
    });
  }
}

void cut_loops(CaseDraft& draft, Steps& steps) {
  for (Function* f : draft.module().functions()) {
    if (!draft.is_free(*f)) continue;
    for (const Loop& loop : f->loops().loops()) {
      std::vector<Value*> phis;
      size_t visits = 1;
      for (Value* v : loop.header->values) {
        if (v->op != Op::Phi || v->type->is_memory()) continue;
        phis.push_back(v);
        visits = std::max(visits, draft.trace()[v].samples.size());
      }
      while (visits-- != 0)
        steps.emplace_back([&draft, header = loop.header, phis, visits] { cut_loop(draft, header, phis, visits); });
    }
  }
}

void merge_blocks(CaseDraft& draft, Steps& steps) {
  for (Block* block : draft.blocks()) {
    if (block->predecessors.size() != 1 || !block->function->dominators().reachable(block)) continue;
    if (block->predecessor()->kind() != Op::Plain && (!block->values.empty() || block->kind() != Op::Plain)) continue;
    steps.emplace_back([&draft, block] {
      if (block->predecessor()->kind() == Op::Plain) {
        append_successor(draft, block->predecessor(), block);
      } else if (block->values.empty() && block->kind() == Op::Plain) {
        skip_empty_block(block);
      }
    });
  }
}

void drop_results(CaseDraft& draft, Steps& steps) {
  for (Function* f : draft.module().functions()) {
    if (!draft.is_free(*f)) continue;
    for (std::ptrdiff_t i = 0; i < std::ssize(f->signature()->results); ++i) {
      steps.emplace_back([&draft, f, i] {
        draft.set_results(*f, {});  // If it never returns.
        for (Block* block : returning_blocks(*f)) {
          std::vector<Value*> results = results_of(block);
          if (i < std::ssize(results)) results.erase(results.begin() + i);
          make_return(draft, block, results, last_memory(block));
        }
      });
    }
  }
}

}  // namespace assay
