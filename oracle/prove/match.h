// The values that a rule matches, in one case.
#pragma once

#include "oracle/prove/semantics.h"

namespace assay::proving {

class Match {
 public:
  // A register may be read as it was computed, or as Data::disturb leaves it, or reloaded. The match may be run
  // in any of these ways.
  enum class Run : uint8_t { Exact, Disturbed, Spilled };

  Match(const Rule& rule, Scene& scene, TypeModel& types, Typing& typing, Data& data, Semantics& semantics)
      : rule_(rule), scene_(scene), types_(types), typing_(typing), data_(data), semantics_(semantics) {}

  // Narrows the types until the match is well typed. It comes before all else.
  void settle_types();

  Node size() const { return rule_.match.size() + scene_.state.operands.size(); }
  Node resolve(Node node) const;  // The value that a variable is known to be, or the node itself.
  Op op(Node node) const;         // Invalid for a variable.
  bool has_more_arguments(Node node) const;
  std::vector<Node> arguments(Node node);
  Cell type(Node node);
  Term aux_int(Node node);
  Term aux(Node node);
  Term name(Node node) { return scene_.variable(1, "node", resolve(node)); }
  Application application(Node node);

  Term handle(Node node) { return scene_.logic.input(64, Vocabulary::first_value_handle + node); }
  bool is_handle(Term term) const;
  std::optional<Node> node_of(Term handle);  // None for nil.

  // These may split the case.
  std::optional<Node> argument(Node node, Term index);
  Term argument_count(Node node);
  bool has_op(Node node, Op op);
  bool are_same(Node a, Node b);

  const Datum& value(Node node, Run run = Run::Exact);
  Datum as_seen(Node node, Run run);  // By a user.
  // Of the values computed so far.
  Effects root_effects, inner_effects;

 private:
  Node operand(Node parent, Term index);
  std::optional<std::pair<Node, Term>> place_in_aggregate(Node node);
  bool is_known_zero(Node node) const;
  bool contains(Node whole, Node part);
  Datum compute(Node node, Run run);

  const Rule& rule_;
  Scene& scene_;
  TypeModel& types_;
  Typing& typing_;
  Data& data_;
  Semantics& semantics_;
  bool settled_ = false;
  std::map<std::pair<Node, Run>, Datum> values_;
};

}  // namespace assay::proving
