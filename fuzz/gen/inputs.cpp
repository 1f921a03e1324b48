// Makes literals and runs out of boundary values.
#include "fuzz/gen/inputs.h"

#include <bit>
#include <limits>

#include "fuzz/gen/constants.h"
#include "fuzz/gen/generator.h"
#include "fuzz/gen/op_catalog.h"

namespace assay {
namespace {

constexpr int max_pointer_depth = 4;
constexpr int64_t max_items = 512;
constexpr int64_t max_pointee_bytes = 1 << 16;
constexpr uint32_t small_order = 7, large_order = 11;

// The values that pairwise runs combine, the most telling first.
int64_t core_integer(Type type, uint32_t level) {
  const unsigned bits = 8 * type->size.wide;
  const int64_t min = min_integer(bits), max = max_integer(bits);
  const bool word = type->is_word_sized();
  const int64_t values[large_order] = {0,
                                       1,
                                       -1,
                                       min,
                                       max,
                                       word ? min_integer(32) : 2,
                                       word ? max_integer(32) : -7,
                                       min + 1,
                                       -2,
                                       bits,
                                       int64_t{1} << bits / 2};
  return values[level];
}

double core_float(uint32_t level) {
  constexpr double infinity = std::numeric_limits<double>::infinity(), nan = std::numeric_limits<double>::quiet_NaN();
  constexpr double values[large_order] = {0.0, -0.0, nan, 1, -1, infinity, -infinity, 0.1, -2.5, 0x1p63, 0x1p-140};
  return values[level];
}

Run& add_empty_run(const Function& f, std::vector<Run>& runs) {
  Run& run = runs.emplace_back();
  run.function = f.symbol;
  run.arguments.resize(f.signature()->fields.size());
  return run;
}

}  // namespace

void InputMaker::study(const Function* f) {
  integers_.clear();
  floats_.clear();
  previous_ = 0;
  if (f == nullptr) return;
  for (const Block* block : f->blocks) {
    for (const Value* v : block->values) {
      if (v->arg_count() != 0 || v->aux != nullptr) continue;
      if (v->type->is_integer()) integers_.push_back(v->aux_int);
      if (v->op == Op::Const64F) floats_.push_back(std::bit_cast<double>(v->aux_int));
      if (v->op == Op::Const32F) floats_.push_back(std::bit_cast<float>(static_cast<int32_t>(v->aux_int)));
    }
  }
}

// A cell of an orthogonal array. Columns past the order repeat the first ones, shifted.
uint32_t InputMaker::next_level() {
  const uint32_t column = column_++;
  return (row_ % order_ + column * (row_ / order_) + column / order_) % order_;
}

uint32_t InputMaker::next_length() {
  if (order_ != 0) {
    constexpr uint32_t lengths[large_order] = {4, 0, 1, 8, 2, 5, max_length, 3, 4, 7, 9};
    return lengths[next_level()];
  }
  if (random_.one_in(20)) return random_.below(usual_length);
  return random_.one_in(8) ? random_.between(usual_length, max_length) : usual_length;
}

uint64_t InputMaker::random_integer(Type type) {
  if (every_integer_) return *every_integer_;
  const uint32_t source = random_.below(16);
  if (source < 4 && !integers_.empty()) {
    int64_t constant = random_.among(integers_);
    if (random_.one_in(8)) constant = ~constant;
    return previous_ = wrapping_add(constant, random_.among({0, 0, 1, -1}));
  }
  if (source == 4) return previous_ = wrapping_add(previous_, random_.among({0, 0, 1, -1}));
  if (source < 7) return previous_ = core_integer(type, random_.below(small_order));
  if (source < 10) return previous_ = static_cast<int64_t>(random_.next());
  return previous_ = boundary_integer(random_, 8 * type->size.wide);
}

uint64_t InputMaker::scalar(Type type) {
  const unsigned bits = 8 * type->size.wide;
  if (type->is_bool()) return order_ != 0 ? next_level() % 2 : random_.below(2);
  if (type->is_integer()) {
    return (order_ != 0 ? core_integer(type, next_level()) : random_integer(type)) & low_mask(bits);
  }
  if (order_ != 0) return float_bits(core_float(next_level()), bits) & low_mask(bits);
  if (!floats_.empty() && random_.one_in(5)) return float_bits(random_.among(floats_), bits) & low_mask(bits);
  if (random_.one_in(6)) return float_bits(core_float(random_.below(small_order)), bits) & low_mask(bits);
  return boundary_float(random_, bits) & low_mask(bits);
}

void InputMaker::fill_items(Literal& literal, Type element, int64_t count, int depth) {
  literal.kind = Literal::Kind::Composite;
  literal.items.resize(std::clamp<int64_t>(items_left_, 0, count));
  items_left_ -= std::ssize(literal.items);
  for (Literal& item : literal.items) fill(item, element, depth);
}

void InputMaker::fill(Literal& literal, Type type, int depth) {
  switch (type->kind) {
    case TypeKind::Bool:
    case TypeKind::Signed:
    case TypeKind::Unsigned:
    case TypeKind::Float:
      literal.kind = Literal::Kind::Scalar;
      literal.bits = scalar(type);
      return;
    case TypeKind::Pointer:
    case TypeKind::Slice: {
      if (type->element == types::void_ || type->element->size.wide > max_pointee_bytes) return;
      if (depth == max_pointer_depth || (order_ == 0 && random_.one_in(depth == 0 ? 40 : 10))) return;
      const bool pointer = type->is(TypeKind::Pointer);
      fill_items(literal, type->element, pointer ? 1 : next_length(), depth + 1);
      if (pointer) literal.kind = literal.items.empty() ? Literal::Kind::Zero : Literal::Kind::New;
      return;
    }
    case TypeKind::String:
      literal.kind = Literal::Kind::String;
      literal.text.resize(next_length());
      for (char& c : literal.text) c = static_cast<char>(random_.one_in(4) ? random_.next() : 'a' + random_.below(26));
      return;
    case TypeKind::Interface:
      if (random_.one_in(8)) return;
      literal.kind = Literal::Kind::Composite;
      literal.items.resize(2);
      literal.items[0] = Literal::scalar(8 * random_.between(1, 3));
      fill(literal.items[1], types::byte_pointer, depth);
      return;
    case TypeKind::Array: return fill_items(literal, type->element, type->length, depth);
    case TypeKind::Complex:
    case TypeKind::Struct:
      if (items_left_ <= 0) return;
      items_left_ -= std::ssize(type->fields);
      literal.kind = Literal::Kind::Composite;
      literal.items.resize(type->fields.size());
      for (size_t i = 0; i < type->fields.size(); ++i) fill(literal.items[i], type->fields[i].type, depth);
      return;
    default: return;
  }
}

Literal InputMaker::literal(Type type) {
  Literal result;
  items_left_ = max_items;
  fill(result, type, 0);
  return result;
}

// Makes the argument the same as a random earlier one of its type, if there is one.
bool InputMaker::make_alias(Literal& literal, Type signature, size_t parameter, const std::vector<Literal>& earlier) {
  uint32_t candidates = 0;
  for (size_t i = 0; i < parameter; ++i) {
    if (signature->fields[i].type != signature->fields[parameter].type) continue;
    if (earlier[i].kind == Literal::Kind::Alias || !random_.one_in(++candidates)) continue;
    literal.kind = Literal::Kind::Alias;
    literal.bits = i;
  }
  return candidates != 0;
}

void InputMaker::add_random_run(const Function& f, std::span<const Symbol* const> globals, std::vector<Run>& runs) {
  std::vector<Literal>& arguments = add_empty_run(f, runs).arguments;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Type type = f.signature()->fields[i].type;
    if (is_reference(type) && random_.percent(35) && make_alias(arguments[i], f.signature(), i, arguments)) continue;
    if (type->is(TypeKind::Pointer) && !globals.empty() && random_.one_in(2)) {
      const Symbol* global = random_.among(globals);
      if (global->kind == SymbolKind::Global && global->type == type->element) {
        arguments[i] = {.kind = Literal::Kind::Address, .global = global};
        continue;
      }
    }
    items_left_ = max_items;
    fill(arguments[i], type, 0);
  }
}

