// Every value is made first, with its type, since a phi may name one that comes later.
#include "oracle/godump/translation.h"

#include <fmt/core.h>

#include <algorithm>

#include "oracle/godump/aux_number.h"
#include "oracle/godump/brackets.h"
#include "oracle/interp/leaves.h"

namespace assay::godump {
namespace {

// They tell the compiler when a variable is live, and leave its bytes as they are.
bool is_marker(std::string_view op) {
  return op == "VarDef" || op == "VarKill" || op == "VarLive" || op == "KeepAlive";
}

}  // namespace

Translation::Translation(Scope& scope, const TranslationOptions& options, Function& f)
    : scope_(scope), go_(scope.go), options_(options), f_(f), word_size_(go_.convention.word_size) {
  f.reset(scope.module, scope.function, scope.parameter_names);
  f.bind(go_.target);
  f.stage = options.stage;
}

void Translation::translate(const Dump& dump) {
  make_blocks(dump);
  block_ = f_.entry();
  next_label_ = label_step;
  stack_pointer_ = add(Op::SP, types::uintptr);
  entry_memory_ = add(Op::InitMem, types::mem);
  for (const DumpBlock& block : dump.blocks) {
    for (const DumpValue& text : block.values) {
      Value* v = values_[text.label] =
          f_.make_value(blocks_[block.label], Op::Invalid, scope_.types.of_value(text.type));
      v->label = text.label;
      if (is_allocator(callee_name(text))) allocations_[text.label] = &text;
    }
  }
  for (const DumpBlock& block : dump.blocks) {
    block_ = blocks_[block.label];
    for (const DumpValue& text : block.values) add_value(text);
  }
  for (const DumpBlock& block : dump.blocks) end_block(block);
  check_order();
  if (!options_.assumes_facts || options_.stage >= Stage::Lowered) return;
  for (Block* block : f_.blocks) assume_arithmetic_avoids_nil(block);
}

void Translation::make_blocks(const Dump& dump) {
  for (const DumpBlock& text : dump.blocks) (blocks_[text.label] = f_.add_block())->label = text.label;
  for (const DumpBlock& text : dump.blocks) {
    for (size_t i = 0; i < text.successors.size(); ++i) blocks_[text.label]->successors.push_back({nullptr, 0});
  }
  for (const DumpBlock& text : dump.blocks) {
    Block* block = blocks_[text.label];
    for (const uint32_t label : text.predecessors) {
      const std::vector<uint32_t>& targets = std::ranges::find(dump.blocks, label, &DumpBlock::label)->successors;
      Block* from = blocks_[label];
      uint32_t i = 0;
      while (targets[i] != text.label || from->successors[i].block != nullptr) ++i;
      from->successors[i] = {block, static_cast<uint32_t>(block->predecessors.size())};
      block->predecessors.push_back({from, i});
    }
  }
  for (const Block* block : f_.blocks) {
    if (std::ranges::count(block->successors, nullptr, &Edge::block) != 0) {
      throw Objection{fmt::format("b{} goes to a block that does not list it", block->label)};
    }
  }
}

void Translation::end_block(const DumpBlock& block) {
  block_ = blocks_[block.label];
  next_label_ = 64 * label_step + block.label;
  const DumpValue& text = block.end;
  const Dialect::Found found = go_.dialect.find_op(text.op, text.arguments.size() + block.successors.size());
  if (!found.missing.empty() || !go_.ops[found.op].is_block) throw Unmodelled{"the block kind " + text.op};
  const OpInfo& info = go_.ops[found.op];
  if (info.parameters.size() != text.arguments.size() ||
      (info.successors != OpInfo::many_successors && info.successors != std::ssize(block.successors))) {
    throw Objection{fmt::format("b{} has the wrong number of controls or successors", block.label)};
  }
  Value* v = block_->terminator;
  become(v, found.op, text);
  v->aux_int = read_aux_number(text, found, go_);
  if (v->op == Op::Ret) return check_return(v->arg(0));
  if (v->op != Op::Exit) return check_types(v);
  // The call before it does not return, and has been told all that there is to know of the panic.
  const Value* call = v->arg(0);
  if (!call->type->is_memory()) throw Unmodelled{"an Exit that does not follow a call"};
  v->set_arg(0, add(Op::Panic, types::mem, {v->arg(0)}, static_cast<int>(PanicKind::Explicit)));
}

// Until they are scheduled, a dump has the values of a block in an order in which they can run.
void Translation::check_order() const {
  std::vector<bool> is_defined(f_.value_limit());
  f_.for_each_value([&](const Value* v) {
    for (size_t i = 0; i < v->arg_count(); ++i) {
      const Value* used = v->arg(i);
      const Block* at = v->op == Op::Phi ? v->block->predecessor(i) : v->block;
      const bool is_early = v->op != Op::Phi && used->block == at && used->op != Op::Phi && !is_defined[used->id];
      if (is_early || !f_.dominators().dominates(used->block, at)) {
        throw Objection{fmt::format("v{} is used in b{} where it is not defined", used->label, v->block->label)};
      }
    }
    is_defined[v->id] = true;
  });
}

Value* Translation::value_labelled(uint32_t label) const {
  const auto found = values_.find(label);
  if (found == values_.end()) throw Objection{fmt::format("v{} is used, and never defined", label)};
  return found->second;
}

Value* Translation::argument(const DumpValue& text, size_t index) const {
  if (index >= text.arguments.size()) throw Objection{fmt::format("v{} lacks an argument", text.label)};
  return value_labelled(text.arguments[index]);
}

void Translation::become(Value* v, Op op, const DumpValue& text) const {
  v->reset(op);
  for (const uint32_t label : text.arguments) v->add_arg(value_labelled(label));
}

Value* Translation::add(Op op, Type type, std::initializer_list<Value*> arguments, int64_t aux_int, const void* aux) {
  Value* v = block_->add(op, type, arguments, aux_int, aux);
  v->label = std::exchange(next_label_, next_label_ + label_step);
  return v;
}

void Translation::add_value(const DumpValue& text) {
  if (text.op == "InlMark") return;
  Value* v = values_[text.label];
  next_label_ = text.label + label_step;
  if (is_marker(text.op)) {
    v->become_copy_of(argument(text, text.arguments.size() - 1));
  } else if (text.op == "Clobbered" || text.op == "RequireIndex") {
    become(v, op_named(text.op), text);
    give_aux(v, text, {v->op});
  } else if (text.op.ends_with("WB") && text.arguments.size() == 3 && !text.symbol.empty()) {
    convert_barrier(v, text);
  } else if (text.op == "SelectN" && allocations_.contains(argument(text, 0)->label)) {
    convert_allocation(v, text);
  } else if (!convert_call(v, text) && !convert_argument(v, text) && !convert_bounds_panic(v, text) &&
             !convert_wide_move(v, text)) {
    give_meaning(v, text);
  }
  check_types(v);
  const bool is_passed = options_.stage != Stage::Source && (v->op == Op::ArgIntReg || v->op == Op::SelectN);
  // On RISCV64, only reflection passes a bool that does not fill its register.
  const bool has_whole_bools = go_.description.whole_bools || go_.target.name() == "riscv64";
  if (is_passed && v->type->is_bool() && has_whole_bools) extend(v);
  block_->values.push_back(v);
  if (options_.assumes_facts) assume_lengths(v);
}

// AMD64 copies 16 bytes through a register.
bool Translation::convert_wide_move(Value* v, const DumpValue& text) {
  if (text.op == "MOVOconst" && text.number == "0") {
    v->reset(Op::Empty);
    return true;
  }
  if (text.op == "MOVOload") {
    become(v, op_named("LoadPair"), text);
  } else if (text.op == "MOVOstore" && argument(text, 1)->type == scope_.types.read("int128")) {
    Value* low = add(Op::Select0, types::uint64, {argument(text, 1)});
    Value* high = add(Op::Select1, types::uint64, {argument(text, 1)});
    v->reset(op_named("StorePair"), {argument(text, 0), low, high, argument(text, 2)});
  } else {
    return false;
  }
  give_aux(v, text, {v->op});
  return true;
}

void Translation::give_meaning(Value* v, const DumpValue& text) {
  if (text.op == "EqInter" || text.op == "NeqInter" || text.op == "EqSlice" || text.op == "NeqSlice") {
    // One of the two is nil, so the first words tell.
    v->reset(text.op[0] == 'E' ? Op::EqPtr : Op::NeqPtr);
    for (const size_t i : {0, 1}) {
      Value* word = add(text.op.ends_with("Inter") ? Op::ITab : Op::SlicePtr, types::uintptr, {argument(text, i)});
      check_types(word);
      v->add_arg(word);
    }
    return;
  }
  const Dialect::Found found = go_.dialect.find_op(text.op, text.arguments.size());
  if (!found.missing.empty()) throw Unmodelled{found.missing};
  const OpInfo& info = go_.ops[found.op];
  if (info.is_block || info.is_call() || info.structure == Structure::Argument || info.structure == Structure::Panic) {
    throw Unmodelled{"the op " + text.op};
  }
  become(v, info.structure == Structure::NilCheck ? Op::NilCheck : found.op, text);
  give_aux(v, text, found);
  settle_aggregate(v);
}

// A stack variable is a local, or a part of the caller's area of arguments.
std::pair<const Symbol*, int64_t> Translation::address_of(const std::string& name) {
  const std::optional<Scope::StackVariable> variable = scope_.variable(name);
  if (!variable) return {scope_.global(name), 0};
  if (variable->offset && options_.stage != Stage::Source) return {stack_arguments(), *variable->offset};
  if (variable->offset && variable->parameter) return {f_.stack_symbol(*variable->parameter), 0};
  const Symbol*& local = locals_[name];
  if (local == nullptr) local = f_.add_stack_symbol(SymbolKind::Local, name, variable->type);
  return {local, 0};
}

void Translation::give_aux(Value* v, const DumpValue& text, const Dialect::Found& found) {
  const OpInfo& info = go_.ops[found.op];
  v->aux_int = read_aux_number(text, found, go_);
  if (info.aux == AuxKind::Type) {
    const bool is_needed = options_.needs_pointer_maps || info.structure == Structure::Store;
    v->aux = is_needed ? scope_.types.read(text.symbol) : scope_.types.read_or_byte(text.symbol);
  }
  if (info.aux == AuxKind::String && text.symbol != "\"\"")
    v->aux = scope_.module.string_constant(unquoted(text.symbol));
  if (info.aux != AuxKind::Symbol || text.symbol.empty()) return;
  const auto [symbol, offset] = address_of(text.symbol);
  v->aux = symbol;
  if (offset == 0) return;
  if (v->op == Op::LocalAddr) {
    v->reset(Op::OffPtr, {add(Op::LocalAddr, v->type, {v->arg(0), v->arg(1)}, 0, symbol)});
  } else if (!info.aux_int) {
    throw Unmodelled{fmt::format("{} of an argument on the stack", text.op)};
  }
  const int64_t low_half = 0xffffffff;
  v->aux_int = found.aux_int_type == "ValAndOff" ? (v->aux_int & ~low_half) | ((v->aux_int + offset) & low_half)
                                                 : v->aux_int + offset;
}

// Putting together or taking apart what has one leaf, or none, does nothing.
void Translation::settle_aggregate(Value* v) const {
  const Structure structure = f_.info(v).structure;
  if (structure != Structure::Make && structure != Structure::Part) return;
  size_t given = 0;
  for (const Value* part : v->args()) given += count_leaves(part->type);
  if (count_leaves(v->type) == 0) return v->reset(Op::Empty);
  if (given != 1 || count_leaves(v->type) != 1) return;
  v->become_copy_of(*std::ranges::find_if(v->args(), [](const Value* part) { return count_leaves(part->type) == 1; }));
}

void Translation::check_types(const Value* v) const {
  const OpInfo& info = f_.info(v);
  const auto fits = [](Type x, Type y) {
    return count_leaves(x) == count_leaves(y) && x->gives_memory() == y->gives_memory();
  };
  const auto is_like = [&](Type type) { return [&fits, type](const Value* part) { return fits(part->type, type); }; };
  const auto is_operand = [](Type type, Operand operand) {
    if (operand == Operand::Mem) return type->is_memory();
    return operand > Operand::PanicKind || type->is_scalar() || type->is_flags();
  };
  bool is_right = info.variadic || v->arg_count() == info.parameters.size();
  for (size_t i = 0; is_right && !info.variadic && i < v->arg_count(); ++i) {
    is_right = is_operand(v->arg(i)->type, info.parameters[i].operand);
  }
  switch (is_right ? info.structure : Structure::Control) {
    case Structure::None:
      is_right = count_leaves(v->type) == info.results.size() && v->type->is_tuple() == (info.results.size() == 2);
      for (size_t i = 0; is_right && i < info.results.size(); ++i) {
        is_right = is_operand(v->type->is_tuple() ? v->type->fields[i].type : v->type, info.results[i]);
      }
      if (v->op == Op::PtrIndex) is_right &= v->type->element != nullptr && v->type->element != types::void_;
      break;
    case Structure::Copy:
    case Structure::Phi: is_right = std::ranges::all_of(v->args(), is_like(v->type)); break;
    case Structure::Choose: is_right = std::ranges::all_of(v->args().first(2), is_like(v->type)); break;
    case Structure::Store: is_right = fits(v->arg(1)->type, v->aux_type()); break;
    case Structure::Make: {
      size_t given = 0;
      for (const Value* part : v->args()) given += count_leaves(part->type);
      is_right = given == count_leaves(v->type);
      break;
    }
    case Structure::Part:
    case Structure::ResultAddress: {
      const size_t field = info.structure_index >= 0 ? info.structure_index : v->aux_int;
      const std::span<const Field> fields = v->arg(0)->type->fields;
      is_right = field < fields.size() && (info.structure != Structure::Part || fits(fields[field].type, v->type));
      break;
    }
    default: break;
  }
  if (!is_right) throw Unmodelled{fmt::format("{} with operands or a result of other types than its own", info.name)};
}

}  // namespace assay::godump
