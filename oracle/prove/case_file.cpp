// Writes a counterexample as a .ssa file: a function that computes the match, and a run line with the model's inputs.
#include <fmt/core.h>

#include <algorithm>

#include "backend/ir/text.h"
#include "oracle/prove/counterexample.h"

namespace assay::proving {
namespace {

using Form = Datum::Form;

// The format has no way to say something in the match.
struct Inexpressible {};

class CaseWriter {
 public:
  CaseWriter(Encoder& encoder, const Model& model)
      : encoder_(encoder),
        match_(encoder.match),
        machine_(encoder.scene.machine),
        replay_(encoder.scene.logic, model, machine_.big_endian) {
    for (const auto& [p, q, answer] : encoder.host.same_pointers) {
      const bool is_free = match_.op(q) == Op::Invalid;
      const Node from = alias(is_free ? q : p), to = alias(is_free ? p : q);
      if (replay_(answer) != 0 && match_.op(from) == Op::Invalid && !uses(to, from)) aliases_[from] = to;
    }
  }

  // The function's signature must be known before its body is made, so a first pass only collects the parameters.
  std::string write() {
    build();
    const std::vector<Type> parameters = std::exchange(parameters_, {});
    signature_parameters_ = parameters;
    build();
    return to_string(module_);
  }

 private:
  Node alias(Node node) const { return aliases_.contains(node) ? alias(aliases_.at(node)) : match_.resolve(node); }

  bool uses(Node whole, Node part) {
    return alias(whole) == part ||
           std::ranges::any_of(match_.arguments(alias(whole)), [&](Node node) { return uses(node, part); });
  }

  Type type_of(Cell cell) const { return encoder_.types.concrete(cell); }

  void build() {
    module_.clear();
    values_.clear();
    objects_.clear();
    arguments_.clear();
    first_memory_ = Term::None;
    for (Node node = 0; node < encoder_.rule.match.size(); ++node) {
      if (match_.op(node) != Op::Invalid || match_.value(node).form != Form::Memory) continue;
      if (first_memory_ != Term::None) throw Inexpressible{};
      first_memory_ = match_.value(node).term;
    }

    const bool is_block = encoder_.scene.theory.ops[match_.op(0)].is_block;
    const Type root_type = is_block ? types::bool_ : type_of(match_.type(0));
    std::vector<Type> results{root_type};
    if (root_type->is_tuple()) {
      results.clear();
      for (const Field& field : root_type->fields) results.push_back(field.type);
    }
    std::erase_if(results, [](Type type) { return type == types::mem || type == types::void_; });
    std::vector<std::string> names;
    while (names.size() < signature_parameters_.size()) names.push_back(fmt::format("a{}", names.size()));
    Symbol* symbol =
        module_.add_symbol(SymbolKind::Function, "f", module_.types.func_of(signature_parameters_, results));
    f_ = &module_.define(symbol, names);
    block_ = f_->add_block();
    memory_ = entry_memory_ = block_->add(Op::InitMem, types::mem);
    is_block ? finish_block() : finish_value();
    module_.runs.push_back({.function = symbol, .arguments = arguments_});
  }

  void give(Block* block, const std::vector<Value*>& results) {
    std::vector<Type> members;
    for (const Value* result : results) members.push_back(result->type);
    members.push_back(types::mem);
    Value* tuple = block->add(Op::MakeResult, module_.types.tuple_of(members));
    for (Value* result : results) tuple->add_arg(result);
    tuple->add_arg(memory_);
    block->terminator->reset(Op::Ret, {tuple});
  }

  void finish_value() {
    Value* root = value(0);
    std::vector<Value*> results;
    if (root->type->is_tuple()) {
      for (const Field& field : root->type->fields) {
        results.push_back(block_->add(results.empty() ? Op::Select0 : Op::Select1, field.type, {root}));
      }
      if (results.back()->type->is_memory()) memory_ = results.back();
    } else {
      results.push_back(root);
    }
    std::erase_if(results,
                  [](const Value* result) { return result->type == types::mem || result->type == types::void_; });
    give(block_, results);
  }

  void finish_block() {
    if (match_.op(0) != Op::If) throw Inexpressible{};
    block_->terminator->reset(Op::If, {value(match_.arguments(0)[0])});
    for (const bool taken : {true, false}) {
      Block* exit = f_->add_block();
      block_->add_edge_to(exit);
      give(exit, {exit->add(Op::ConstBool, types::bool_, {}, taken)});
    }
  }

  Value* parameter(Type type, uint64_t bits) {
    const size_t index = arguments_.size();
    arguments_.push_back(Literal::scalar(bits));
    parameters_.push_back(type);
    return block_->add(Op::Arg, type, {}, 0, index < f_->stack_symbol_count() ? f_->stack_symbol(index) : nullptr);
  }

