// The functions that cannot be written in the subset: Go's own, those of op meanings, and the library's primitives.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "backend/lang/executor.h"

namespace assay::lang {

class Builtins {
 public:
  struct Entry {
    std::string_view name;
    Datum (Builtins::*apply)(int detail);
    int arguments;  // Negative if it reads them itself.
    int detail = 0;
  };
  static std::span<const Entry> table();

  Builtins(Executor& executor, const Datum& builtin, const Node& call)
      : executor_(executor), graph_(*executor.graph_), type_arguments_(builtin.elements), call_(call), at_(call.at) {}

  Datum apply(const Entry& entry) {
    if (entry.arguments >= 0) {
      arguments_ = executor_.copy(executor_.evaluate_list(call_.b));
      if (std::ssize(arguments_) != entry.arguments) {
        fail(at_, fmt::format("{} takes {} arguments", entry.name, entry.arguments));
      }
    }
    return (this->*entry.apply)(entry.detail);
  }

 private:
  const Node& sole_argument() const {
    if (count(call_.b) != 1) fail(at_, "expected one argument");
    return *call_.b;
  }

  const GoType* type_argument() const {
    if (type_arguments_.size() != 1 || !type_arguments_[0].is(Sort::TypeName)) fail(at_, "expected a type in brackets");
    return type_arguments_[0].as_type();
  }

  // Gives the arguments one type, which must be of this sort.
  const GoType* common_type(Sort sort) {
    const auto typed = std::ranges::find_if(arguments_, [](const Datum& x) { return !x.type->is_untyped(); });
    const GoType* type = typed != arguments_.end() ? typed->type : sort == Sort::Float ? float_type(64) : int_type();
    if (type->sort != sort) fail(at_, fmt::format("expected {}", sort == Sort::Float ? "a float" : "an integer"));
    for (Datum& argument : arguments_) argument = executor_.assignable(argument, type, at_);
    return type;
  }

  Term argument(size_t i, const GoType* type) { return executor_.as_operand(arguments_[i], type, at_).term; }
  const GoType* word() { return executor_.named_type("uword", at_); }
  Term memory() { return argument(0, basic_type(Sort::Memory)); }

  Datum length(int /*unused*/) {
    if (const std::optional<Datum> known = executor_.host_array(sole_argument(), nullptr)) return *known;
    const Datum value = executor_.evaluate(sole_argument());
    if (value.is(Sort::Handle)) return executor_.member(value, "length", at_);
    if (!value.is(Sort::Array)) fail_unsupported(at_, "the length of " + to_string(*value.type));
    return {int_type(), graph_.constant(64, value.elements.size())};
  }

  Datum allocate(int /*unused*/) { return executor_.new_cell(executor_.zero(executor_.type_of(sole_argument()), at_)); }

  Datum extreme(int greatest) {
    const std::span<const Datum> all = executor_.evaluate_list(call_.b);
    if (all.empty()) fail(at_, "expected an argument");
    Datum x = all[0];
    for (Datum y : all.subspan(1)) {
      if (!x.is_constant() || !y.is_constant()) executor_.unify(x, y, at_);
      const TokenKind beats = greatest != 0 ? TokenKind::Greater : TokenKind::Less;
      if (x.is(Sort::Float)) {
        // Equal floats differ at most in the sign of zero, and the sum of unordered ones is a NaN.
        const Term tie = graph_.binary(greatest != 0 ? TermKind::And : TermKind::Or, x.term, y.term);
        Term result = graph_.select(executor_.equal(x, y, at_), tie, graph_.binary(TermKind::FloatAdd, x.term, y.term));
        result = graph_.select(executor_.comparison(beats, y, x, at_), y.term, result);
        x.term = graph_.select(executor_.comparison(beats, x, y, at_), x.term, result);
      } else {
        const GoType* type = y.is(Sort::UntypedFloat) ? y.type : x.type;
        x = executor_.merge(executor_.comparison(beats, x, y, at_), x, y, at_);
        x.type = type;
      }
    }
    return x;
  }

  Datum choose(int /*unused*/) {
    executor_.unify(arguments_[1], arguments_[2], at_);
    return executor_.merge(argument(0, basic_type(Sort::Bool)), arguments_[1], arguments_[2], at_);
  }

  Datum make(const GoType* type, TermKind kind, uint64_t immediate = 0) {
    std::array<Term, 3> terms{};
    std::ranges::transform(arguments_, terms.begin(), &Datum::term);
    return {type, graph_.make(kind, type->bits, std::span(terms).first(arguments_.size()), immediate)};
  }
  Datum on_integers(int kind) { return make(common_type(Sort::Integer), static_cast<TermKind>(kind)); }
  Datum on_floats(int kind) { return make(common_type(Sort::Float), static_cast<TermKind>(kind)); }
  Datum round(int rounding) { return make(common_type(Sort::Float), TermKind::FloatRoundToIntegral, rounding); }
  Datum multiply_high(int /*unused*/) {
    const GoType* type = common_type(Sort::Integer);
    return make(type, type->is_signed ? TermKind::MultiplyHighSigned : TermKind::MultiplyHighUnsigned);
  }

  Datum cast_bits(int /*unused*/) {
    const GoType* type = type_argument();
    if (type->bits == 0 || arguments_[0].type->bits != type->bits) fail(at_, "the widths differ");
    return {type, arguments_[0].term};
  }

