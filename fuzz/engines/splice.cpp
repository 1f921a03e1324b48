// Crossover of whole programs: one function's blocks are copied to the end of another's.
#include <fmt/core.h>

#include "backend/ir/text.h"
#include "fuzz/engines/mutations.h"
#include "fuzz/engines/program.h"
#include "fuzz/reduce/draft.h"
#include "fuzz/reduce/function_ends.h"
#include "fuzz/reduce/rebuild.h"

namespace assay {
namespace {

constexpr size_t max_parameters = 24;

// The module's text, with its symbols and types numbered from `count` on, so that it can share a file with another.
std::string text_with_fresh_names(Module& module, size_t& count) {
  std::deque<std::string> type_names;
  for (const Type type : module.named_types)
    const_cast<TypeInfo*>(type)->name = type_names.emplace_back(fmt::format("T{}", count++));
  for (const Symbol* symbol : module.symbols())
    CaseDraft::edit(symbol).name = fmt::format("{}{}", symbol->kind == SymbolKind::Function ? "f" : "g", count++);
  return to_string(module);
}

class Splice {
 public:
  Splice(Function& f, const Function& donor, Block* joint, size_t name_count, Random& random)
      : f_(f),
        donor_(donor),
        joint_(joint),
        results_(results_of(joint)),
        name_count_(name_count),
        random_(random),
        parameters_(parameters_of(f)),
        symbols_(donor.stack_symbol_count()),
        values_(donor.value_limit()) {}

  void run(std::span<const Run> donor_runs) {
    const uint32_t first_new_value = f_.value_limit();
    const std::vector<Block*> blocks = copy_blocks();
    for (const Block* original : donor_.blocks) {
      if (original->kind() == Op::Ret) end_return(blocks[original->id]);
    }
    joint_->terminator->reset(Op::Plain);
    joint_->add_edge_to(blocks[donor_.entry()->id]);
    for (Block* block : f_.blocks) {
      for (Value* v : block->values) {
        if (v->op == Op::MakeResult && v->uses == 0) v->invalidate();
      }
    }
    f_.sweep();
    for (size_t i = 0; i < f_.module->runs.size(); ++i) extend(f_.module->runs[i], donor_runs[i % donor_runs.size()]);
    change_signature(first_new_value);
  }

 private:
  const Symbol* own(const Symbol* symbol) {
    if (symbol == nullptr || !symbol->on_stack()) return symbol;
    const Symbol*& copy = symbols_[symbol->index];
    if (copy != nullptr) return copy;
    copy = f_.add_stack_symbol(symbol->kind, symbol->name, symbol->type);
    if (symbol->kind == SymbolKind::Parameter) {
      parameters_.push_back(copy);
      taken_.push_back(symbol->index);
    }
    return copy;
  }

  // What takes the place of a value that belongs at the start of a function; null for any other.
  Value* stand_in(const Value* v) {
    if (v->op == Op::InitMem) return memory_at_return(joint_);
    if (v->op == Op::SB || v->op == Op::SP) return f_.constant(v->op, v->type);
    if (v->op != Op::Arg) return nullptr;
    std::vector<Value*> candidates;
    for (const Block* block = joint_; block != nullptr; block = f_.dominators().parent(block)) {
      for (Value* candidate : block->values) {
        if (candidate->type == v->type && candidate->arg_count() != 0) candidates.push_back(candidate);
      }
    }
    if (!candidates.empty() && !random_.one_in(3)) return random_.among(candidates);
    return f_.entry()->add(Op::Arg, v->type, {}, 0, own(v->symbol()));
  }

