// Verifies one value against its op's signature, and against the rules that signatures cannot state.
#include <fmt/core.h>

#include "backend/ir/signature.h"
#include "backend/ir/verifier/checks.h"
#include "backend/target/target.h"

namespace assay {
namespace {

class TypeChecker {
 public:
  TypeChecker(const Function& f, const Value* value, unsigned word_size)
      : f_(f),
        value_(value),
        info_(f.info(value)),
        word_size_(word_size),
        in_registers_(!is_generic(value->op) || (info_.pseudo && f.stage >= Stage::Expanded)) {}

  void check() const {
    check_arguments();
    check_result();
    check_aux();
    if (is_generic(value_->op)) check_structure();
  }

 private:
  template <class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    throw CompilerFault(fmt::format(format, std::forward<Arguments>(arguments)...), value_);
  }

  // Whether a value of one type can stand for the other.
  bool compatible(Type a, Type b) const {
    if (a == b) return true;
    if (a->is_aggregate()) {
      if (a->kind != b->kind || a->fields.size() != b->fields.size() || a->length != b->length) return false;
      if (a->is(TypeKind::Array)) return compatible(a->element, b->element);
      return std::ranges::equal(a->fields, b->fields,
                                [&](const Field& x, const Field& y) { return compatible(x.type, y.type); });
    }
    if (!a->is_scalar() || !b->is_scalar() || a->is_float() != b->is_float()) return false;
    return in_registers_ || (a->is_bool() == b->is_bool() && a->size(word_size_) == b->size(word_size_));
  }

  void expect_argument(size_t i, Type type) const {
    if (compatible(value_->arg(i)->type, type)) return;
    fail("{} needs v{} to be {}, not {}", info_.name, value_->arg(i)->label, to_string(type),
         to_string(value_->arg(i)->type));
  }

  void expect_type(Type type) const {
    if (!compatible(value_->type, type))
      fail("this {} gives {}, not {}", info_.name, to_string(type), to_string(value_->type));
  }

  void expect_count(size_t count) const {
    if (value_->arg_count() != count)
      fail("{} needs {} argument{}, not {}", info_.name, count, count == 1 ? "" : "s", value_->arg_count());
  }

  void check_arguments() const {
    if (!info_.variadic) expect_count(info_.parameters.size());
    const bool takes_tuples = info_.structure == Structure::Part || info_.structure == Structure::ResultAddress ||
                              value_->op == Op::Ret || value_->op == Op::Copy;
    const bool takes_large = info_.is_call() || value_->op == Op::MakeResult;
    for (size_t i = 0; i < value_->arg_count(); ++i) {
      const Value* arg = value_->arg(i);
      const Operand operand = info_.parameters[std::min(i, info_.parameters.size() - 1)].operand;
      if (!accepts(operand, arg->type, word_size_, in_registers_)) {
        fail("{} needs v{} to be {}, not {}", info_.name, arg->label, operand_name(operand), to_string(arg->type));
      }
      const bool is_base = arg->op == Op::SB || arg->op == Op::SP;
      if (is_base && f_.stage == Stage::Source && value_->op != Op::Addr && value_->op != Op::LocalAddr) {
        fail("{} can only be the base of {}", f_.info(arg).name, arg->op == Op::SB ? "Addr" : "LocalAddr");
      }
      if (operand != Operand::Any) continue;
      if (takes_large && !arg->type->fits_ssa && arg->memory_arg() != value_->memory_arg()) {
        fail("v{} must read the same memory as the {} that takes it", arg->label, info_.name);
      }
      const bool is_data = !arg->type->is_tuple() && !arg->type->is_memory() && arg->type->fits_ssa;
      const bool allowed = arg->type->is_tuple() ? takes_tuples
                           : arg->type->is_memory()
                               ? takes_large || takes_tuples || value_->op == Op::Phi || value_->op == Op::MakeTuple
                               : takes_large;
      if (!is_data && !allowed) fail("{} cannot take v{}, of type {}", info_.name, arg->label, to_string(arg->type));
    }
    const bool atomic = info_.has_effect && info_.structure == Structure::None && !in_registers_;
    if (atomic && word_size_ == 4 && info_.name.ends_with("64")) fail("an atomic op cannot be wider than a register");
  }

