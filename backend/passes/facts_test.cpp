// Holds what prove believes against one concrete run: every fact that it is told is true of that run, so every range
// must contain the run's value, and every decision must agree with it.
#include "backend/passes/prove/facts.h"

#include <gtest/gtest.h>

#include <random>

#include "backend/ir/module.h"
#include "backend/ir/text.h"
#include "backend/rewrite/constant_folder.h"
#include "backend/target/target.h"

namespace assay {
namespace {

class FactTrial {
 public:
  explicit FactTrial(int64_t size) : size_(size), type_(types::integer(size, true)) {
    Symbol* symbol = module_.add_symbol(SymbolKind::Function, "f", module_.types.func_of({}, {}));
    f_ = &module_.define(symbol, {});
  }

  // Returns how many conditions were decided.
  int run() {
    build();
    FactTable facts(*f_);
    for (const Value* v : f_->entry()->values) facts.define(v);
    int decided = 0;
    for (Value* condition : conditions_) {
      const bool truth = actual_[condition->id] != 0;
      const std::optional<bool> outcome = facts.decide(condition);
      EXPECT_EQ(outcome.value_or(truth), truth) << to_string(*condition) << describe_run();
      decided += outcome.has_value();
      facts.assume(condition, truth);
    }
    for (Value* v : f_->entry()->values) {
      EXPECT_TRUE(facts.current_range(v).contains(actual_[v->id])) << to_string(*v) << describe_run();
    }
    return decided;
  }

  static constexpr int condition_count = 10;

 private:
  size_t below(size_t limit) { return random_() % limit; }
  Value* any_number() { return numbers_[below(numbers_.size())]; }

  int64_t boundary() {
    const uint64_t half = uint64_t{1} << (8 * size_ - 1);
    const uint64_t centres[] = {0, 0, 0, half, half / 2, static_cast<uint64_t>(8 * size_), random_()};
    return sign_extend(static_cast<int64_t>(centres[below(std::size(centres))] + below(7) - 3), size_);
  }

  Value* leaf(Op op) {
    const int64_t value = boundary();
    actual_.resize(f_->value_limit());
    actual_.push_back(value);
    return f_->entry()->add(op, type_, {}, op == Op::Arg ? 0 : value);
  }

  // Null if the run would break the op's precondition.
  Value* compute(Op op, Type type, std::initializer_list<Value*> args) {
    Value* v = f_->entry()->add(op, type, args);
    std::array<int64_t, 2> arguments{};
    std::ranges::transform(args, arguments.begin(), [&](const Value* a) { return actual_[a->id]; });
    ConstantFolder::Results results;
    const bool is_valid = folder_.fold(v, arguments, results, environment_);
    actual_.push_back(results[0].aux_int);
    if (!is_valid) f_->entry()->values.pop_back();
    return is_valid ? v : nullptr;
  }

  Value* any_op() {
    using enum IntegerOp;
    constexpr IntegerOp binary[] = {Add, Add, Add, Add, Sub, Sub, Sub, Mul, And, Or, Xor, Div, Mod, DivU, ModU};
    Value* x = any_number();
    Value* y = below(2) == 0 ? leaf(sized_op(Const, size_)) : any_number();
    const auto as_word = [&](Value* v) {
      return size_ == 8 ? v : compute(resizing(size_, 8).zero_extend, types::int64, {v});
    };
    const auto from_word = [&](Value* v) {
      return size_ == 8 || v == nullptr ? v : compute(resizing(size_, 8).truncate, type_, {v});
    };
    switch (below(10)) {
      case 0: return compute(sized_op(std::array{Lsh, Rsh, RshU}[below(3)], size_), type_, {x, as_word(y)});
      case 1: return compute(sized_op(below(2) == 0 ? Neg : Com, size_), type_, {x});
      case 2:
        return from_word(
            compute(sized_op(std::array{Ctz, CtzNonZero, BitLen, PopCount}[below(4)], size_), types::int64, {x}));
      case 3:
        if (size_ < 8) return from_word(compute(resizing(size_, 8).sign_extend, types::int64, {x}));
        return compute(std::array{Op::Min64, Op::Max64, Op::Min64u, Op::Max64u}[below(4)], type_, {x, y});
      default: return compute(sized_op(binary[below(std::size(binary))], size_), type_, {x, y});
    }
  }

  Value* any_condition() {
    using enum IntegerOp;
    Value* x = any_number();
    Value* y = below(4) == 0 ? leaf(sized_op(Const, size_)) : any_number();
    if (size_ == 8 && below(4) == 0)
      return compute(below(2) == 0 ? Op::IsInBounds : Op::IsSliceInBounds, types::bool_, {x, y});
    if (below(2) == 0) std::swap(x, y);
    return compute(sized_op(std::array{Eq, Neq, Less, Leq, LessU, LeqU}[below(6)], size_), types::bool_, {x, y});
  }

  void build() {
    f_->reset(module_, f_->symbol, {});
    f_->bind(target_);
    f_->add_block();
    actual_.clear();
    conditions_.clear();
    numbers_ = {leaf(Op::Arg), leaf(Op::Arg), leaf(Op::Arg)};
    while (numbers_.size() < 7) {
      if (Value* v = any_op()) numbers_.push_back(v);
    }
    while (conditions_.size() < condition_count) {
      if (Value* v = any_condition()) conditions_.push_back(v);
    }
  }

  std::string describe_run() const {
    std::string text;
    for (const Value* v : f_->entry()->values) text += "\n" + to_string(*v) + " is " + std::to_string(actual_[v->id]);
    return text;
  }

  const Target& target_ = find_target("amd64");
  ConstantFolder folder_{target_.machine};
  Environment environment_{{.machine = target_.machine}};
  std::mt19937_64 random_{1};
  int64_t size_;
  Type type_;
  Module module_;
  Function* f_;
  std::vector<int64_t> actual_;  // By value id.
  std::vector<Value*> numbers_, conditions_;
};

TEST(Facts, AgreeWithEveryRun) {
  constexpr int trials = 25'000;
  for (const int64_t size : {1, 4, 8}) {
    FactTrial trial(size);
    int decided = 0;
    for (int i = 0; i < trials && !HasFailure(); ++i) decided += trial.run();
    EXPECT_GT(decided, trials * FactTrial::condition_count / 8) << size;  // Agreement alone is easy to get.
  }
}

}  // namespace
}  // namespace assay
