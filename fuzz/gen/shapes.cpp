// Builds the scaling shapes. Each is func(x int64) int64, and may use a global array.
#include "fuzz/gen/shapes.h"

#include "fuzz/gen/emitter.h"
#include "fuzz/gen/generator.h"

namespace assay {
namespace {

class ShapeBuilder : private ValueEmitter {
 public:
  static constexpr uint32_t table_length = 64;

  ShapeBuilder(Function& f, const Symbol* table, uint32_t size) : table_(table), size_(size) {
    begin(f);
    x_ = argument(0);
  }

  Value* chain() {
    const Type row = types().array_of(types::int64, 4);
    for (uint32_t i = 0; !full(); ++i) {
      Value* p = element(i % (table_length - 4));
      effect(Op::Zero, {p}, row->size.wide, row);
      store(p, x_);
      Value* other = element(i * 7 + 3);
      store(other, number(i % 100));
      const JoinLabel next = label();
      jump(next);
      enter(next);
    }
    return load(element(5));
  }

  // Each loop makes two trips, and only its first goes further in, so the work stays linear.
  Value* nest() {
    struct Level {
      JoinLabel header, latch;
      Value *counter, *carried, *merged;
    };
    constexpr uint32_t closing_values = 2;
    std::vector<Level> levels;
    Value* sum = x_;
    while (levels.empty() || value_count() + closing_values * levels.size() < size_) {
      Level level{label(), label()};
      level.counter = add_phi(level.header, types::int64);
      level.carried = add_phi(level.header, types::int64);
      level.merged = add_phi(level.latch, types::int64);
      level.counter->add_arg(number(0));
      level.carried->add_arg(sum);
      jump(level.header);
      enter_loop(level.header);
      sum = binary(Stem::Xor, binary(Stem::Add, level.carried, x_), level.counter);
      const JoinLabel inner = label();
      level.merged->add_arg(sum);
      branch(binary(Stem::Eq, level.counter, number(0)), inner, level.latch);
      enter(inner);
      levels.push_back(level);
    }
    store(element(0), sum);
    for (; !levels.empty(); levels.pop_back()) {
      const Level& level = levels.back();
      level.merged->add_arg(sum);
      jump(level.latch);
      enter(level.latch);
      sum = level.merged;
      Value* next = binary(Stem::Add, level.counter, number(1));
      level.counter->add_arg(next);
      level.carried->add_arg(sum);
      const JoinLabel exit = label();
      branch(binary(Stem::Less, next, number(2)), level.header, exit);
      enter(exit);
    }
    return sum;
  }

  Value* wide_switch() {
    constexpr uint32_t case_values = 5;
    std::vector<JoinLabel> cases(size_ / case_values + 1);
    terminate(Op::JumpTable, with_constant(Stem::ModU, resize(x_, types::uintptr), std::ssize(cases)));
    for (JoinLabel& one : cases) edge_to(one = label());
    JoinLabel join = label();
    Value* result = add_phi(join, types::int64);
    for (uint32_t i = 0; i < cases.size(); ++i) {
      enter(cases[i]);
      Value* value = binary(i % 2 == 0 ? Stem::Add : Stem::Xor, x_, number(i + 1));
      store(element(i), value);
      result->add_arg(value);
      jump(join);
    }
    enter(join);
    return result;
  }

  // More values are live at once than any target has registers.
  Value* block() {
    constexpr Stem stems[] = {Stem::Add, Stem::Xor, Stem::Sub, Stem::Mul, Stem::Add};
    std::array<Value*, 37> live{};
    const uint32_t count = std::min<uint32_t>(live.size(), size_ / 8 + 1);
    live.fill(x_);
    for (uint32_t i = 0; value_count() + count < size_; ++i) {
      Value*& slot = live[i % count];
      Value* other = i % 3 == 0 ? load(element(i * 5)) : i % 3 == 1 ? live[(i + 11) % count] : number(i % 251 * 2 + 3);
      slot = binary(stems[i % std::size(stems)], slot, other);
      if (i % 8 == 7) store(element(i / 8), slot);
    }
    for (uint32_t i = 1; i < count; ++i) live[0] = binary(Stem::Add, live[0], live[i]);
    return live[0];
  }

  void return_value(Value* result) {
    finish(Op::Ret, add(Op::MakeResult, types().tuple_of(types::int64, types::mem), {result, memory()}));
  }

 private:
  bool full() const { return value_count() >= size_; }
  Value* number(int64_t value) { return constant(types::int64, value); }
  Value* element(uint32_t index) {
    return add(Op::OffPtr, pointer_to(types::int64), {address(table_)}, int64_t{8} * (index % table_length));
  }

  const Symbol* table_;
  uint32_t size_;
  Value* x_ = nullptr;
};

}  // namespace

const Function& add_shape(std::string_view name, uint32_t size, Module& module) {
  constexpr std::array builders = {&ShapeBuilder::chain, &ShapeBuilder::nest, &ShapeBuilder::wide_switch,
                                   &ShapeBuilder::block};
  static_assert(builders.size() == std::size(shape_names));
  const auto* found = std::ranges::find(shape_names, name);
  if (found == std::end(shape_names)) {
    std::string message = "there is no shape \"" + std::string(name) + "\"; the shapes are";
    for (const std::string_view known : shape_names) (message += ' ') += known;
    throw InputError(message);
  }
  check_function_size(size);

  const Symbol* table = module.add_symbol(SymbolKind::Global, std::string(name) + "Table",
                                          module.types.array_of(types::int64, ShapeBuilder::table_length));
  const std::array one_integer = {types::int64};
  Symbol* symbol =
      module.add_symbol(SymbolKind::Function, std::string(name), module.types.func_of(one_integer, one_integer));
  Function& f = module.define(symbol, std::array{std::string("x")});
  ShapeBuilder builder(f, table, size);
  builder.return_value((builder.*builders[found - shape_names])());
  for (const int64_t x : {0, 1, -3, 1'000'003}) module.runs.push_back({symbol, {Literal::scalar(x)}});
  return f;
}

}  // namespace assay
