// A type is told by how its text starts. Recursive types are unrolled a few pointers deep.
#include "oracle/godump/go_types.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/source/source.h"
#include "oracle/godump/brackets.h"
#include "oracle/godump/dump.h"
#include "oracle/interp/leaves.h"

namespace assay::godump {
namespace {

constexpr unsigned max_pointers = 3;

bool have_same_layout(Type x, Type y) {
  if (x->is_pointer() || x->is(TypeKind::Slice)) return x->kind == y->kind;
  const auto same_field = [](const Field& a, const Field& b) { return have_same_layout(a.type, b.type); };
  return x->kind == y->kind && x->size.wide == y->size.wide && x->size.narrow == y->size.narrow &&
         std::ranges::equal(x->fields, y->fields, same_field) &&
         (x->element == nullptr || have_same_layout(x->element, y->element));
}

// What is up to the next closing parenthesis.
std::string_view take_list(std::string_view& text) {
  const std::string_view list = text.substr(0, find_outside_brackets(text, ")"));
  text.remove_prefix(std::min(list.size() + 2, text.size()));
  return list;
}

}  // namespace

Type GoTypes::read(std::string_view text, unsigned pointers) {
  ByName<Type>& known = known_[pointers];
  if (const auto found = known.find(text); found != known.end()) return found->second;
  try {
    return known[std::string(text)] = read_new(text, pointers);
  } catch (const InputError&) {
    throw Unmodelled{fmt::format("the type {}, which is larger than 1 GiB", text)};
  }
}

Type GoTypes::read_or(std::string_view text, Type otherwise, unsigned pointers) {
  try {
    return read(text, pointers);
  } catch (const Unmodelled&) {
    return otherwise;
  }
}

// Void if it is not known.
Type GoTypes::read_element(std::string_view text, unsigned pointers) {
  return pointers < max_pointers ? read_or(text, types::void_, pointers + 1) : types::void_;
}

Type GoTypes::read_new(std::string_view text, unsigned pointers) {
  if (const Type builtin = text.empty() || facts_.type_names.contains(text) ? nullptr : types::find(text))
    return builtin;
  if (skip_prefix(text, "*")) return table_.pointer_to(read_element(text, pointers));
  if (skip_prefix(text, "[]") || skip_prefix(text, "...")) {
    const Type element = read_element(text, pointers);
    return table_.slice_of(element != types::void_ ? element : types::uint8);
  }
  if (std::string_view rest = text; skip_prefix(rest, "[")) {
    const std::optional<int64_t> length = to_integer(take_until(rest, ']'));
    if (length && *length >= 0) return table_.array_of(read(rest, pointers), *length);
  }
  for (const std::string_view start : {"func(", "map[", "chan ", "chan<-", "<-chan"}) {
    if (text.starts_with(start)) return types::unsafe_pointer;
  }
  if (text.starts_with("interface {") || text == "error") return types::interface;
  if (text.ends_with('}') && skip_prefix(text, "struct {"))
    return read_struct(text.substr(0, text.size() - 1), pointers);
  if (text == "int128") return table_.tuple_of(types::uint64, types::uint64);
  if (skip_prefix(text, "noalg.")) return read(text, pointers);
  if (skip_prefix(text, "go.shape.")) {
    const size_t number = text.rfind('_');  // Up to Go 1.19, that of the type parameter follows.
    const bool is_numbered = number != std::string_view::npos && to_integer(text.substr(number + 1));
    return read(is_numbered ? text.substr(0, number) : text, pointers);
  }
  if (const auto defined = facts_.types.find(text); defined != facts_.types.end())
    return read(defined->second, pointers);
  return read_named(text, pointers);
}

// A field is `name type`, `type` or `name = type`, and then perhaps a tag.
Type GoTypes::read_struct(std::string_view text, unsigned pointers) {
  std::vector<Field> fields;
  for (std::string_view field : split_outside_brackets(text, ';')) {
    const std::vector<std::string_view> words = split_outside_brackets(field, ' ');
    if (words.size() > 1 && words.back().ends_with('"')) field.remove_suffix(words.back().size() + 1);
    const size_t space = find_outside_brackets(field, " ");
    std::string_view type = space < field.size() ? field.substr(space + 1) : field;
    skip_prefix(type, "= ");
    fields.push_back({field.substr(0, space), read(type, pointers)});
  }
  return table_.struct_of(fields);
}

Type GoTypes::read_named(std::string_view name, unsigned pointers) {
  auto found = facts_.type_names.find(name.substr(0, name.find("·")));  // A local type may be numbered.
  // The layout of many a generic type does not depend on its arguments.
  if (found == facts_.type_names.end()) found = facts_.type_names.find(name.substr(0, name.find('[')));
  if (found == facts_.type_names.end()) throw Unmodelled{fmt::format("the type {}, whose layout is not known", name)};
  const Type type = read(found->second[0], pointers);
  for (const std::string& namesake : found->second) {
    if (!have_same_layout(type, read(namesake, pointers))) throw Unmodelled{fmt::format("two types named {}", name)};
  }
  if (!type->is(TypeKind::Struct)) return type;
  const Type named = table_.declare_struct(name);
  table_.define_struct(named, type->fields);
  return named;
}

Type GoTypes::of_value(std::string_view text) {
  std::vector<Type> members;
  for (const std::string_view member : split_outside_brackets(text, ',')) {
    Type type = read(member);
    if (type->size(word_size_) > 1 << 16) throw Unmodelled{"a value of over 64 KiB"};
    if (type->is_aggregate() && count_leaves(type) == 1) {
      for_each_leaf(read(member), word_size_, [&](Type leaf, int64_t) { type = leaf; });
    }
    members.push_back(type);
  }
  return members.size() == 1 ? members[0] : table_.tuple_of(members);
}

void GoTypes::read_signature(std::string_view text, std::vector<Type>& parameters, std::vector<Type>& results) {
  const auto add = [&](std::string_view list, std::vector<Type>& types) {
    for (const std::string_view type : split_outside_brackets(list, ',')) types.push_back(read(type));
  };
  if (skip_prefix(text, "method(")) add(take_list(text), parameters);
  if (!skip_prefix(text, "func(")) throw Unmodelled{fmt::format("the signature {}", text)};
  add(take_list(text), parameters);
  add(skip_prefix(text, "(") ? take_list(text) : text, results);
}

bool GoTypes::is_kept_in_values(std::string_view text) {
  const Type type = read_or(text, nullptr, 0);
  return type != nullptr && type->fits_ssa && type->size(word_size_) <= 4 * word_size_;
}

}  // namespace assay::godump
