// A run is first laid out with every pointer valid, and its shape is kept: the solver chooses only the numbers in its
// arguments and in the objects behind them. Globals have their initial values, as they do in any run.
#include "oracle/validate/run_search.h"

#include <algorithm>

#include "backend/lang/term_arithmetic.h"
#include "backend/source/source.h"
#include "oracle/interp/leaves.h"
#include "oracle/interp/outcome.h"
#include "oracle/smt/linear.h"
#include "oracle/smt/memory.h"
#include "oracle/smt/sampling.h"

namespace assay::validation {
namespace {

using enum TermKind;

constexpr size_t slice_length = 4, max_array_length = 256, max_table_bytes = 1024, samples = 2000;
constexpr uint64_t work_of_a_term = 16;  // It is made, and then run on each sample.
constexpr int64_t indexed_elements = 16;
constexpr uint32_t effort_for_a_gate = 40, variants = 4, max_nil_shapes = 6;

// Numbers are zero, and every part has an item.
Literal shape_of(Type type, unsigned depth) {
  if (type->is(TypeKind::Pointer)) {
    if (depth == 0 || type->element == types::void_) return {};
    return {.kind = Literal::Kind::New, .items = {shape_of(type->element, depth - 1)}};
  }
  if (type->is(TypeKind::String)) return {.kind = Literal::Kind::String, .text = std::string(slice_length, '\0')};
  if (type->is_pointer() || type->is(TypeKind::Interface) || (type->is(TypeKind::Slice) && depth == 0)) return {};
  if (type->is_scalar()) return Literal::scalar(0);
  Literal literal{.kind = Literal::Kind::Composite};
  if (type->is(TypeKind::Slice) || type->is(TypeKind::Array)) {
    const bool is_slice = type->is(TypeKind::Slice);
    const size_t most = type->element->size.wide > 1024 ? 1 : max_array_length;
    literal.items.assign(std::min<size_t>(is_slice ? slice_length : type->length, most),
                         shape_of(type->element, depth - is_slice));
  } else {
    for (const Field& field : type->fields) literal.items.push_back(shape_of(field.type, depth));
  }
  return literal;
}

class RunSearch {
 public:
  RunSearch(Attempt& attempt, Run shape) : attempt_(attempt), graph_(attempt.graph), run_(std::move(shape)) {
    lay_out_run(*attempt.setting.step.before.module, run_, graph_.machine, invocation_);
    size_t leaf = 0;
    for (size_t i = 0; i < run_.arguments.size(); ++i) {
      const Type type = run_.function->type->fields[i].type;
      std::vector<Place> places;
      for_each_leaf(type, word_size(), [&](Type, int64_t offset) { places.push_back({offset, leaf++}); });
      open(run_.arguments[i], type, 0, &places);
    }
    for (size_t i = 0; i < attempt.arguments.size(); ++i) {
      copies_.try_emplace(attempt.arguments[i],
                          logic_.constant(graph_.width(attempt.arguments[i]), invocation_.arguments[i]));
    }
  }

  std::optional<Model> solve(std::span<const Term> conditions) {
    std::vector<Term> conjuncts;
    try {
      for (const Term condition : conditions) logic_.split_conjunction(copy(condition), conjuncts);
    } catch (const TooLarge&) {
      return std::nullopt;
    }
    is_impossible = std::ranges::any_of(conjuncts, [&](Term conjunct) { return logic_.is_false(conjunct); });
    if (is_impossible) return std::nullopt;
    std::optional<Model> model = conjuncts.empty() ? Model() : Sampler(logic_, conjuncts).sample(samples);
    if (!model) {
      Decision decision = ask_z3(logic_, conjuncts, attempt_.setting.limits.search_effort, effort_for_a_gate);
      if (decision.answer == Answer::Satisfiable) model = std::move(decision.model);
    }
    return model;
  }

  // A fault may show only if the numbers that the model leaves free are not all alike. They are 0 in variant 0, small
  // in variant 1, and then random.
  const Run& run_of(const Model& model, uint64_t variant) {
    Junk junk(variant);
    const auto value_of = [&](Term input) {
      if (const auto found = model.values.find(input); found != model.values.end()) return found->second;
      return (variant == 0 ? 0 : variant == 1 ? 1 + junk.next() % 3 : junk.next()) & low_bits(logic_.width(input));
    };
    for (const auto& [literal, input] : numbers_) literal->bits = value_of(input);
    for (const auto& [character, input] : characters_) *character = static_cast<char>(value_of(input));
    return run_;
  }

  bool is_impossible = false;  // The shape alone ruled out what was last asked.

 private:
  struct TooLarge {};
  struct Place {
    int64_t offset;
    size_t leaf;
  };

  unsigned word_size() const { return graph_.machine.word_size; }
  Term fresh(unsigned width) { return logic_.input(width, inputs_++); }

