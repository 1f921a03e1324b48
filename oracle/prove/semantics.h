// What one value computes, from the meaning or the structure that its op has in the table.
#pragma once

#include "oracle/prove/data.h"
#include "oracle/prove/symbols.h"
#include "oracle/prove/typing.h"

namespace assay::proving {

constexpr uint64_t largest_go_object(unsigned word_bits) { return (uint64_t{1} << (word_bits == 64 ? 50 : 31)) - 1; }

inline Term is_go_offset(Scene& scene, Term offset) {
  const uint64_t most = largest_go_object(scene.word_bits);
  return scene.logic.at_most(scene.logic.add(offset, most), scene.number(2 * most));
}

// What values do and need, besides giving a result.
struct Effects {
  struct Requirement {
    Op op;
    std::string_view what;
    Term holds;
  };
  struct Access {
    Term address, count;
    bool writes;
  };

  std::vector<Requirement> preconditions;
  std::vector<Requirement> alignments;
  std::vector<Access> accesses;
  std::vector<Term> nil_checks;    // Each is true where the check passes.
  std::vector<Term> specified;     // Each is true where a value is specified.
  std::vector<Term> exposed_nans;  // Each is true where a value reads the bits of a NaN that has none specified.
};

class Semantics {
 public:
  Semantics(Scene& scene, TypeModel& types, Typing& typing, Data& data)
      : scene_(scene), logic_(scene.logic), types_(types), typing_(typing), data_(data), symbols_(scene) {}

  // The value must be well typed. A two-way block gives whether it goes to its first successor.
  Datum apply(const Application& value, std::span<const Datum> arguments, Effects& effects);
  // Whether all that is known of the op is that equal arguments make it do the same.
  bool is_opaque(Op op) const;
  // The answer to a query about the machine or a type, or None.
  Term answer(std::string_view query, unsigned width, std::span<const Term> operands);

 private:
  std::vector<Term> instantiate(const Application& value, std::span<const Datum> arguments, std::span<const Term> roots,
                                std::optional<uint64_t> arbitrary_bits, Effects& effects);
  Term matched_address(const Application& value, Term address);
  Term meaning_input(const Application& value, std::span<const Datum> arguments, const TermNode& input);
  Datum apply_meaning(const Application& value, std::span<const Datum> arguments, Effects& effects);
  Datum apply_to_wide_floats(const Application& value, std::span<const Datum> arguments, Effects& effects);
  Datum apply_structure(const Application& value, std::span<const Datum> arguments, Effects& effects);
  Datum apply_phi(const Application& value, std::span<const Datum> arguments);
  void require_base(const Application& value, std::span<const Datum> arguments, Effects& effects);
  void require_invariants(const Application& value, std::span<const Datum> arguments, Effects& effects);
  void require_valid_bools(Op op, const Datum& value, Effects& effects);
  void require_alignment(Op op, Term address, Term alignment, Effects& effects);
  void expose_nans(const Datum& value, Effects& effects);

  Scene& scene_;
  Logic& logic_;
  TypeModel& types_;
  Typing& typing_;
  Data& data_;
  Symbols symbols_;
  std::map<Term, Term> addresses_;  // Each that has been accessed, and the equal one of the match, or itself.
  std::vector<Term> matched_addresses_;
};

}  // namespace assay::proving
