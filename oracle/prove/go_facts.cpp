// Each fact is a term, so a rule that is `assumed` has been proved under it.
#include "oracle/prove/go_facts.h"

#include <algorithm>

namespace assay::proving {
namespace {

bool is_one_of(Op op, std::initializer_list<Op> ops) { return std::ranges::count(ops, op) != 0; }

template <class Nodes>
bool has_any(const Nodes& nodes, std::initializer_list<Op> ops) {
  return std::ranges::any_of(nodes, [&](const auto& node) { return is_one_of(node.op, ops); });
}

std::vector<Node> nodes_with(Encoder& encoder, std::initializer_list<Op> ops) {
  std::vector<Node> nodes;
  for (Node node = 0; node < encoder.rule.match.size(); ++node) {
    if (is_one_of(encoder.rule.match[node].op, ops)) nodes.push_back(node);
  }
  return nodes;
}

Term word_of(Encoder& encoder, Node node) {
  return encoder.data.bits(encoder.match.value(node), encoder.scene.word_bits);
}
Term word_argument(Encoder& encoder, Node node, size_t i) { return word_of(encoder, encoder.match.arguments(node)[i]); }

// Whether the m bytes at p and the n bytes at q do not meet.
Term are_apart(Logic& logic, Term p, Term m, Term q, Term n) {
  return logic.both(logic.at_most(m, logic.subtract(q, p)), logic.at_most(n, logic.subtract(p, q)));
}

void assume_within_capacity(Scene& scene, Term length, Term capacity) {
  scene.assume(
      scene.logic.both(scene.logic.at_most(length, capacity), scene.logic.negation(scene.logic.negative(capacity))));
}

void slices_are_valid(Encoder& encoder) {
  for (const Node node : nodes_with(encoder, {Op::SliceLen, Op::SliceCap})) {
    const Datum slice = encoder.match.value(encoder.match.arguments(node)[0]);
    const auto part = [&](unsigned i) {
      return encoder.data.bits(encoder.data.part(slice, encoder.scene.number(i)), encoder.scene.word_bits);
    };
    const Term length = part(1);
    assume_within_capacity(encoder.scene, length, part(2));
  }
}

void mask_is_of_capacity(Encoder& encoder) {
  const Term capacity = word_argument(encoder, 0, 2);
  assume_within_capacity(encoder.scene, word_argument(encoder, 0, 1), capacity);
  for (const Node mask : nodes_with(encoder, {Op::Slicemask})) {
    encoder.scene.assume(encoder.scene.logic.equal(word_argument(encoder, mask, 0), capacity));
  }
}

void pointers_stay_inside(Encoder& encoder) {
  Scene& scene = encoder.scene;
  Logic& logic = scene.logic;
  Match& match = encoder.match;
  const auto size = [&](Node object) { return Symbols(scene).size(match.aux(object)); };
  const std::vector<Node> objects = nodes_with(encoder, {Op::Addr, Op::LocalAddr});
  for (const Node a : objects) {
    for (const Node b : objects) {
      if (a >= b) continue;
      const Term p = word_of(encoder, a), m = scene.word(size(a)), q = word_of(encoder, b), n = scene.word(size(b));
      scene.assume(logic.either(logic.equal(match.aux(a), match.aux(b)), are_apart(logic, p, m, q, n)));
    }
    scene.assume(logic.nonzero(size(a)));
  }
  for (const Node pointer : nodes_with(encoder, {Op::OffPtr})) {
    const Term offset = match.aux_int(pointer);
    const Node base = match.arguments(pointer)[0];
    scene.assume(std::ranges::count(objects, base) != 0 ? logic.below(offset, size(base))
                                                        : is_go_offset(scene, offset));
  }
}

void copies_do_not_overlap(Encoder& encoder) {
  Scene& scene = encoder.scene;
  const Node source = encoder.match.arguments(0)[1];
  if (encoder.match.op(source) != Op::Load) return;
  const Term to = word_argument(encoder, 0, 0), from = word_argument(encoder, source, 0);
  const Term size = scene.word(encoder.types.size(encoder.match.type(source)));
  scene.assume(scene.logic.either(scene.logic.equal(to, from), are_apart(scene.logic, to, size, from, size)));
}

void empty_strings_are_nil(Encoder& encoder) {
  Logic& logic = encoder.scene.logic;
  Symbols symbols(encoder.scene);
  const Term symbol = encoder.match.aux(0);
  const Term is_empty = logic.equal(symbols.size(symbol), 0);
  encoder.scene.assume(logic.implies(is_empty, logic.equal(symbols.address(symbol), 0)));
}

void signed_operands_are_natural(Encoder& encoder) {
  const SortSet is_signed = encoder.scene.sort_table.where([](Type type) { return type->is_signed(); });
  if (!encoder.types.is(encoder.match.type(0), is_signed)) return;
  const unsigned width = encoder.data.scalar_width(encoder.match.type(0));
  for (const Node operand : encoder.match.arguments(0)) {
    Logic& logic = encoder.scene.logic;
    encoder.scene.assume(logic.negation(logic.negative(encoder.data.bits(encoder.match.value(operand), width))));
  }
}

bool asks(const Rule& rule, std::string_view query) {
  return std::ranges::any_of(rule.graph.reachable(rule.conditions), [&](Term term) {
    return rule.graph[term].kind == TermKind::Query && rule.graph.query_name(rule.graph[term]) == query;
  });
}

}  // namespace

std::span<const GoFact> go_facts() {
  static constexpr GoFact facts[] = {
      {"a slice's length is from 0 to its capacity",
       [](const Rule& rule) { return has_any(rule.match, {Op::SliceLen, Op::SliceCap}); }, slices_are_valid},
      {"the mask on a new slice's pointer is made from its capacity, which is at least its length",
       [](const Rule& rule) { return rule.match[0].op == Op::SliceMake && has_any(rule.match, {Op::Slicemask}); },
       mask_is_of_capacity},
      {"a pointer that is compared is inside the object that it was made from",
       [](const Rule& rule) {
         return is_one_of(rule.match[0].op, {Op::EqPtr, Op::NeqPtr}) && has_any(rule.match, {Op::OffPtr});
       },
       pointers_stay_inside},
      {"the front end stores a large loaded value only at its own place or apart from it",
       [](const Rule& rule) { return rule.match[0].op == Op::Store && has_any(rule.result, {Op::Move}); },
       copies_do_not_overlap},
      {"the pointer of an empty string constant is unspecified, so it may be nil",
       [](const Rule& rule) { return rule.match[0].op == Op::ConstString; }, empty_strings_are_nil},
      {"an unsigned division has a signed type only where the prove pass found that no operand is negative",
       [](const Rule& rule) {
         return is_one_of(rule.match[0].op, {Op::Div8u, Op::Div16u, Op::Div32u, Op::Div64u}) &&
                asks(rule, "Type.IsSigned");
       },
       signed_operands_are_natural},
  };
  return facts;
}

bool may_pun_pointer(const Rule& rule, const OpTable& ops) {
  const bool has_aggregate = std::ranges::any_of(rule.match, [&](const MatchNode& node) {
    const OpInfo& op = ops[node.op];
    if (op.structure != Structure::Make && op.structure != Structure::Part) return false;
    const Operand whole = op.structure == Structure::Make ? op.results[0] : op.parameters[0].operand;
    return whole == Operand::Struct || whole == Operand::Array;
  });
  return has_aggregate && (has_any(rule.match, {Op::IMake, Op::IData}) || asks(rule, "Type.IsPtrShaped"));
}

bool truncates_operand(const Rule& rule, const OpTable& ops) {
  const auto fixed_bits = [](Operand operand) {
    return operand >= Operand::Int8 && operand <= Operand::UInt64 ? operand_bits(operand, 8) : 0;
  };
  for (const MatchNode& node : rule.match) {
    for (size_t i = 0; i < node.args.size() && !ops[node.op].variadic; ++i) {
      const std::vector<Operand>& given = ops[rule.match[node.args[i]].op].results;
      const unsigned wanted = fixed_bits(ops[node.op].parameters[i].operand);
      if (wanted != 0 && given.size() == 1 && fixed_bits(given[0]) > wanted) return true;
    }
  }
  return false;
}

}  // namespace assay::proving