  // Makes an input of each number in a literal. It is at that address, or with `leaves`, at that offset in an argument.
  void open(Literal& literal, Type type, int64_t at, const std::vector<Place>* leaves) {
    const auto leaf = [&] { return std::ranges::find(*leaves, at, &Place::offset)->leaf; };
    const auto pointer = [&]() -> int64_t {
      if (leaves != nullptr) return static_cast<int64_t>(invocation_.arguments[leaf()]);
      return static_cast<int64_t>(
          read_integer(&invocation_.memory[at - data_address], word_size(), graph_.machine.big_endian));
    };
    const int64_t size = type->size(word_size());
    if (size == 0) return;
    if (literal.kind == Literal::Kind::Scalar) {
      const Term input = numbers_.emplace_back(&literal, fresh(type->is_bool() ? 1 : 8 * size)).second;
      if (leaves != nullptr) copies_[attempt_.arguments[leaf()]] = input;
      for (int64_t i = 0; leaves == nullptr && i < size; ++i) {
        bytes_[at + i] =
            logic_.bits_at(logic_.fit(input, 8 * size), 8 * (graph_.machine.big_endian ? size - 1 - i : i), 8);
      }
    } else if (literal.kind == Literal::Kind::String) {
      for (size_t i = 0; i < literal.text.size(); ++i) {
        bytes_[pointer() + i] = characters_.emplace_back(&literal.text[i], fresh(8)).second;
      }
    }
    const bool is_elsewhere = literal.kind == Literal::Kind::New || type->is(TypeKind::Slice);
    for (int64_t i = 0; i < std::ssize(literal.items); ++i) {
      const Type part = type->element != nullptr ? type->element : type->fields[i].type;
      const int64_t offset =
          type->element != nullptr ? i * part->size(word_size()) : type->fields[i].offset(word_size());
      open(literal.items[i], part, (is_elsewhere ? pointer() : at) + offset, is_elsewhere ? nullptr : leaves);
    }
  }

  uint64_t address_of(int32_t object) const {
    constexpr uint64_t elsewhere = 0x40000000;
    const Symbol* global = graph_.objects[object].global;
    const bool has_bytes = global != nullptr && global->kind != SymbolKind::Function;
    return has_bytes ? invocation_.globals[global].address : elsewhere + (uint64_t(object) << 20);
  }

  Term copy(Term term) {
    if (const auto known = copies_.find(term); known != copies_.end()) return known->second;
    const Graph::Nesting nesting(graph_);
    const TermNode node = graph_[term];
    Term made = Term::None;
    if (const int32_t object = graph_.object_at(term); object >= 0) {
      made = logic_.constant(node.width, address_of(object));
    } else if (node.kind == Load) {
      made = byte(node.operands()[0], copy(node.operands()[1]));
    } else if (node.kind == Input || node.kind == Query) {
      made = fresh(node.width);
    } else {
      std::array<Term, 4> operands{};
      for (size_t i = 0; i < node.operand_count; ++i) operands[i] = copy(node.operands()[i]);
      made = logic_.make(node.kind, node.width, std::span(operands).first(node.operand_count), node.immediate);
    }
    return copies_[term] = made;
  }

  Term initial_byte(uint64_t address) {
    if (const auto found = bytes_.find(address); found != bytes_.end()) return found->second;
    const uint64_t offset = address - data_address;
    return logic_.constant(8, offset < invocation_.memory.size() ? invocation_.memory[offset] : 0);
  }

  // Most calls leave the bytes that matter alone, so every heap is taken to start as the first one does.
  Term unwritten_byte(Term address) {
    if (logic_.is_constant(address)) return initial_byte(logic_[address].immediate);
    Term value = logic_.constant(8, 0);
    size_t entries = 0;
    for (size_t offset = invocation_.memory.size(); offset-- > 0 && entries < max_table_bytes;) {
      const Term here = initial_byte(data_address + offset);
      if (invocation_.roles[offset] == ByteRole::Gap || logic_.is_constant(here, 0)) continue;
      value = logic_.select(logic_.equal(address, data_address + offset), here, value);
      ++entries;
    }
    return value;
  }

  Term byte(Term memory, Term address) {
    if (const auto known = loads_.find({memory, address}); known != loads_.end()) return known->second;
    const Graph::Nesting nesting(graph_);
    Term value = Term::None;
    if (graph_.is_choice(memory)) {
      const auto [condition, first, second, unused] = graph_[memory].operand_storage;
      const Term chooses = copy(condition), yes = byte(first, address);
      value = logic_.select(chooses, yes, byte(second, address));
    } else if (const std::optional<Write> write = attempt_.memories.last_write(memory)) {
      const Term offset = logic_.subtract(address, copy(graph_.term_of(write->to)));
      const Term is_inside = logic_.below(offset, write->size);
      if (!logic_.is_false(is_inside)) value = written_byte(*write, offset);
      if (!logic_.is_true(is_inside)) {
        const Term earlier = byte(write->before, address);
        value = value == Term::None ? earlier : logic_.select(is_inside, value, earlier);
      }
    } else {
      value = unwritten_byte(address);
    }
    // Each byte that is read at an unknown address is a choice among all that were written before it.
    if (logic_.size() > attempt_.setting.limits.work / work_of_a_term) throw TooLarge();
    return loads_[{memory, address}] = value;
  }

