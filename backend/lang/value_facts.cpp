// Aliasing, signs, the order of memory, and the contents of read-only data.
#include "backend/lang/value_facts.h"

#include "backend/ir/function.h"

namespace assay {
namespace {

constexpr int search_depth = 4;
constexpr size_t search_length = 64;

struct Address {
  const Value* base;
  uint64_t offset = 0;
};

Address split_address(const Value* p) {
  Address address{p};
  for (size_t i = 0; i < search_length; ++i) {
    const Op op = address.base->op;
    if (op != Op::OffPtr && op != Op::Copy && op != Op::NilCheck) break;
    if (op == Op::OffPtr) address.offset += address.base->aux_int;
    address.base = address.base->arg(0);
  }
  return address;
}

bool is_same_address(const Value* p, const Value* q, int depth);

bool is_same_base(const Value* p, const Value* q, int depth) {
  if (p == q) return true;
  if (p->op != q->op || depth == 0) return false;
  switch (p->op) {
    case Op::SP: return true;
    case Op::Addr: return p->aux == q->aux;
    case Op::LocalAddr: return p->aux == q->aux && is_same_address(p->arg(0), q->arg(0), depth - 1);
    case Op::AddPtr: return p->arg(1) == q->arg(1) && is_same_address(p->arg(0), q->arg(0), depth - 1);
    default: return false;
  }
}

bool is_same_address(const Value* p, const Value* q, int depth) {
  const Address first = split_address(p), second = split_address(q);
  return first.offset == second.offset && is_same_base(first.base, second.base, depth);
}

// The global or local variable that holds all of these bytes, or null.
const Symbol* enclosing_variable(Address address, int64_t size, unsigned word_size) {
  if (address.base->op != Op::Addr && address.base->op != Op::LocalAddr) return nullptr;
  const Symbol* symbol = address.base->symbol();
  if (symbol == nullptr || symbol->kind == SymbolKind::Function || symbol->kind == SymbolKind::StackArguments) {
    return nullptr;
  }
  const int64_t room = symbol->type->size(word_size) - size;
  return room >= 0 && address.offset <= static_cast<uint64_t>(room) ? symbol : nullptr;
}

// The caller made its pointers before this frame existed, and SP itself addresses only the arguments of calls.
bool cannot_reach(const Value* base, const Symbol* variable) {
  if (variable == nullptr) return false;
  return base->op == Op::SP || ((base->op == Op::Arg || base->op == Op::ArgIntReg) && variable->on_stack());
}

bool is_integer_constant(const Value* x) {
  return x->op == Op::Const8 || x->op == Op::Const16 || x->op == Op::Const32 || x->op == Op::Const64;
}

bool sign_is_clear(const Value* x, int depth) {
  if (is_integer_constant(x)) return x->aux_int >= 0;
  if (depth == 0) return false;
  const auto argument = [&](size_t i) { return sign_is_clear(x->arg(i), depth - 1); };
  using enum Op;
  // clang-format off
  switch (x->op) {
    case ZeroExt8to16: case ZeroExt8to32: case ZeroExt8to64: case ZeroExt16to32: case ZeroExt16to64:
    case ZeroExt32to64: case CvtBoolToUint8:
    case Ctz8: case Ctz16: case Ctz32: case Ctz64: case BitLen8: case BitLen16: case BitLen32: case BitLen64:
    case PopCount8: case PopCount16: case PopCount32: case PopCount64:
      return true;
    case Copy: case SignExt8to16: case SignExt8to32: case SignExt8to64: case SignExt16to32: case SignExt16to64:
    case SignExt32to64: case Rsh8x64: case Rsh16x64: case Rsh32x64: case Rsh64x64:
    case Mod8: case Mod16: case Mod32: case Mod64: case Div8u: case Div16u: case Div32u: case Div64u:
      return argument(0);
    case Rsh8Ux64: case Rsh16Ux64: case Rsh32Ux64: case Rsh64Ux64:
      return (is_integer_constant(x->arg(1)) && x->arg(1)->aux_int != 0) || argument(0);
    case And8: case And16: case And32: case And64: case Mod8u: case Mod16u: case Mod32u: case Mod64u:
      return argument(0) || argument(1);
    case Or8: case Or16: case Or32: case Or64: case Xor8: case Xor16: case Xor32: case Xor64: case CondSelect:
      return argument(0) && argument(1);
    default:
      return false;
  }
  // clang-format on
}

// Whether `earlier` is `memory`, or one of the last few values on the chain that leads to it in its block.
bool leads_to(const Value* earlier, const Value* memory) {
  for (size_t i = 0; i < search_length && memory->block == earlier->block; ++i) {
    if (memory == earlier) return true;
    if (memory->op == Op::Phi || memory->arg_count() == 0) break;
    memory = memory->args().back();
  }
  return false;
}

std::optional<uint8_t> literal_byte(const Literal& literal, Type type, int64_t offset, const Machine& machine) {
  const unsigned word_size = machine.word_size;
  const auto item_byte = [&](size_t index, Type item_type, int64_t start) -> std::optional<uint8_t> {
    return index < literal.items.size() ? literal_byte(literal.items[index], item_type, offset - start, machine) : 0;
  };
  switch (literal.kind) {
    case Literal::Kind::Zero: return 0;
    case Literal::Kind::Scalar:
      return literal.bits >> 8 * (machine.big_endian ? type->size(word_size) - 1 - offset : offset);
    case Literal::Kind::String:
      if (!type->is(TypeKind::Array)) return std::nullopt;
      return static_cast<size_t>(offset) < literal.text.size() ? literal.text[offset] : 0;
    case Literal::Kind::Composite:
      if (type->is(TypeKind::Slice)) return std::nullopt;
      if (type->is(TypeKind::Array)) {
        const int64_t step = type->element->size(word_size);
        return item_byte(offset / step, type->element, offset - offset % step);
      }
      for (size_t i = 0; i < type->fields.size(); ++i) {
        const Field& field = type->fields[i];
        const int64_t start = field.offset(word_size);
        if (offset >= start && offset < start + field.type->size(word_size)) return item_byte(i, field.type, start);
      }
      return std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace

bool is_same_pointer(const Value* p, const Value* q) { return p == q || is_same_address(p, q, search_depth); }

bool are_disjoint(const Value* p, int64_t p_size, const Value* q, int64_t q_size, unsigned word_size) {
  if (p_size < 0 || q_size < 0) return false;
  if (p_size == 0 || q_size == 0) return true;
  const Address first = split_address(p), second = split_address(q);
  if (is_same_base(first.base, second.base, search_depth)) {
    const uint64_t mask = ~uint64_t{0} >> (64 - 8 * word_size);  // Addresses wrap.
    return ((second.offset - first.offset) & mask) >= static_cast<uint64_t>(p_size) &&
           ((first.offset - second.offset) & mask) >= static_cast<uint64_t>(q_size);
  }
  const Symbol* first_variable = enclosing_variable(first, p_size, word_size);
  const Symbol* second_variable = enclosing_variable(second, q_size, word_size);
  if (first_variable != nullptr && second_variable != nullptr) return first_variable != second_variable;
  return cannot_reach(first.base, second_variable) || cannot_reach(second.base, first_variable);
}

bool is_non_negative(const Value* x) { return sign_is_clear(x, search_depth); }

bool is_ready_during(std::span<Value* const> values, const Value* memory, const Block* block) {
  std::array<const Value*, search_length> found;
  size_t count = 0;
  for (size_t next = 0;; values = found[next++]->args()) {
    for (const Value* value : values) {
      if (value->block != block || value->op == Op::Phi) continue;
      if (value->type->gives_memory()) {
        if (!leads_to(value, memory)) return false;
      } else if (value->arg_count() != 0 && value->args().back() != memory &&
                 std::count(found.begin(), found.begin() + count, value) == 0) {
        if (count == found.size()) return false;
        found[count++] = value;
      }
    }
    if (next == count) return true;
  }
}

bool can_merge_load(const Value* target, const Value* load) {
  const Block* block = target->block;
  return load->uses == 1 && load->block == block && load->memory_arg() != nullptr && target != block->terminator &&
         is_ready_during(target->args(), load->memory_arg(), block);
}

std::optional<uint64_t> read_only_bits(const Symbol* symbol, int64_t offset, int64_t size, const Machine& machine) {
  if (symbol == nullptr || symbol->kind != SymbolKind::ReadOnly || size < 1 || size > 8 || offset < 0 ||
      offset > symbol->type->size(machine.word_size) - size) {
    return std::nullopt;
  }
  uint64_t bits = 0;
  for (int64_t i = 0; i < size; ++i) {
    const std::optional<uint8_t> byte = literal_byte(symbol->initial, symbol->type, offset + i, machine);
    if (!byte) return std::nullopt;
    bits |= uint64_t{*byte} << 8 * (machine.big_endian ? size - 1 - i : i);
  }
  return bits;
}

}  // namespace assay
