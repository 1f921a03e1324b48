// What a case knows about types, and how it comes to know more.
#include "oracle/prove/type_model.h"

namespace assay::proving {

using Role = Case::Role;

Cell TypeModel::named(Role role, uint64_t owner, uint32_t detail, SortSet sorts) {
  const auto next = static_cast<Cell>(state_.cells.size());
  const auto [entry, is_new] = state_.named.try_emplace({role, owner, detail}, next);
  if (is_new) state_.cells.push_back({.sorts = sorts, .same = next, .layout = next});
  return identity(entry->second);
}

Cell TypeModel::of(Type type) {
  const Cell cell =
      named(Role::Concrete, reinterpret_cast<uintptr_t>(type), 0, only(sort_of(type, scene_.machine.word_size)));
  at(cell).concrete = type;
  return cell;
}

bool TypeModel::is_handle(Term term) const {
  const TermNode& node = logic_[term];
  if (node.kind == TermKind::Select) return is_handle(node.operands()[1]) || is_handle(node.operands()[2]);
  return node.kind == TermKind::Input && node.immediate >= Vocabulary::first_type_handle &&
         node.immediate < Vocabulary::first_value_handle;
}

Cell TypeModel::cell_of(Term handle) {
  const TermNode node = logic_[handle];
  if (node.kind == TermKind::Select) return cell_of(node.operands()[scene_.decide(node.operands()[0]) ? 1 : 2]);
  if (is_handle(handle)) return identity(static_cast<Cell>(node.immediate - Vocabulary::first_type_handle));
  if (logic_.is_constant(handle, 0)) return of(nullptr);
  scene_.inexact = node.kind == TermKind::Query ? logic_.query_name(node) : "a type from an unknown source";
  return named(Role::Answer, static_cast<uint64_t>(handle), 0, sorts::values | only(Sort::Nil));
}

Cell TypeModel::identity(Cell cell) const {
  while (at(cell).same != cell) cell = at(cell).same;
  return cell;
}

Cell TypeModel::layout(Cell cell) const {
  while (at(cell).layout != cell) cell = at(cell).layout;
  return identity(cell);
}

SortSet TypeModel::sorts(Cell cell) const {
  return at(identity(cell)).sorts & scene_.sort_table.compatible(at(layout(cell)).sorts);
}

void TypeModel::narrow(Cell cell, SortSet set) {
  if (is_within(cell, set)) return;
  set &= sorts(cell);
  if (set == 0) throw Split{};
  at(identity(cell)).sorts = set;
  at(layout(cell)).sorts &= scene_.sort_table.compatible(set);
  changed_ = true;
}

void TypeModel::make_compatible(Cell a, Cell b) {
  if (layout(a) == layout(b)) return;
  narrow(a, scene_.sort_table.compatible(sorts(b)));
  narrow(b, scene_.sort_table.compatible(sorts(a)));
  Cell kept = layout(a), merged = layout(b);
  if (at(merged).concrete != nullptr || (at(kept).concrete == nullptr && merged < kept)) std::swap(kept, merged);
  if (at(merged).concrete != nullptr) {
    if (!are_compatible(a, b)) throw Split{};
  } else if (at(merged).count != Case::unknown_count) {
    set_count(kept, at(merged).count);
  }
  // Parts that were named by the merged cell are parts of the kept one.
  std::vector<std::pair<uint32_t, Cell>> fields;
  for (const auto& [name, cell] : state_.named) {
    const auto& [role, owner, index] = name;
    if (role == Role::Field && owner == static_cast<uint64_t>(merged)) fields.emplace_back(index, cell);
  }
  while (at(merged).layout != merged) merged = at(merged).layout;
  for (Case::TypeCell& cell : state_.cells) cell.layout = cell.layout == merged ? kept : cell.layout;
  for (const auto& [index, cell] : fields)
    state_.named.try_emplace({Role::Field, static_cast<uint64_t>(kept), index}, cell);
  changed_ = true;
}

void TypeModel::identify(Cell a, Cell b) {
  a = identity(a);
  b = identity(b);
  if (a == b) return;
  if (at(a).concrete != nullptr && at(b).concrete != nullptr) throw Split{};
  narrow(a, sorts(b));
  narrow(b, sorts(a));
  make_compatible(a, b);
  // A real type stands for the others, and so does the holder of their layout.
  if (at(b).concrete != nullptr || (at(a).concrete == nullptr && layout(b) == b)) std::swap(a, b);
  at(b).same = a;
  changed_ = true;
}

int TypeModel::known_count(Cell cell) const {
  const Type type = fixed_shape(cell);
  if (type == nullptr) return at(layout(cell)).count;
  return static_cast<int>(type->is(TypeKind::Array) ? type->length : std::ssize(type->fields));
}

void TypeModel::set_count(Cell cell, int count) {
  const int known = known_count(cell);
  if (known == count) return;
  const bool fits_many =
      std::max(known, count) > static_cast<int>(is_within(cell, only(Sort::Array)) ? 1 : TypeTable::max_ssa_fields);
  if (count == Case::many && fits_many) return;
  if (known != Case::unknown_count && (known != Case::many || !fits_many)) throw Split{};
  at(layout(cell)).count = count;
  changed_ = true;
}

bool TypeModel::is(Cell cell, SortSet set) {
  const SortSet possible = sorts(cell);
  if ((possible & set) == 0 || (possible & ~set) == 0) return (possible & set) != 0;
  Split split;
  const Case before = state_;
  for (const SortSet half : {set, ~set}) {
    narrow(cell, half);
    split.cases.push_back(std::exchange(state_, before));
  }
  throw split;
}

SortSet TypeModel::representation(Cell cell) {
  const SortSet first = scene_.sort_table.compatible(only(first_of(sorts(cell))));
  is(cell, first);
  return first;
}

bool TypeModel::are_same(Cell a, Cell b) {
  a = identity(a);
  b = identity(b);
  if (a == b) return true;
  if ((sorts(a) & sorts(b)) == 0 || (at(a).concrete != nullptr && at(b).concrete != nullptr)) return false;
  if (is(a, only(Sort::Nil))) return is(b, only(Sort::Nil));
  for (const auto& [x, y] : state_.distinct_types) {
    if (std::minmax({identity(x), identity(y)}) == std::minmax({a, b})) return false;
  }
  Split split{{state_}};
  split.cases[0].distinct_types.emplace(a, b);
  try {
    identify(a, b);
  } catch (const Split&) {
    throw split;
  }
  split.cases.insert(split.cases.begin(), state_);
  throw split;
}

bool TypeModel::are_compatible(Cell a, Cell b) {
  if (layout(a) == layout(b)) return true;
  if ((scene_.sort_table.compatible(sorts(a)) & sorts(b)) == 0) return false;
  const SortSet common = representation(a);
  if (!is(b, common)) return false;
  if (common != only(Sort::Tuple)) return (common & sorts::declared) == 0 || are_same(a, b);
  const int members = settle_count(a);
  if (members != settle_count(b)) return false;
  if (members == Case::many) return are_same(a, b);
  for (int i = 0; i < members; ++i) {
    if (!are_compatible(part_type(a, scene_.number(i)), part_type(b, scene_.number(i)))) return false;
  }
  return true;
}

int TypeModel::settle_count(Cell cell) {
  const bool is_array = representation(cell) == only(Sort::Array);
  if (const int known = known_count(cell); known != Case::unknown_count) return known;
  Split split;
  const int most = is_array ? 1 : TypeTable::max_ssa_fields;
  for (int i = 1; i <= most + 2; ++i) {
    const int count = i <= most ? i : i == most + 1 ? 0 : Case::many;
    split.cases.emplace_back(state_).cells[static_cast<size_t>(layout(cell))].count = count;
  }
  throw split;
}

// A real type with the same layout, if the case knows one.
Type TypeModel::fixed_shape(Cell cell) const {
  if (const Type type = concrete(cell)) return type;
  if (const Type type = concrete(layout(cell))) return type;
  const SortSet possible = sorts(cell);
  const bool is_fixed = std::has_single_bit(possible) && (possible & (sorts::declared | only(Sort::Tuple))) == 0;
  return is_fixed ? scene_.sort_table.example(first_of(possible)) : nullptr;
}

Cell TypeModel::element(Cell cell) {
  if (const Type type = concrete(cell)) return of(type->element);
  if (is(cell, only(Sort::Array))) return part_type(cell, scene_.number(0));
  if (!is(cell, only(Sort::Pointer) | only(Sort::Slice))) {
    return of(is(cell, only(Sort::UnsafePointer)) ? types::void_ : nullptr);
  }
  return named(Role::Element, static_cast<uint64_t>(identity(cell)), 0, sorts::data);
}

Cell TypeModel::pointer_to(Cell cell) {
  if (is(cell, only(Sort::Nil))) return cell;
  if (const Type type = concrete(cell)) return of(scene_.theory.types.pointer_to(type));
  const Cell pointer = named(Role::PointerTo, static_cast<uint64_t>(identity(cell)), 0, only(Sort::Pointer));
  state_.named[{Role::Element, static_cast<uint64_t>(pointer), 0}] = cell;
  return pointer;
}

Cell TypeModel::tuple_of(Cell first, Cell second) {
  if (concrete(first) != nullptr && concrete(second) != nullptr) {
    return of(scene_.theory.types.tuple_of(concrete(first), concrete(second)));
  }
  const Cell tuple =
      named(Role::TupleOf, static_cast<uint64_t>(first), static_cast<uint32_t>(second), only(Sort::Tuple));
  at(tuple).count = 2;
  for (const uint64_t i : {0, 1}) {
    state_.named[{Role::Field, static_cast<uint64_t>(tuple), static_cast<uint32_t>(scene_.number(i))}] =
        i == 0 ? first : second;
  }
  return tuple;
}

// The index is in range, and constant if the shape is fixed.
Cell TypeModel::part_type(Cell cell, Term index) {
  const bool is_array = is_within(cell, only(Sort::Array));
  if (is_within(cell, only(Sort::Slice)) && logic_.is_constant(index, 0)) return pointer_to(element(cell));
  if (const Type type = fixed_shape(cell))
    return of(is_array ? type->element : type->fields[logic_[index].immediate].type);
  const SortSet members = sorts::data | only(Sort::Mem) | only(Sort::Flags);
  return named(Role::Field, static_cast<uint64_t>(layout(cell)),
               static_cast<uint32_t>(is_array ? scene_.number(0) : index),
               is_within(cell, only(Sort::Tuple)) ? members : sorts::data);
}

}  // namespace assay::proving