  Datum fits_integer(int /*unused*/) {
    const GoType* type = type_argument();
    if (type->sort != Sort::Integer) fail(at_, "expected an integer type");
    const Datum whole = round(static_cast<int>(Rounding::TowardZero));
    const Datum limit = executor_.shift(TokenKind::ShiftLeft, untyped(1), untyped(type->bits - type->is_signed), at_);
    const Datum least = type->is_signed ? executor_.unary(TokenKind::Minus, limit, at_) : untyped(0);
    return boolean(executor_.both(executor_.comparison(TokenKind::LessEqual, least, whole, at_),
                                  executor_.comparison(TokenKind::Less, whole, limit, at_)));
  }

  Datum arbitrary(int /*unused*/) {
    const GoType* type = type_argument();
    const unsigned bits = graph_.width(executor_.pack(executor_.zero(type, at_), at_));
    return executor_.unpack(type, graph_.make(TermKind::Arbitrary, bits, {}, executor_.arbitraries_++), at_);
  }

  // A width of 0 is the word's.
  Datum load(int bits) {
    const GoType* type = bits == 0 ? word() : integer_type(bits, false);
    return {type, graph_.make(TermKind::Load, type->bits, {memory(), argument(1, word())})};
  }
  Datum store(int bits) {
    const Term value = argument(2, bits == 0 ? word() : integer_type(bits, false));
    return {basic_type(Sort::Memory), graph_.make(TermKind::Store, 0, {memory(), argument(1, word()), value})};
  }
  Datum on_bytes(int kind) {
    std::array<Term, 4> terms{memory()};
    for (size_t i = 1; i < arguments_.size(); ++i) terms[i] = argument(i, word());
    return {basic_type(Sort::Memory),
            graph_.make(static_cast<TermKind>(kind), 0, std::span(terms).first(arguments_.size()))};
  }

  Executor& executor_;
  TermGraph& graph_;
  std::span<const Datum> type_arguments_;
  const Node& call_;
  const char* at_;
  std::span<Datum> arguments_;
};

std::span<const Builtins::Entry> Builtins::table() {
  constexpr auto of = [](auto enumerator) { return static_cast<int>(enumerator); };
  static constexpr Entry entries[] = {
      {"len", &Builtins::length, -1},
      {"new", &Builtins::allocate, -1},
      {"min", &Builtins::extreme, -1, 0},
      {"max", &Builtins::extreme, -1, 1},
      {"choose", &Builtins::choose, 3},
      {"mulHigh", &Builtins::multiply_high, 2},
      {"sqrt", &Builtins::on_floats, 1, of(TermKind::FloatSquareRoot)},
      {"fma", &Builtins::on_floats, 3, of(TermKind::FloatFusedMultiplyAdd)},
      {"fits", &Builtins::fits_integer, 1},
      {"arbitrary", &Builtins::arbitrary, 0},
      {"load8", &Builtins::load, 2, 8},
      {"load16", &Builtins::load, 2, 16},
      {"load32", &Builtins::load, 2, 32},
      {"load64", &Builtins::load, 2, 64},
      {"loadWord", &Builtins::load, 2},
      {"store8", &Builtins::store, 3, 8},
      {"store16", &Builtins::store, 3, 16},
      {"store32", &Builtins::store, 3, 32},
      {"store64", &Builtins::store, 3, 64},
      {"storeWord", &Builtins::store, 3},
      {"zero", &Builtins::on_bytes, 3, of(TermKind::ZeroBytes)},
      {"move", &Builtins::on_bytes, 4, of(TermKind::MoveBytes)},
      {"_castBits", &Builtins::cast_bits, 1},
      {"_popCount", &Builtins::on_integers, 1, of(TermKind::PopCount)},
      {"_leadingZeros", &Builtins::on_integers, 1, of(TermKind::LeadingZeros)},
      {"_trailingZeros", &Builtins::on_integers, 1, of(TermKind::TrailingZeros)},
      {"_reverseBits", &Builtins::on_integers, 1, of(TermKind::ReverseBits)},
      {"_reverseBytes", &Builtins::on_integers, 1, of(TermKind::ReverseBytes)},
      {"_rotateLeft", &Builtins::on_integers, 2, of(TermKind::RotateLeft)},
      {"_roundToEven", &Builtins::round, 1, of(Rounding::NearestEven)},
      {"_roundAway", &Builtins::round, 1, of(Rounding::NearestAway)},
      {"_roundDown", &Builtins::round, 1, of(Rounding::Down)},
      {"_roundUp", &Builtins::round, 1, of(Rounding::Up)},
      {"_roundToZero", &Builtins::round, 1, of(Rounding::TowardZero)},
  };
  return entries;
}

std::optional<Datum> Executor::find_builtin(std::string_view name) {
  const std::span<const Builtins::Entry> table = Builtins::table();
  const auto entry = std::ranges::find(table, name, &Builtins::Entry::name);
  if (entry == table.end()) return std::nullopt;
  return Datum{.type = basic_type(Sort::Function), .constant = {entry - table.begin()}};
}

Datum Executor::call_builtin(const Datum& builtin, const Node& call) {
  return Builtins(*this, builtin, call).apply(Builtins::table()[builtin.constant.small]);
}

}  // namespace assay::lang
