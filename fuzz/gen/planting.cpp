// Plants the match of a rule among a function's statements.
//
// A pattern's memory is a buffer of integers, so any access of it is valid if it is aligned and in range. Its pointers
// are buffers that may or may not be the same, plus offsets that are known here.
#include "backend/ir/signature.h"
#include "fuzz/gen/body_builder.h"

namespace assay {
namespace {

using Kind = PatternNode::Kind;

constexpr int64_t max_offset = RulePattern::max_extent + 8;
constexpr int64_t buffer_words = (max_offset + RulePattern::max_extent) / 8;

// From the start of its buffer.
int64_t offset_of(const Value* p) {
  int64_t offset = 0;
  for (; p->op == Op::OffPtr && p->type == types::byte_pointer; p = p->arg(0)) offset += p->aux_int;
  return offset;
}

}  // namespace

void BodyBuilder::plant_statement() {
  const RulePattern& pattern = draft_.direction->choose(random_);
  pattern.draw(random_, instance_);
  const std::span<const PatternNode> nodes = pattern.nodes();
  planted_.assign(nodes.size(), nullptr);

  // The leaves come first, since making one may store or branch, which must not happen inside the match.
  Value* buffer = nullptr;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (i != 0 && !nodes[i].resolved) continue;
    if (nodes[i].kind == Kind::Number) planted_[i] = plant_leaf(nodes, instance_.type(i));
    if (nodes[i].kind != Kind::Pointer) continue;
    const Type type = types().array_of(types::uint64, buffer_words);
    if (buffer == nullptr) {
      planted_[i] = buffer = place_of(type, trait::read_only);
    } else if (random_.one_in(2)) {
      planted_[i] = buffer;
    } else if (Value* other = place_of(type, trait::read_only); random_.one_in(2)) {
      planted_[i] = other;
    } else {
      planted_[i] = pool_.mark(choose(condition(), buffer, other), trait::on_stack);
    }
  }

  Value* root = plant(nodes, 0);
  if (nodes[0].kind == Kind::Offset) {
    read(root);
  } else if (!root->type->is_memory()) {
    offer_results(root);
  }
}

// Half are variables of their own, which start at a boundary or beside one of the pattern's constants.
Value* BodyBuilder::plant_leaf(std::span<const PatternNode> nodes, Type type) {
  if (type->is_bool()) return condition();
  if (type->is_integer() && !type->is_word_sized() && random_.one_in(2))
    type = types::integer(type->size.wide, !type->is_signed());
  if (random_.one_in(2)) return variable(type);
  Symbol* global = draft_.add_global(SymbolKind::Global, type);
  const size_t other = random_.below(nodes.size());
  if (nodes[other].kind == Kind::Constant && sort_of(instance_.type(other)) == sort_of(type) && type->is_integer()) {
    const int64_t constant = instance_.aux_int(other);
    const int64_t edge = random_.among({constant, constant, ~constant, constant ^ max_integer(portable_bits(type))});
    global->initial.bits = wrapping_add(edge, random_.among({0, 1, -1})) & low_mask(8 * type->size.wide);
  }
  return pool_.mark(load(address(global)), trait::unknown);
}

// A name that a rule uses as operands of different sorts matches nothing, but the program must still be well typed.
Value* BodyBuilder::plant_as(std::span<const PatternNode> nodes, size_t node, Type type) {
  Value* v = plant(nodes, node);
  if (sort_of(v->type) >= Sort::Pointer) return variable(type);
  return sort_of(v->type) == sort_of(type) ? v : pool_.mark(convert(v, type), trait::inexact);
}

// Aligned for an access of that size.
Value* BodyBuilder::plant_address(std::span<const PatternNode> nodes, size_t node, int64_t size) {
  Value* p = plant(nodes, node);
  if (!p->type->is_pointer()) p = address(draft_.writable_global(types().array_of(types::uint64, buffer_words)));
  const int64_t excess = offset_of(p) % size;
  return excess == 0 ? p : add(Op::OffPtr, types::byte_pointer, {p}, -excess);
}