  // The offset is a parameter, so that the compiler cannot tell which pointers are equal.
  Value* pointer(Type type, uint64_t address) {
    if (address == 0) return parameter_nil(type);
    const uint64_t number = address / object_spacing, offset = address % object_spacing;
    if (number == 0 || number > object_count || offset >= object_size) throw Inexpressible{};
    Value*& base = objects_[number];
    if (base == nullptr) {
      const Type words = module_.types.array_of(types::uint64, object_size / 8);
      Symbol* object = module_.add_symbol(SymbolKind::Global, fmt::format("memory{}", number), words);
      object->initial.kind = Literal::Kind::Composite;
      std::vector<Literal>& items = object->initial.items;
      Logic& logic = encoder_.scene.logic;
      for (uint64_t i = 0; i < object_size && first_memory_ != Term::None; i += 8) {
        const Term place = logic.constant(encoder_.scene.word_bits, number * object_spacing + i);
        items.push_back(Literal::scalar(replay_(logic.make(TermKind::Load, 64, {first_memory_, place}))));
      }
      while (!items.empty() && items.back().bits == 0) items.pop_back();
      base = block_->add(Op::Addr, module_.types.pointer_to(words), {block_->add(Op::SB, types::uintptr)}, 0, object);
    }
    return block_->add(Op::AddPtr, type, {base, parameter(types::int_, offset)});
  }

  Value* parameter_nil(Type type) {
    Value* nil = parameter(type, 0);
    arguments_.back() = {};
    return nil;
  }

  Value* variable(const Datum& datum) {
    const Type type = type_of(datum.type);
    if (datum.form == Form::Memory) return entry_memory_;
    if (datum.form == Form::Bits && type->is_scalar()) {
      return type->is_pointer() ? pointer(type, replay_(datum.term)) : parameter(type, replay_(datum.term));
    }
    if (datum.form != Form::Parts || type->is_tuple() || !type->fits_ssa) throw Inexpressible{};
    constexpr std::array makers{Op::ComplexMake, Op::StringMake, Op::SliceMake,
                                Op::IMake,       Op::StructMake, Op::ArrayMake1};
    const Op maker = makers.at(static_cast<size_t>(type->kind) - static_cast<size_t>(TypeKind::Complex));
    std::vector<Value*> parts;
    for (const Datum& part : datum.parts) parts.push_back(variable(part));
    Value* whole = block_->add(parts.empty() ? Op::Empty : maker, type);
    for (Value* part : parts) whole->add_arg(part);
    return whole;
  }

  Value* value(Node node) {
    node = alias(node);
    if (values_.contains(node)) return values_[node];
    if (match_.op(node) == Op::Invalid) return values_[node] = variable(match_.value(node));
    const Application applied = match_.application(node);
    const OpInfo& info = encoder_.scene.theory.ops[applied.op];
    if (!is_generic(applied.op) || applied.more_arguments || applied.op == Op::Phi ||
        encoder_.semantics.is_opaque(applied.op) || (info.aux != AuxKind::None && info.aux != AuxKind::Type)) {
      throw Inexpressible{};
    }
    std::vector<Value*> arguments;
    for (const Node argument : match_.arguments(node)) arguments.push_back(value(argument));
    const Type aux = info.aux == AuxKind::Type ? type_of(encoder_.types.cell_of(applied.aux)) : nullptr;
    Value* made =
        block_->add(applied.op, type_of(applied.type), {}, static_cast<int64_t>(replay_(applied.aux_int)), aux);
    for (Value* argument : arguments) made->add_arg(argument);
    if (made->type->is_memory()) memory_ = made;
    return values_[node] = made;
  }

  Encoder& encoder_;
  Match& match_;
  const Machine& machine_;
  Replay replay_;
  std::map<Node, Node> aliases_;

  Module module_;
  Function* f_ = nullptr;
  Block* block_ = nullptr;
  Value *entry_memory_ = nullptr, *memory_ = nullptr;
  Term first_memory_ = Term::None;
  std::map<Node, Value*> values_;
  std::map<uint64_t, Value*> objects_;
  std::vector<Type> parameters_, signature_parameters_;
  std::vector<Literal> arguments_;
};

}  // namespace

std::string write_case(Encoder& encoder, const Model& model) {
  try {
    std::string text = CaseWriter(encoder, model).write();
    parse_module({"case.ssa", text});
    return text;
  } catch (const Inexpressible&) {
    return {};
  } catch (const InputError&) {
    // Not every match is a valid program by itself: it may fork the memory chain, or belong to a later stage.
    return {};
  }
}

}  // namespace assay::proving