  void check_result() const {
    const Type type = value_->type;
    if (value_->op == Op::NilCheck && f_.stage >= Stage::Scheduled) return expect_type(types::void_);
    if (info_.results.empty()) return expect_type(types::void_);
    if (!type->fits_ssa && value_->op != Op::Dereference)
      fail("{} is too large to be a value; keep it in memory", to_string(type));
    const bool pair = info_.results.size() == 2;
    bool fits = !pair || (type->is_tuple() && type->fields.size() == 2);
    for (size_t i = 0; fits && i < info_.results.size(); ++i) {
      fits = accepts(info_.results[i], pair ? type->fields[i].type : type, word_size_, in_registers_);
    }
    if (!fits) {
      fail("{} gives {}{}{}, not {}", info_.name, operand_name(info_.results[0]), pair ? "," : "",
           pair ? operand_name(info_.results[1]) : "", to_string(type));
    }
  }

  void check_aux() const {
    const unsigned bits = info_.aux_int ? operand_bits(info_.aux_int->operand, 8) : 0;
    const int64_t aux_int = value_->aux_int;
    if (aux_int != (bits <= 1 ? aux_int & bits : sign_extend(aux_int, bits / 8)))
      fail("the auxint {} is out of range", aux_int);
    if (value_->aux == nullptr) {
      const bool optional = !is_generic(value_->op) || value_->op == Op::Zero || value_->op == Op::Move;
      if (info_.aux != AuxKind::None && !optional)
        fail("{} needs a {{{}}}", info_.name, info_.aux == AuxKind::Type ? "type" : "name");
    } else if (info_.aux == AuxKind::None) {
      fail("{} takes no aux", info_.name);
    } else if (info_.aux == AuxKind::Symbol && value_->symbol()->on_stack()) {
      const uint32_t index = value_->symbol()->index;
      if (index >= f_.stack_symbol_count() || f_.stack_symbol(index) != value_->symbol())
        fail("the symbol is another function's");
    }
  }

  void expect_data() const {
    if (!value_->type->is_scalar() && (!value_->type->is_aggregate() || value_->type->is_tuple())) {
      fail("{} cannot give {}", info_.name, to_string(value_->type));
    }
  }

  void check_structure() const {
    switch (info_.structure) {
      case Structure::Phi:
        if (value_->arg_count() != value_->block->predecessors.size()) {
          fail("a phi needs one argument for each of its block's {} predecessors", value_->block->predecessors.size());
        }
        if (value_->arg_count() == 0 && value_->block == f_.entry()) fail("the entry block cannot have a phi");
        [[fallthrough]];
      case Structure::Copy:
        for (size_t i = 0; i < value_->arg_count(); ++i) {
          // The allocator may move bits between the banks.
          if (f_.stage != Stage::Allocated || !value_->type->is_scalar()) expect_argument(i, value_->type);
        }
        return;
      case Structure::Choose: expect_argument(0, value_->type); return expect_argument(1, value_->type);
      case Structure::Make: return expect_fields(value_->type->fields, 0, 0);
      case Structure::Part: return expect_type(selected_field());
      case Structure::ResultAddress:
        if (!f_.info(value_->arg(0)).is_call() || selected_field()->is_memory())
          fail("SelectNAddr needs a result of a call");
        return;
      case Structure::Load: return expect_data();
      case Structure::Store: return expect_argument(1, value_->aux_type());
      case Structure::Call: return check_call();
      default: return check_particular_op();
    }
  }

  void check_particular_op() const {
    switch (value_->op) {
      case Op::Arg:
        if (value_->symbol()->kind != SymbolKind::Parameter) fail("{} is not a parameter", value_->symbol()->name);
        if (value_->aux_int != 0) fail("Arg takes a whole parameter, with no offset");
        return expect_type(value_->symbol()->type);
      case Op::ArgIntReg:
      case Op::ArgFloatReg: return check_register_argument();
      case Op::Addr:
        if (value_->symbol()->on_stack()) fail("Addr needs a global or a function; use LocalAddr");
        return expect_base(Op::SB);
      case Op::LocalAddr: expect_base(Op::SP); [[fallthrough]];
      case Op::VarDef:
      case Op::VarLive:
        if (!value_->symbol()->on_stack()) fail("{} needs a local or a parameter", info_.name);
        return;
      case Op::FieldPtr:
        if (static_cast<uint64_t>(value_->aux_int) >= value_->aux_type()->fields.size() ||
            !value_->aux_type()->is_aggregate()) {
          fail("{} has no field {}", to_string(value_->aux_type()), value_->aux_int);
        }
        return;
      case Op::PtrIndex:
        if (!value_->type->is(TypeKind::Pointer))
          fail("PtrIndex takes its element size from its type, which must be a pointer");
        return;
      case Op::Zero:
      case Op::Move:
        if (value_->aux_int < 0 || value_->aux_int > TypeTable::max_size)
          fail("the size must be from 0 to {}", TypeTable::max_size);
        return;
      case Op::PanicBounds:
        if (value_->aux_int < 0) fail("the kind cannot be negative");
        return;
      case Op::Empty:
        expect_data();
        if (value_->type->size.wide != 0) fail("Empty needs a type of size zero");
        return;
      case Op::Ret: return check_return();
      default: return;
    }
  }

