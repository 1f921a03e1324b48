// Literals of any type, for the arguments of runs and the initial values of globals.
#pragma once

#include "backend/ir/module.h"
#include "fuzz/gen/random.h"

namespace assay {

// It keeps its storage from one function to the next.
class InputMaker {
 public:
  // Slices and strings are never longer, and as arguments they are seldom shorter than usual_length.
  static constexpr uint32_t max_length = 12, usual_length = 4;

  explicit InputMaker(Random& random) : random_(random) {}

  // Later literals often take the function's constants and their neighbours. Null forgets them.
  void study(const Function* f);
  std::vector<int64_t> distinct_integers() const;  // Of its constants, those that pairwise runs lack.
  Literal literal(Type type);
  // `globals` are what a pointer argument may point to.
  void add_random_run(const Function& f, std::span<const Symbol* const> globals, std::vector<Run>& runs);
  void add_run_with(int64_t integer, const Function& f, std::vector<Run>& runs);  // Every integer is that one.
  // For a prime `order`, the order * order rows give any two of the first `order` scalars each pair of the first
  // `order` boundary values. Pointers are apart or aliased, but not nil.
  void add_pairwise_run(const Function& f, uint32_t order, uint32_t row, std::vector<Run>& runs);

 private:
  void fill(Literal& literal, Type type, int depth);
  void fill_items(Literal& literal, Type element, int64_t count, int depth);
  uint64_t scalar(Type type);
  uint64_t random_integer(Type type);
  uint32_t next_level();
  uint32_t next_length();
  bool make_alias(Literal& literal, Type signature, size_t parameter, const std::vector<Literal>& earlier);

  Random& random_;
  std::vector<int64_t> integers_;
  std::vector<double> floats_;
  std::optional<int64_t> every_integer_;
  int64_t previous_ = 0;    // The last integer made.
  int64_t items_left_ = 0;  // Bounds a literal of a huge or recursive type.
  uint32_t order_ = 0;      // Not 0 within a pairwise run.
  uint32_t row_ = 0, column_ = 0;
};

}  // namespace assay
