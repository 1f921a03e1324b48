// Types in a proof. What a case leaves open about one is a term, so a rule that holds for all sizes is proved once.
#pragma once

#include "oracle/prove/scene.h"

namespace assay::proving {

class TypeModel {
 public:
  struct Part {
    Cell type;
    Term offset;  // 64 bits wide, like sizes and indices.
  };

  explicit TypeModel(Scene& scene) : scene_(scene), logic_(scene.logic), state_(scene.state) {}

  // The cell of that name; a new one may be any of `sorts`.
  Cell named(Case::Role role, uint64_t owner, uint32_t detail, SortSet sorts);
  Cell of(Type type);
  Term handle(Cell cell) { return logic_.input(64, Vocabulary::first_type_handle + static_cast<uint64_t>(cell)); }
  bool is_handle(Term term) const;
  Cell cell_of(Term handle);

  Cell identity(Cell cell) const;
  Cell layout(Cell cell) const;
  SortSet sorts(Cell cell) const;
  Type concrete(Cell cell) const { return at(identity(cell)).concrete; }
  bool is_within(Cell cell, SortSet set) const { return (sorts(cell) & ~set) == 0; }

  // What the match establishes. Each raises an empty Split if it is impossible.
  void narrow(Cell cell, SortSet set);
  void make_compatible(Cell a, Cell b);
  void identify(Cell a, Cell b);
  void set_count(Cell cell, int count);
  bool take_changes() { return std::exchange(changed_, false); }

  // Questions that split the case unless it settles them.
  bool is(Cell cell, SortSet set);
  SortSet representation(Cell cell);  // The sorts that are compatible with it.
  bool are_same(Cell a, Cell b);
  bool are_compatible(Cell a, Cell b);
  int settle_count(Cell cell);  // Of an aggregate. May be Case::many.
  Cell element(Cell cell);
  std::optional<Part> part(Cell cell, Term index);  // Of an aggregate; none if the index is out of range.

  // Questions whose answers are terms.
  Term test(Cell cell, SortSet set);
  Term size(Cell cell);
  Term alignment(Cell cell);
  Term count(Cell cell);  // Of an aggregate.
  Term fits_ssa(Cell cell) { return holds_of_parts(cell, &TypeInfo::fits_ssa); }
  Term has_pointers(Cell cell) { return holds_of_parts(cell, &TypeInfo::has_pointers); }
  // The input that picks among the cell's sorts, by the number of one. Other numbers pick the first.
  Term selector(Cell cell) { return scene_.variable(5, "sort", identity(cell)); }

  std::optional<std::vector<Part>> known_parts(Cell cell);
  Cell pointer_to(Cell cell);
  Cell tuple_of(Cell first, Cell second);
  // The answer to a query of host.go about types, or None if it is another query.
  Term answer(std::string_view query, unsigned width, std::span<const Term> operands);

 private:
  Case::TypeCell& at(Cell cell) const { return state_.cells[static_cast<size_t>(cell)]; }
  Term by_sort(Cell cell, const std::function<Term(Sort)>& value);
  Type fixed_shape(Cell cell) const;
  int known_count(Cell cell) const;
  Cell part_type(Cell cell, Term index);
  Term declared_size(Cell cell);
  Term holds_of_parts(Cell cell, bool TypeInfo::* property);
  Term answer_about(std::string_view query, Cell cell, std::span<const Term> operands);

  Scene& scene_;
  Logic& logic_;
  Case& state_;
  bool changed_ = false;
};

}  // namespace assay::proving