void InputMaker::add_run_with(int64_t integer, const Function& f, std::vector<Run>& runs) {
  every_integer_ = integer;
  add_random_run(f, {}, runs);
  every_integer_.reset();
}

std::vector<int64_t> InputMaker::distinct_integers() const {
  std::vector<int64_t> distinct = integers_;
  std::erase_if(distinct, [](int64_t x) { return x >= -1 && x <= 1; });
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  return distinct;
}

void InputMaker::add_pairwise_run(const Function& f, uint32_t order, uint32_t row, std::vector<Run>& runs) {
  order_ = order;
  row_ = row;
  column_ = 0;
  std::vector<Literal>& arguments = add_empty_run(f, runs).arguments;
  // Plain values take the first columns, before the contents of memory use them up.
  for (const bool in_memory : {false, true}) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Type type = f.signature()->fields[i].type;
      if ((type->has_pointers || !type->fits_ssa) != in_memory) continue;
      // An alias takes the columns of what it would have pointed to, so that every row has the same ones.
      arguments[i] = literal(type);
      if (Literal alias;
          is_reference(type) && next_level() % 2 == 1 && make_alias(alias, f.signature(), i, arguments)) {
        arguments[i] = alias;
      }
    }
  }
  order_ = 0;
}

void add_boundary_runs(const Function& f, uint64_t seed, uint32_t count, std::vector<Run>& runs) {
  const std::span<const Field> parameters = f.signature()->fields;
  if (parameters.empty()) count = std::min(count, 1U);
  Random random(seed, 0);
  InputMaker maker(random);
  maker.study(&f);

  const uint32_t order = count >= large_order * large_order * 5 / 4 ? large_order : small_order;
  const bool one_scalar =
      parameters.size() == 1 && parameters[0].type->is_scalar() && !parameters[0].type->is_pointer();
  const uint32_t rows = std::min(count, one_scalar ? order : order * order);
  const size_t end = runs.size() + count;
  for (uint32_t row = 0; row < rows; ++row) maker.add_pairwise_run(f, order, row, runs);

  for (size_t i = 0; i < parameters.size() && runs.size() < end; ++i) {
    if (!parameters[i].type->has_pointers) continue;
    maker.add_random_run(f, {}, runs);
    runs.back().arguments[i] = {};
  }
  // Two thirds of what is left go to the constants, in turn.
  const size_t constants_end = end - (end - runs.size()) / 3;
  for (const int64_t constant : maker.distinct_integers()) {
    for (int64_t nudge = -1; nudge <= 1 && runs.size() < constants_end; ++nudge) {
      maker.add_run_with(wrapping_add(constant, nudge), f, runs);
    }
  }
  while (runs.size() < end) maker.add_random_run(f, f.module->symbols(), runs);
}

}  // namespace assay
