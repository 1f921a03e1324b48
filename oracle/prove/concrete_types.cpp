// Builds real types.
#include "oracle/prove/concrete_types.h"

#include <algorithm>

namespace assay::proving {
namespace {

using Role = Case::Role;

class TypeBuilder {
 public:
  TypeBuilder(Encoder& encoder, const Model& model, unsigned flavor)
      : scene_(encoder.scene),
        types_(encoder.types),
        model_(model),
        replay_(scene_.logic, model, false),
        flavor_(flavor) {
    Match& match = encoder.match;
    for (Node node = 0; node < match.size(); ++node) {
      if (match.op(node) == Op::Invalid) continue;
      const OpInfo& info = scene_.theory.ops[match.op(node)];
      const std::vector<Node> arguments = match.arguments(node);
      for (size_t i = 0; i < std::min(arguments.size(), info.parameters.size()); ++i) {
        uses_[types_.layout(match.type(arguments[i]))].insert(info.parameters[i].operand);
      }
      if (info.results.size() == 1) uses_[types_.layout(match.type(node))].insert(info.results[0]);
    }
  }

  Type build(Cell cell) {
    cell = types_.identity(cell);
    if (const Type known = types_.concrete(cell)) return known;
    const Sort sort = choose_sort(cell);
    TypeTable& table = scene_.theory.types;
    switch (sort) {
      case Sort::Nil: return nullptr;
      case Sort::Pointer: return table.pointer_to(child(Role::Element, cell));
      case Sort::Slice: return table.slice_of(child(Role::Element, cell));
      case Sort::Struct:
      case Sort::Array:
      case Sort::Tuple: return build_aggregate(types_.layout(cell), sort);
      default: break;
    }
    // A word is an int, so that the case is well typed on every target.
    const Type type = scene_.sort_table.example(sort);
    const std::set<Operand>& uses = uses_[types_.layout(cell)];
    const bool is_word = !uses.empty() && std::ranges::none_of(uses, [](Operand use) { return use < Operand::Word; }) &&
                         (uses.contains(Operand::Word) || uses.contains(Operand::UWord) || uses.contains(Operand::Ptr));
    if (!is_word || !type->is_integer() || scene_.conventions.in_registers()) return type;
    return type->is_signed() ? types::int_ : types::uint;
  }

 private:
  Sort choose_sort(Cell cell) {
    SortSet possible = types_.sorts(cell);
    if (types_.layout(cell) != cell) possible &= scene_.sort_table.compatible(only(choose_sort(types_.layout(cell))));
    if (const auto found = model_.values.find(types_.selector(cell)); found != model_.values.end()) {
      const SortSet picked = (SortSet{1} << found->second & types_.sorts(cell)) != 0
                                 ? SortSet{1} << found->second
                                 : only(first_of(types_.sorts(cell)));
      if ((picked & possible) != 0) return first_of(picked);
    }
    const bool is_address = uses_[types_.layout(cell)].contains(Operand::Ptr);
    return is_address && (possible & only(Sort::Pointer)) != 0 ? Sort::Pointer : first_of(possible);
  }

  Type child(Role role, Cell owner) {
    const auto found = scene_.state.named.find({role, static_cast<uint64_t>(owner), 0});
    return found == scene_.state.named.end() ? types::int64 : build(found->second);
  }

  // For a type of which only the size is known.
  std::vector<Type> filling(uint64_t size) const {
    if (flavor_ == 3 || size > 32) return {scene_.theory.types.array_of(types::uint8, std::max<int64_t>(size, 2))};
    if (size == 0) return {};
    // Equal integers; for padding, at least two, of which the first or the last is only a byte, by turns.
    const bool is_padded = flavor_ != 0 && size % 4 == 0;
    const auto unit = std::min<uint64_t>({scene_.machine.word_size, size & -size, is_padded ? size / 2 : size});
    std::vector<Type> fields(size / unit, types::integer(unit, true));
    if (is_padded) ((flavor_ + built_.size()) % 2 == 0 ? fields.front() : fields.back()) = types::int8;
    return fields;
  }

