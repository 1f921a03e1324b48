// Turns a rule, in one case on one machine, into formulas.
#pragma once

#include "oracle/prove/host.h"

namespace assay {
struct Cover;
}

namespace assay::proving {

// A way for the rule to be wrong. It is wrong if `failure` can hold together with the scene's assumptions and facts.
struct Obligation {
  std::string what;
  Term failure;
  Term failure_in_register = Term::None;  // If set, a weaker failure: in any bit of the root's register.
  bool is_about_types = false;
};

// Any method may raise Split or Unmodelled.
class Encoder {
 public:
  Encoder(const Rule& encoded, Vocabulary& vocabulary, const Theory& theory, size_t machine, Case start);

  // Assumes the conditions, and what the match needs to be valid. False if it plainly cannot match.
  bool assume_match();
  // After assume_match.
  std::vector<Obligation> obligations();
  // Instead of both: where evaluating the rule would crash the compiler.
  Term crash();

  const Rule& rule;
  Scene scene;
  TypeModel types;
  Typing typing;
  Data data;
  Semantics semantics;
  Match match;
  Host host;

  // The result nodes, as far as they are well typed.
  std::vector<Application> result_applications;
  std::vector<Datum> result_values;
  Effects result_effects;

 private:
  void assume_effects();
  void note_objects();
  void note_offsets();
  Cell new_value_type(const ResultNode& node, const Application& value);
  void settle_widths_of_arithmetic(Cell type);
  Datum evaluate_new(size_t index);
  Datum evaluate_opaque(const Application& value, std::span<const Datum> arguments);
  Datum result_as_seen(size_t index, Term use);
  Datum wanted_root(Match::Run run, const Datum& found);
  Term root_differs(bool whole);
  void require_root();
  Effects::Access widened(const Effects::Access& access);
  void require_effects();
  void require(std::string what, Term failure);

  Logic& logic_;
  std::vector<Obligation> obligations_;
  bool reuses_inner_value_ = false;
  bool has_open_inner_type_ = false;  // Whether a new inner value takes its type from the match.
  bool repeats_root_ = false;         // Whether an opaque root is in the result too.
};

// Where one of the covers fires.
Term any_fires(Encoder& encoder, std::span<const Cover> covers);

// Visits every case that follows from `start`, until `visit` returns false. A Split that it raises is followed up.
// Raises Unmodelled if there are too many.
void for_each_case(const Rule& rule, Vocabulary& vocabulary, const Theory& theory, size_t machine, Case start,
                   const std::function<bool(Encoder&)>& visit);

}  // namespace assay::proving
