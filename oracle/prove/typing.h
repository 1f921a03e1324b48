// What the verifier asks of a value's types and aux. A match may assume it, and a result must establish it.
#pragma once

#include "oracle/prove/type_model.h"

namespace assay::proving {

enum class Side : uint8_t { Match, Result };

// One value of a match or of a result.
struct Application {
  Op op = Op::Invalid;
  Side side = Side::Match;
  Cell type{};
  Term aux_int = Term::None;  // Both 64 bits wide.
  Term aux = Term::None;
  std::vector<Cell> argument_types;
  bool more_arguments = false;
  Term name = Term::None;  // Tells this value's unknowns from those of others.
};

// In this case the result is not well typed.
struct IllTyped {
  std::string why;
};

constexpr std::string_view result_type_disagrees = "the result's type does not agree with the matched value's";

class Typing {
 public:
  Typing(Scene& scene, TypeModel& types) : scene_(scene), types_(types) {}

  void check(const Application& value);
  void check_replacement(Cell matched, Cell replacement);
  SortSet value_sorts() const;  // What a value may be where the rule runs.
  Term part_index(const Application& value);

 private:
  SortSet operand_sorts(Operand operand, Op op, bool is_argument) const;
  void want(const Application& value, Cell type, SortSet sorts, std::string_view what);
  void want_compatible(const Application& value, Cell a, Cell b);
  void want_count(const Application& value, Cell aggregate, size_t count);
  Cell want_part(const Application& value, Cell aggregate, Term index);
  void check_structure(const Application& value);
  [[noreturn]] void fail(const Application& value, std::string_view what) const;

  Scene& scene_;
  TypeModel& types_;
};

}  // namespace assay::proving
