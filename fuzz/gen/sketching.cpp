// Turns a finished derivation into a sketch: gives its nodes types, and its rules' conditions in terms of them.
#include <algorithm>

#include "backend/ir/signature.h"
#include "fuzz/gen/derivation.h"

namespace assay {

class Derivation::Sketcher {
 public:
  explicit Sketcher(const Derivation& derivation)
      : from_(derivation),
        ops_(derivation.origins_.ops),
        alive_(derivation.below(derivation.root_)),
        fields_(match_input(derivation.nodes_.size(), MatchField::Value), Term::None),
        sketch_{.machine = derivation.origins_.machine} {}

  std::optional<Sketch> make(const Witness* witness, bool evades) {
    copy_nodes();
    for (size_t i = 0; i < alive_.size(); ++i) type_arguments(i);
    for (size_t i = 0; i < alive_.size(); ++i) name_fields(i);
    // Each step defines the fields of earlier steps' nodes.
    for (size_t step = from_.steps_.size(); step-- > 0;) import(from_.steps_[step]);
    if (witness != nullptr) follow(*witness);
    for (size_t i = 0; i < from_.rivals_.size() && evades && !contradicts_; ++i) evade(from_.rivals_[i]);
    if (contradicts_) return std::nullopt;
    return std::move(sketch_);
  }

 private:
  size_t index_of(Id id) const { return std::ranges::find(alive_, from_.current(id)) - alive_.begin(); }
  Term& field(Id id, MatchField which) { return fields_[match_input(from_.representative(id), which)]; }
  Term handle(const void* pointer) { return sketch_.graph.constant(64, std::bit_cast<uint64_t>(pointer)); }

  void copy_nodes() {
    for (const Id id : alive_) {
      const Node& node = from_.nodes_[id];
      PatternNode& copy = sketch_.nodes.emplace_back();
      copy.op = node.op;
      copy.type_owner = sketch_.nodes.size() - 1;
      copy.types = node.op == Op::Invalid ? type_sets::values | type_sets::memory : result_types(ops_[node.op]);
      // A store has the type of what it stores.
      if (copy.types == type_sets::values || node.op == Op::Store) copy.types = node.free_types;
      for (const Id arg : node.args) copy.args.push_back(index_of(arg));
    }
  }

  uint16_t owner(size_t node) const {
    while (sketch_.nodes[node].type_owner != node) node = sketch_.nodes[node].type_owner;
    return node;
  }

  // Where types cannot agree, the planter converts.
  bool narrow(size_t node, TypeSet allowed) {
    TypeSet& types = sketch_.nodes[owner(node)].types;
    if ((types & allowed) == 0) return false;
    types &= allowed;
    return true;
  }

  void tie(size_t a, size_t b) {
    if (narrow(a, sketch_.nodes[owner(b)].types)) sketch_.nodes[owner(b)].type_owner = owner(a);
  }

  void type_arguments(size_t index) {
    const PatternNode& node = sketch_.nodes[index];
    const std::vector<Parameter>& parameters = ops_[node.op].parameters;
    const bool is_tied = node.op == Op::CondSelect || node.op == Op::Phi || node.op == Op::Store;
    for (size_t i = 0; i < node.args.size(); ++i) {
      const Operand operand = parameters[std::min(i, parameters.size() - 1)].operand;
      if (operand == Operand::Any && is_tied) {
        tie(index, node.args[i]);
      } else {
        narrow(node.args[i], node.op == Op::ComplexMake ? type_sets::floats : types_of(operand));
      }
    }
    if (node.op == Op::ComplexReal || node.op == Op::ComplexImag) narrow(index, type_sets::floats);
    if (node.op == Op::Select0 || node.op == Op::Select1) {
      const std::vector<Operand>& results = ops_[sketch_.nodes[node.args[0]].op].results;
      narrow(index, results.size() == 2 ? types_of(results[node.op == Op::Select1 ? 1 : 0]) : type_sets::numbers);
    }
  }