  Term written_byte(const Write& write, Term offset) {
    if (write.source != Term::None) return byte(write.source, logic_.add(copy(graph_.term_of(write.from)), offset));
    Term value = logic_.constant(8, 0);
    for (int64_t i = 0; write.value != Term::None && i < write.size; ++i) {
      const Term part = copy(attempt_.memories.written(write, i, 1));
      value = logic_.select(logic_.equal(offset, i), part, value);
    }
    return value;
  }

  Attempt& attempt_;
  Graph& graph_;
  Run run_;
  Invocation invocation_;
  Logic logic_;
  uint64_t inputs_ = 0;
  std::vector<std::pair<Literal*, Term>> numbers_;
  std::vector<std::pair<char*, Term>> characters_;
  absl::flat_hash_map<uint64_t, Term> bytes_;
  absl::flat_hash_map<Term, Term> copies_;
  absl::flat_hash_map<std::pair<Term, Term>, Term> loads_;
};

// A function may take a pointer to be to the first of several elements.
size_t elements_reached(Attempt& attempt, Term pointer, Type element) {
  const int64_t size = element->size(attempt.graph.machine.word_size);
  int64_t end = 0;
  for (const Access& access : attempt.accesses) {
    if (access.address.base == pointer) end = std::max(end, access.address.offset + access.size);
    if (access.address.base == pointer || !access.address.from_argument || !element->is_scalar()) continue;
    LinearSum sum(attempt.graph, attempt.graph.word_bits);
    if (sum.add(access.address.base).coefficients().contains(pointer)) end = std::max(end, indexed_elements * size);
  }
  return end <= size || size == 0 || size > 1024 ? 1 : std::min<size_t>((end + size - 1) / size, max_array_length);
}

// With all pointers apart, and with each the same as the first of its type.
std::vector<Run> shapes_of_runs(Attempt& attempt) {
  const Symbol* function = attempt.setting.step.before.symbol;
  Run apart{.function = function};
  const std::span<const Field> parameters = function->type->fields;
  size_t leaf = 0;
  for (const Field& parameter : parameters) {
    Literal& literal = apart.arguments.emplace_back(shape_of(parameter.type, 2));
    if (literal.kind == Literal::Kind::New)
      literal.items.resize(elements_reached(attempt, attempt.arguments[leaf], parameter.type->element),
                           Literal(literal.items[0]));
    leaf += count_leaves(parameter.type);
  }
  Run aliased = apart;
  bool has_alias = false;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const size_t first = std::ranges::find(parameters, parameters[i].type, &Field::type) - parameters.begin();
    if (first == i || !(parameters[i].type->is(TypeKind::Pointer) || parameters[i].type->is(TypeKind::Slice))) continue;
    aliased.arguments[i] = {.kind = Literal::Kind::Alias, .bits = first};
    has_alias = true;
  }
  return has_alias ? std::vector{apart, aliased} : std::vector{apart};
}

// With one of the first few pointers nil.
std::vector<Run> shapes_with_nil(const Run& apart) {
  std::vector<Run> shapes;
  for (size_t i = 0; i < apart.arguments.size() && shapes.size() < max_nil_shapes; ++i) {
    if (apart.arguments[i].kind == Literal::Kind::New) shapes.emplace_back(apart).arguments[i] = {};
  }
  return shapes;
}

}  // namespace

// What makes a run valid may be hard to solve for and is often true anyway, so it is left out at first.
std::optional<Run> search_for_run(Attempt& attempt, const Doubt& doubt,
                                  const std::function<bool(const Run&)>& is_counterexample) {
  if (doubt.paths == no_paths) return std::nullopt;
  std::vector<Term> conditions{attempt.guards.term_of(doubt.paths), doubt.condition};
  for (const Paths excluded : attempt.judge.excluded()) conditions.push_back(attempt.guards.term_of(~excluded));
  for (const Access& access : attempt.accesses)
    conditions.push_back(attempt.graph.implies(attempt.guards.term_of(access.paths), attempt.is_valid(access)));
  std::vector<Run> shapes = shapes_of_runs(attempt);
  for (size_t i = 0; i < shapes.size(); ++i) {
    RunSearch search(attempt, shapes[i]);
    for (const size_t count : {size_t{2}, conditions.size()}) {
      const std::optional<Model> model = search.solve(std::span(conditions).first(count));
      for (uint64_t variant = 0; model && variant < variants; ++variant) {
        if (const Run& run = search.run_of(*model, variant); is_counterexample(run)) return run;
      }
      if (!model || count == conditions.size()) break;
    }
    if (i == 0 && search.is_impossible) std::ranges::move(shapes_with_nil(shapes[0]), std::back_inserter(shapes));
  }
  return std::nullopt;
}

}  // namespace assay::validation