Value* BodyBuilder::plant(std::span<const PatternNode> nodes, size_t index) {
  Value*& v = planted_[index];
  if (v != nullptr) return v;
  const PatternNode& node = nodes[index];
  const std::span<const uint16_t> args = node.args;
  const Type type = instance_.type(index);
  const int64_t aux_int = instance_.aux_int(index);
  if (node.kind >= Kind::Load) plant(nodes, args.back());
  switch (node.kind) {
    case Kind::Constant: return v = constant(default_type(generic_ops()[node.op].results[0]), aux_int);
    case Kind::Scalar: {
      const ScalarOp& op = *catalog_.find(node.op);
      std::array<Value*, ScalarOp::max_arguments> operands{};
      for (size_t i = 0; i < args.size(); ++i) {
        const Type own = instance_.type(args[i]);
        const Type any_integer = own->is_integer() ? own : types::int64;
        operands[i] = plant_as(nodes, args[i], op.parameters[i] != nullptr ? op.parameters[i] : any_integer);
      }
      if (generic_ops()[node.op].commutative && random_.one_in(2)) std::swap(operands[0], operands[1]);
      return v = compute(op, std::span(operands).first(args.size()), aux_int != 0, true);
    }
    case Kind::Member: {
      Value* pair = plant(nodes, args[0]);
      if (!pair->type->is_tuple()) return v = pair;
      return v = pool_.mark(add(node.op, pair->type->fields[node.op == Op::Select0 ? 0 : 1].type, {pair}),
                            trait::inexact);
    }
    case Kind::Choice:
      v = add(Op::CondSelect, type,
              {plant_as(nodes, args[0], type), plant_as(nodes, args[1], type), plant_as(nodes, args[2], types::bool_)});
      return pool_.mark(v, trait::inexact);
    case Kind::Branch: {
      Value* test = plant_as(nodes, args[0], types::bool_);
      Value* x = integer_subject();
      return v = choose_by_branch(test, x, random_constant(x->type));
    }
    case Kind::Offset: {
      Value* p = plant_address(nodes, args[0], 1);
      return v = add(Op::OffPtr, types::byte_pointer, {p}, std::min(aux_int, max_offset - offset_of(p)));
    }
    case Kind::Load: {
      const Type loaded = type->is_bool() ? types::uint8 : type;
      return v = add(Op::Load, loaded, {plant_address(nodes, args[0], loaded->size.wide), memory()});
    }
    case Kind::Store: {
      Value* x = plant_as(nodes, args[1], type);
      if (type->is_float()) x = exact(x);
      store(plant_address(nodes, args[0], type->size.wide), x);
      return v = memory();
    }
    case Kind::Zero:
    case Kind::Move: plant_block_copy(nodes, index); [[fallthrough]];
    default: return v = memory();
  }
}

void BodyBuilder::plant_block_copy(std::span<const PatternNode> nodes, size_t index) {
  const PatternNode& node = nodes[index];
  Value* to = plant_address(nodes, node.args[0], 1);
  Value* from = node.kind == Kind::Move ? plant_address(nodes, node.args[1], 1) : to;
  int64_t size = instance_.aux_int(index);
  // The buffers may be the same, and then the two ranges may not overlap in part.
  if (const int64_t distance = std::abs(offset_of(to) - offset_of(from))) size = std::min(size, distance);
  const int64_t all = size | offset_of(to) | offset_of(from) | random_.among({1, 8, 8, 8});
  const int64_t unit = all & -all;
  const Type type = types().array_of(types::integer(unit, false), size / unit);
  node.kind == Kind::Move ? effect(Op::Move, {to, from}, size, type) : effect(Op::Zero, {to}, size, type);
}

}  // namespace assay