  std::vector<Block*> copy_blocks() {
    for (const Value* v : donor_.entry()->values) values_[v->id] = stand_in(v);
    std::vector<Block*> blocks(donor_.block_limit());
    for (const Block* original : donor_.blocks) blocks[original->id] = f_.add_block(original->kind());
    std::vector<const Value*> copied;
    for (const Block* original : donor_.blocks) {
      Block* block = blocks[original->id];
      block->likelihood = original->likelihood;
      for (const Edge& edge : original->predecessors)
        block->predecessors.push_back({blocks[edge.block->id], edge.index});
      for (const Edge& edge : original->successors) block->successors.push_back({blocks[edge.block->id], edge.index});
      values_[original->terminator->id] = block->terminator;
      copied.push_back(original->terminator);
      for (const Value* v : original->values) {
        if (values_[v->id] != nullptr) continue;
        const void* aux = donor_.info(v).aux == AuxKind::Symbol ? own(v->symbol()) : v->aux;
        values_[v->id] = block->add(v->op, v->type, {}, v->aux_int, aux, v->position);
        copied.push_back(v);
      }
    }
    for (const Value* v : copied) {
      for (const Value* arg : v->args()) values_[v->id]->add_arg(values_[arg->id]);
    }
    return blocks;
  }

  // The donor's results go to globals, and the function's own are returned, having lived through the donor's blocks.
  void end_return(Block* block) {
    Value* memory = memory_at_return(block);
    for (Value* result : results_of(block)) {
      const Type type = result->type;
      if (type->has_pointers || !type->fits_ssa) continue;
      const Symbol* global = f_.module->add_symbol(SymbolKind::Global, fmt::format("g{}", name_count_++), type);
      Value* base = f_.constant(Op::SB, types::uintptr);
      Value* address = block->add(Op::Addr, f_.types().pointer_to(type), {base}, 0, global);
      memory = block->add(Op::Store, types::mem, {address, result, memory}, 0, type);
    }
    Value* returned = memory;
    if (joint_->control()->op == Op::MakeResult) {
      returned = block->add(Op::MakeResult, joint_->control()->type);
      for (Value* result : results_) returned->add_arg(result);
      returned->add_arg(memory);
    }
    block->terminator->set_arg(0, returned);
  }

  void extend(Run& run, const Run& donor_run) const {
    const size_t first = run.arguments.size();
    for (size_t i = 0; i < taken_.size(); ++i) {
      size_t source = taken_[i];
      while (donor_run.arguments[source].kind == Literal::Kind::Alias) source = donor_run.arguments[source].bits;
      const size_t holder = std::ranges::find(taken_, source) - taken_.begin();
      run.arguments.push_back(holder < i ? Literal{.kind = Literal::Kind::Alias, .bits = first + holder}
                                         : donor_run.arguments[source]);
    }
  }

  void change_signature(uint32_t first_new_value) {
    for (size_t i = 0; i < f_.stack_symbol_count(); ++i)
      CaseDraft::edit(f_.stack_symbol(i)).name = fmt::format("s{}", i);
    std::vector<Type> parameters;
    for (const Symbol* parameter : parameters_) parameters.push_back(parameter->type);
    CaseDraft::edit(f_.symbol).type = f_.types().func_of(parameters, field_types(f_.signature()->results));
    rebuild(f_, parameters_, first_new_value);
  }

  Function& f_;
  const Function& donor_;
  Block* joint_;  // The return at which the donor's blocks start.
  std::vector<Value*> results_;
  size_t name_count_;
  Random& random_;
  std::vector<const Symbol*> parameters_;
  std::vector<size_t> taken_;           // The donor's parameters that were added to those.
  std::vector<const Symbol*> symbols_;  // By the donor's stack symbol.
  std::vector<Value*> values_;          // By the donor's value.
};

}  // namespace

std::unique_ptr<Module> splice_programs(Module& program, Module& donor, Random& random) {
  if (program.runs[0].arguments.size() + donor.runs[0].arguments.size() > max_parameters) return nullptr;
  donor.shuffle = 0;
  size_t name_count = 0;
  std::string text = text_with_fresh_names(program, name_count);
  text += text_with_fresh_names(donor, name_count);
  std::unique_ptr<Module> both = parse_module({"spliced.ssa", text});
  const std::vector<Run> donor_runs(both->runs.begin() + std::ssize(program.runs), both->runs.end());
  both->runs.resize(program.runs.size());
  Function& f = main_function(*both);
  std::vector<Block*> returns = returning_blocks(f);
  std::erase_if(returns, [&](const Block* b) { return !f.dominators().reachable(b); });
  if (returns.empty()) return nullptr;
  Splice(f, *donor_runs[0].function->body, random.among(returns), name_count, random).run(donor_runs);
  return both;
}

}  // namespace assay