  Type build_aggregate(Cell cell, Sort sort) {
    constexpr uint64_t most_parts = 16;
    const auto [entry, is_new] = built_.try_emplace(cell, types::int64);
    if (!is_new) return entry->second;
    std::map<uint64_t, Type> named;
    for (const auto& [name, part] : std::map(scene_.state.named)) {
      const auto& [role, owner, index] = name;
      if (role == Role::Field && owner == static_cast<uint64_t>(cell))
        named[replay_(static_cast<Term>(index))] = build(part);
    }
    const uint64_t count = std::min(replay_(types_.count(cell)), most_parts);
    std::vector<Type> parts(count, flavor_ % 2 == 0 ? types::int64 : types::int8);
    if (named.empty() && scene_.state.cells[static_cast<size_t>(cell)].count == Case::unknown_count) {
      parts = filling(std::min<uint64_t>(replay_(types_.size(cell)), TypeTable::max_size / 2));
    }
    for (const auto& [index, type] : named) {
      if (sort == Sort::Array) std::ranges::fill(parts, type);
      if (index < parts.size()) parts[index] = type;
    }

    TypeTable& table = scene_.theory.types;
    if (sort == Sort::Tuple) return entry->second = table.tuple_of(parts);
    if (sort == Sort::Array && std::ranges::adjacent_find(parts, std::not_equal_to()) == parts.end()) {
      return entry->second = table.array_of(parts.empty() ? types::int64 : parts[0], std::ssize(parts));
    }
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEF";
    std::vector<Field> fields;
    for (const Type part : parts) fields.push_back({letters.substr(fields.size(), 1), part});
    return entry->second = sort == Sort::Array ? table.array_of(table.struct_of(fields), 1) : table.struct_of(fields);
  }

  Scene& scene_;
  TypeModel& types_;
  const Model& model_;
  Replay replay_;
  unsigned flavor_;
  std::map<Cell, std::set<Operand>> uses_;
  std::map<Cell, Type> built_;
};

}  // namespace

Case concrete_case(Encoder& encoder, const Model& model, unsigned flavor, size_t machine) {
  const Case open = encoder.scene.state;
  TypeBuilder builder(encoder, model, flavor);
  Scene scene(encoder.scene.vocabulary, encoder.scene.theory, machine,
              {.operands = open.operands,
               .ops = open.ops,
               .excluded_ops = open.excluded_ops,
               .same_values = open.same_values,
               .distinct_values = open.distinct_values});
  TypeModel types(scene);
  for (const auto& [name, cell] : open.named) {
    const Role role = std::get<0>(name);
    if (role != Role::NodeType && role != Role::AuxType) continue;
    const Cell real = types.of(builder.build(cell));
    scene.state.named[name] = real;
  }
  return std::move(scene.state);
}

Term has_plain_types(Encoder& encoder, Plainness plainness) {
  Logic& logic = encoder.scene.logic;
  TypeModel& types = encoder.types;
  Term plain = logic.boolean(true);
  for (size_t i = 0; i < encoder.scene.state.cells.size(); ++i) {
    const auto cell = static_cast<Cell>(i);
    if (types.layout(cell) != cell || types.concrete(cell) != nullptr) continue;
    const SortSet sorts = types.sorts(cell);
    if (plainness == Plainness::Scalars && (sorts & sorts::scalars) != 0) {
      plain = logic.both(plain, types.test(cell, sorts::scalars | ~sorts::data));
    } else if ((sorts & (sorts::declared | only(Sort::Tuple))) != 0) {
      plain = logic.both(plain, logic.both(logic.below(types.size(cell), 33), logic.below(types.count(cell), 6)));
      if (plainness != Plainness::TwoWords) continue;
      const Term is_two_words = logic.equal(types.size(cell), 2 * uint64_t{encoder.scene.machine.word_size});
      plain = logic.both(plain, logic.implies(types.test(cell, sorts::declared), is_two_words));
    }
  }
  return plain;
}

}  // namespace assay::proving
