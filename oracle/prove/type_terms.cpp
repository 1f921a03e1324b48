// Sizes, offsets and other properties of types, as terms.
#include "backend/lang/queries.h"
#include "oracle/prove/type_model.h"

namespace assay::proving {

Term TypeModel::by_sort(Cell cell, const std::function<Term(Sort)>& value) {
  const SortSet possible = sorts(cell);
  const Term usual = value(first_of(possible));
  Term result = usual;
  for (SortSet rest = possible & (possible - 1); rest != 0; rest &= rest - 1) {
    const Term own = value(first_of(rest));
    if (own != usual)
      result = logic_.select(logic_.equal(selector(cell), static_cast<uint64_t>(first_of(rest))), own, result);
  }
  if (result != usual && identity(cell) != layout(cell)) {
    const auto representation_of = [&](Cell of) {
      Term number = Term::None;
      for (SortSet rest = sorts(of); rest != 0; rest &= rest - 1) {
        const Term own =
            logic_.constant(5, static_cast<uint64_t>(first_of(scene_.sort_table.compatible(only(first_of(rest))))));
        const Term picked = logic_.equal(selector(of), static_cast<uint64_t>(first_of(rest)));
        number = number == Term::None ? own : logic_.select(picked, own, number);
      }
      return number;
    };
    scene_.assume(logic_.equal(representation_of(cell), representation_of(layout(cell))));
  }
  return result;
}

Term TypeModel::test(Cell cell, SortSet set) {
  // A question about the representation alone is put to the layout, so that compatible types give one term.
  if (scene_.sort_table.compatible(set) == set) cell = layout(cell);
  return by_sort(cell, [&](Sort sort) { return logic_.boolean((only(sort) & set) != 0); });
}

Term TypeModel::size(Cell cell) {
  const unsigned word_size = scene_.machine.word_size;
  if (const Type type = fixed_shape(cell)) return scene_.number(type->size(word_size));
  return by_sort(layout(cell), [&](Sort sort) {
    if ((only(sort) & (sorts::declared | only(Sort::Tuple))) != 0) return declared_size(cell);
    return scene_.number(sort == Sort::Nil ? 0 : scene_.sort_table.example(sort)->size(word_size));
  });
}

Term TypeModel::declared_size(Cell cell) {
  const bool is_huge = scene_.conventions.go && scene_.word_bits == 64;
  Term total = logic_.fit(scene_.variable(is_huge ? 50 : 31, "size", layout(cell)), 64);
  if (const auto parts = known_parts(cell); parts && is_within(cell, sorts::declared)) {
    if (parts->empty()) return scene_.number(0);
    total = logic_.add(parts->back().offset, size(parts->back().type));
    if (is_within(cell, only(Sort::Struct)))
      total = logic_.add(total, logic_.fit(scene_.variable(4, "tail", layout(cell)), 64));
    scene_.assume(logic_.below(total, uint64_t{1} << (is_huge ? 50 : 31)));
  }
  if (!scene_.conventions.go) scene_.note(logic_.at_most(total, scene_.number(TypeTable::max_size)));
  scene_.note(logic_.implies(test(cell, sorts::declared), logic_.is_aligned(total, alignment(cell))));
  return total;
}

Term TypeModel::alignment(Cell cell) {
  const unsigned word_size = scene_.machine.word_size;
  if (const Type type = fixed_shape(cell)) return scene_.number(type->alignment(word_size));
  return by_sort(layout(cell), [&](Sort sort) {
    if ((only(sort) & sorts::declared) == 0) {
      return scene_.number(sort == Sort::Nil ? 0 : scene_.sort_table.example(sort)->alignment(word_size));
    }
    const Term bytes = logic_.small_power(scene_.variable(2, "alignment", layout(cell)));
    scene_.note(logic_.at_most(bytes, scene_.number(word_size)));
    return bytes;
  });
}

Term TypeModel::count(Cell cell) {
  const int known = known_count(cell);
  if (known >= 0) return scene_.number(known);
  const Term open = logic_.fit(scene_.variable(scene_.conventions.go ? 50 : 31, "count", layout(cell)), 64);
  if (known == Case::many) {
    scene_.assume(
        logic_.below(scene_.number(is_within(cell, only(Sort::Array)) ? 1 : TypeTable::max_ssa_fields), open));
  }
  return open;
}

std::optional<std::vector<TypeModel::Part>> TypeModel::known_parts(Cell cell) {
  constexpr int most_parts = 64;
  const int known = known_count(cell);
  if (!std::has_single_bit(sorts(cell)) || !is_within(cell, from_to(Sort::Complex128, Sort::Tuple)) || known < 0 ||
      known > most_parts) {
    return std::nullopt;
  }
  const Type shape = fixed_shape(cell);
  const bool is_tuple = is_within(cell, only(Sort::Tuple));
  std::vector<Part> parts;
  for (int i = 0; i < known; ++i) {
    Part part{part_type(cell, scene_.number(i)), scene_.number(0)};
    if (shape != nullptr && !shape->is(TypeKind::Array)) {
      part.offset = scene_.number(shape->fields[i].offset(scene_.machine.word_size));
    } else if (i != 0 && !is_tuple) {
      part.offset = logic_.add(parts.back().offset, size(parts.back().type));
      if (shape == nullptr) {
        const Term gap = logic_.fit(scene_.variable(3, "gap", layout(cell), i), 64);
        part.offset = logic_.add(part.offset, gap);
        scene_.note(
            logic_.both(logic_.below(gap, alignment(part.type)), logic_.is_aligned(part.offset, alignment(part.type))));
      }
    }
    if (shape == nullptr && !is_tuple) scene_.note(logic_.at_most(alignment(part.type), alignment(cell)));
    parts.push_back(part);
  }
  return parts;
}

std::optional<TypeModel::Part> TypeModel::part(Cell cell, Term index) {
  const SortSet sort = representation(cell);
  if (const auto parts = known_parts(cell)) {
    for (size_t i = 0; i < parts->size(); ++i) {
      if (scene_.decide(logic_.equal(index, i))) return (*parts)[i];
    }
    return std::nullopt;
  }
  if (!scene_.decide(logic_.below(index, count(cell)))) return std::nullopt;
  if (fixed_shape(cell) != nullptr && sort != only(Sort::Array)) throw Unmodelled{"a type with so many fields"};
  Part part{part_type(cell, index), scene_.number(0)};
  if (sort == only(Sort::Tuple)) return part;
  if (sort == only(Sort::Array)) {
    part.offset = logic_.binary(TermKind::Multiply, size(part.type), index);
  } else {
    part.offset = logic_.fit(scene_.variable(50, "offset", layout(cell), index), 64);
    scene_.assume(logic_.implies(logic_.equal(index, 0), logic_.equal(part.offset, 0)));
  }
  scene_.assume(logic_.both(logic_.at_most(part.offset, size(cell)),
                            logic_.at_most(size(part.type), logic_.subtract(size(cell), part.offset))));
  scene_.note(logic_.both(logic_.at_most(alignment(part.type), alignment(cell)),
                          logic_.is_aligned(part.offset, alignment(part.type))));
  return part;
}

// A type fits SSA if all its parts do, and has pointers if any does.
Term TypeModel::holds_of_parts(Cell cell, bool TypeInfo::* property) {
  if (const Type type = concrete(cell)) return logic_.boolean(type->*property);
  const bool needs_all = property == &TypeInfo::fits_ssa;
  return by_sort(needs_all ? layout(cell) : cell, [&](Sort sort) {
    if ((only(sort) & (sorts::declared | only(Sort::Tuple))) == 0) {
      return logic_.boolean(sort != Sort::Nil && scene_.sort_table.example(sort)->*property);
    }
    const Term open = scene_.variable(1, needs_all ? "fits SSA" : "has pointers", layout(cell));
    if (needs_all && sort != Sort::Tuple && known_count(cell) == Case::many) {
      return logic_.both(open, logic_.equal(size(cell), 0));
    }
    const auto parts = known_parts(cell);
    if (!parts || sort == Sort::Tuple) return open;
    // Parts that all fit may still be too many leaves together.
    Term result = needs_all ? open : logic_.boolean(false);
    for (const Part& part : *parts) {
      result = logic_.binary(needs_all ? TermKind::And : TermKind::Or, result, holds_of_parts(part.type, property));
    }
    return result;
  });
}

Term TypeModel::answer(std::string_view query, unsigned width, std::span<const Term> operands) {
  const QueryFunction function = find_query(query);
  if (query.starts_with("Types.") && function != nullptr) {
    return handle(of(reinterpret_cast<Type>(function({scene_.machine, &scene_.theory.types}, nullptr))));
  }
  if (query == "newTuple") {
    const Cell first = cell_of(operands[0]);
    return handle(tuple_of(first, cell_of(operands[1])));
  }
  if ((!query.starts_with("Type.") && query != "CanSSA") || function == nullptr) return Term::None;
  const Term result = answer_about(query, cell_of(operands[0]), operands);
  return result == Term::None ? result : logic_.fit(result, width);
}

Term TypeModel::answer_about(std::string_view query, Cell cell, std::span<const Term> operands) {
  if (query.starts_with("Type.Is")) {
    return test(cell, scene_.sort_table.where([&, function = find_query(query)](Type type) {
      const auto operand = reinterpret_cast<uint64_t>(type);
      return function({scene_.machine}, &operand) != 0;
    }));
  }
  if (query == "Type.Size") return size(cell);
  if (query == "Type.Alignment") return alignment(cell);
  if (query == "Type.HasPointers") return has_pointers(cell);
  if (query == "CanSSA") return fits_ssa(cell);
  if (query == "Type.Elem") return handle(element(cell));
  if (query == "Type.PtrTo") return handle(pointer_to(cell));
  if (query == "Type.NumElem") {
    if (!is(cell, only(Sort::Array))) return scene_.number(0);
    settle_count(cell);
    return count(cell);
  }
  if (query != "Type.NumFields" && query != "Type.FieldType" && query != "Type.FieldOff") return Term::None;
  // An array has a field only if it has one element.
  const bool has_fields =
      is(cell, from_to(Sort::Complex128, Sort::Tuple)) && (!is(cell, only(Sort::Array)) || settle_count(cell) == 1);
  if (query == "Type.NumFields") {
    if (has_fields) settle_count(cell);
    return has_fields ? count(cell) : scene_.number(0);
  }
  const std::optional<Part> field = has_fields ? part(cell, logic_.resize(operands[1], 64, true)) : std::nullopt;
  if (query == "Type.FieldType") return handle(field ? field->type : of(nullptr));
  return field ? field->offset : scene_.number(0);
}

}  // namespace assay::proving