  void expect_base(Op op) const {
    const Value* base = value_->arg(0);
    if (base->op != op) fail("the base of {} must be {}", info_.name, f_.ops()[op].name);
  }

  Type selected_field() const {
    const std::span<const Field> fields = value_->arg(0)->type->fields;
    const int64_t index = info_.structure_index >= 0 ? info_.structure_index : value_->aux_int;
    if (static_cast<uint64_t>(index) >= fields.size())
      fail("{} has no part {}", to_string(value_->arg(0)->type), index);
    return fields[index].type;
  }

  // The arguments are `before` others, the fields, and `after` others.
  void expect_fields(std::span<const Field> fields, size_t before, size_t after) const {
    expect_count(before + fields.size() + after);
    for (size_t i = 0; i < fields.size(); ++i) expect_argument(before + i, fields[i].type);
  }

  CallLayout layout_of(Type signature) const {
    CallLayout layout;
    f_.target()->abi.lay_out_call(signature, layout);
    return layout;
  }

  // What travels as values: every parameter as written, or once expanded, the pieces in registers.
  std::vector<Field> passed(Type signature, bool results) const {
    const std::span<const Field> written = results ? signature->results : signature->fields;
    if (f_.stage == Stage::Source) return {written.begin(), written.end()};
    const CallLayout layout = layout_of(signature);
    std::vector<Field> pieces;
    for (const Piece& piece : results ? layout.results : layout.arguments) {
      if (piece.in_register()) pieces.push_back({"", piece.type, {}});
    }
    return pieces;
  }

  void expect_results(Type tuple, Type signature, bool with_memory) const {
    std::vector<Field> results = passed(signature, true);
    if (with_memory) results.push_back({"", types::mem, {}});
    const auto same = [&](const Field& x, const Field& y) { return compatible(x.type, y.type); };
    if (std::ranges::equal(tuple->is_tuple() ? tuple->fields : std::span<const Field>(), results, same)) return;
    std::string wanted;
    for (const Field& result : results) wanted += (wanted.empty() ? "" : ",") + to_string(result.type);
    fail("the signature calls for the results <{}>, not <{}>", wanted, to_string(tuple));
  }

  void check_call() const {
    const bool direct = info_.aux == AuxKind::Symbol;
    const Type signature = direct ? value_->symbol()->type : value_->aux_type();
    if (direct ? value_->symbol()->kind != SymbolKind::Function : !signature->is(TypeKind::Func))
      fail("only a function can be called");
    const bool with_memory = value_->op != Op::RuntimeCall;
    const size_t before = std::max(info_.structure_index, 0);
    expect_fields(passed(signature, false), before, with_memory);
    for (size_t i = 0; i < before; ++i) expect_argument(i, types::uintptr);
    if (with_memory) expect_argument(value_->arg_count() - 1, types::mem);
    expect_results(value_->type, signature, with_memory);
  }

  void check_register_argument() const {
    const std::vector<Piece> pieces = layout_of(f_.signature()).arguments;
    const auto index = static_cast<uint64_t>(value_->aux_int);
    if (index >= pieces.size() || !pieces[index].in_register()) fail("piece {} is not in a register", value_->aux_int);
    expect_type(pieces[index].type);
  }

  void check_return() const {
    const Value* results = value_->arg(0);
    while (results->op == Op::Copy && results->arg_count() == 1 && results->arg(0)->op != Op::Copy)
      results = results->arg(0);
    if (results->type->is_memory() && f_.stage == Stage::Source && f_.signature()->results.empty()) return;
    if (results->op != Op::MakeResult) fail("Ret needs a MakeResult");
    if (results->block != value_->block) fail("a MakeResult must be in the block that returns it");
    expect_results(results->type, f_.signature(), true);
  }

  const Function& f_;
  const Value* value_;
  const OpInfo& info_;
  unsigned word_size_;
  bool in_registers_;  // Widths no longer have to agree.
};

}  // namespace

void verify_types(const Function& f, const Value* value, unsigned word_size) {
  TypeChecker(f, value, word_size).check();
}

}  // namespace assay