  void name_fields(size_t index) {
    PatternNode& node = sketch_.nodes[index];
    const Id id = alive_[index];
    node.type_owner = owner(index);
    const Term type = sketch_.graph.input(64, match_input(node.type_owner, MatchField::Type));
    field(id, MatchField::Type) = node.op == Op::Store ? handle(types::mem) : type;
    if (node.op == Op::Store) field(id, MatchField::Aux) = type;
    if (node.op == Op::Addr || node.op == Op::LocalAddr)
      field(id, MatchField::Aux) = handle(&some_buffer(node.op == Op::LocalAddr));
    if (ops_[node.op].aux_int)
      field(id, MatchField::AuxInt) = sketch_.graph.input(64, match_input(index, MatchField::AuxInt));
  }

  // What is not known here, such as which value a node will be, is an input that no instance has.
  Term known_field(Id id, MatchField which) {
    const Term term = field(id, which);
    if (term != Term::None) return term;
    return sketch_.graph.input(64, match_input(alive_.size() + from_.representative(id), which));
  }

  void require(Term condition) {
    contradicts_ |= sketch_.graph.is_constant(condition, 0);
    if (!sketch_.graph.is_constant(condition)) sketch_.conditions.push_back(condition);
  }

  void import(const Step& step) {
    const Rule& rule = *step.rule;
    std::vector<Term> terms = rule.conditions;
    for (const auto& [id, result] : step.made) {
      const ResultNode& made = rule.result[result];
      terms.insert(terms.end(), {made.type, made.aux_int, made.aux});
    }
    terms = specialize(sketch_.graph, rule.graph, terms, sketch_.machine,
                       [&](unsigned input) { return known_field(step.first + input_node(input), input_field(input)); });
    const Term* next = terms.data();
    for (size_t i = 0; i < rule.conditions.size(); ++i) require(*next++);
    for (const auto& [id, result] : step.made) {
      const OpInfo& info = ops_[rule.result[result].op];
      Term type = *next++;
      if (type == Term::None && result + 1U == rule.result.size()) type = known_field(step.first, MatchField::Type);
      if (type == Term::None && info.results.size() == 1 && default_type(info.results[0]) != nullptr)
        type = handle(default_type(info.results[0]));
      const Term aux_int = *next != Term::None ? *next : handle(nullptr);
      const Term aux = *++next != Term::None ? *next : handle(nullptr);
      ++next;
      if (field(id, MatchField::Type) == Term::None) field(id, MatchField::Type) = type;
      if (field(id, MatchField::Aux) == Term::None) field(id, MatchField::Aux) = aux;
      if (field(id, MatchField::AuxInt) == Term::None) field(id, MatchField::AuxInt) = aux_int;
      require(sketch_.graph.binary(TermKind::Equal, field(id, MatchField::AuxInt), aux_int));
    }
  }

  void evade(const Rival& rival) {
    TermGraph& graph = sketch_.graph;
    const auto input = [&](unsigned number) {
      return known_field(rival.nodes[input_node(number)], input_field(number));
    };
    Term fires = graph.boolean(true);
    for (const Term condition : specialize(graph, rival.rule->graph, rival.rule->conditions, sketch_.machine, input))
      fires = graph.binary(TermKind::And, fires, condition);
    require(graph.unary(TermKind::Not, fires));
  }

  // The first nodes are those of the rule aimed at.
  void follow(const Witness& witness) {
    sketch_.has_witness = true;
    for (size_t i = 0; i < std::min(witness.nodes.size(), from_.steps_[0].rule->match.size()); ++i) {
      const auto id = static_cast<Id>(i);
      if (const size_t index = index_of(id); index < alive_.size()) sketch_.nodes[index].bits = witness.nodes[i].bits;
      if (!witness.nodes[i].aux_int) continue;
      require(sketch_.graph.binary(TermKind::Equal, known_field(id, MatchField::AuxInt),
                                   sketch_.graph.constant(64, *witness.nodes[i].aux_int)));
    }
  }

  const Derivation& from_;
  const OpTable& ops_;
  const std::vector<Id> alive_;
  std::vector<Term> fields_;  // Laid out as a match's inputs.
  Sketch sketch_;
  bool contradicts_ = false;
};

std::optional<Sketch> Derivation::sketch(const Witness* witness, bool evades) const {
  return Sketcher(*this).make(witness, evades);
}

}  // namespace assay
