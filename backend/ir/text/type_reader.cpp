// Reads types and signatures.
#include "backend/ir/text/type_reader.h"

#include <absl/container/inlined_vector.h>
#include <fmt/core.h>

#include <utility>

#include "backend/ir/text/number_reader.h"
#include "backend/source/name_map.h"

namespace assay {
namespace {

bool is_marker(Type type) { return type->kind <= TypeKind::Flags; }

// Gives the table's refusal a position.
template <class Make>
auto located(Scanner& in, size_t offset, const Make& make) {
  try {
    return make();
  } catch (const InputError& error) {
    in.fail_at(offset, error.what());
  }
}

constexpr size_t usual_most_fields = 8;
using TypeList = absl::InlinedVector<Type, usual_most_fields>;

TypeList types_of(std::span<const Field> fields) {
  TypeList types;
  for (const Field& field : fields) types.push_back(field.type);
  return types;
}

}  // namespace

TypeReader::TypeReader(Module& module, Scanner& in) : module_(module), in_(in) {
  for (const Type type : module.named_types) declarations_[type->name] = {.type = type, .defined = true};
}

TypeReader::TypeReader(const TypeReader& defined, Scanner& in)
    : module_(defined.module_), in_(in), declarations_(defined.declarations_) {}

void TypeReader::declare() {
  const size_t start = in_.offset();
  const std::string_view name = in_.expect_word("a type name");
  if (types::find(name) != nullptr || declarations_.contains(name)) {
    in_.fail_at(start, fmt::format("the type {} is already declared", name));
  }
  in_.accept('=');
  Declaration& declaration = declarations_[name] = {.offset = in_.offset()};
  if (in_.peek_word() == "struct")
    declaration.type = module_.named_types.emplace_back(module_.types.declare_struct(name));
  in_order_.push_back(&declaration);
}

void TypeReader::define_all() {
  for (Declaration* declaration : in_order_) resolve(*declaration, true);
}

Type TypeReader::resolve(Declaration& declaration, bool needs_layout) {
  if (declaration.type != nullptr && !needs_layout) return declaration.type;
  if (declaration.defined) {
    deepest_ = std::max(deepest_, depth_ + declaration.depth);
    if (deepest_ > Nesting::limit) in_.fail("types are nested more than 100 deep");
    return declaration.type;
  }
  if (declaration.defining) in_.fail_at(declaration.offset, "the type contains itself");
  declaration.defining = true;
  const size_t resume = in_.offset();
  const int deepest_outside = std::exchange(deepest_, depth_);
  in_.seek(declaration.offset);
  if (in_.accept_word("struct")) {
    std::vector<Field> fields;
    read_fields(fields);
    located(in_, declaration.offset, [&] { module_.types.define_struct(declaration.type, fields); });
  } else {
    declaration.type = read(true);
  }
  in_.expect_line_end();
  declaration.defined = true;
  declaration.depth = deepest_ - depth_;
  deepest_ = std::max(deepest_, deepest_outside);
  in_.seek(resume);
  return declaration.type;
}

bool TypeReader::starts_type() {
  if (!in_.at_word()) return in_.peek() == '*' || in_.peek() == '[';
  const std::string_view word = in_.peek_word();
  return word == "struct" || word == "func" || word == "interface" || types::find(word) != nullptr ||
         declarations_.contains(word);
}

Type TypeReader::read(bool needs_layout) {
  const size_t start = in_.offset();
  const Type type = read_unchecked(needs_layout);
  if (is_marker(type)) in_.fail_at(start, fmt::format("{} is not a type of data", type->name));
  return type;
}

Type TypeReader::read_value_type() {
  const Type first = read_unchecked(true);
  if (in_.peek() != ',') return first;
  TypeList members{first};
  while (in_.accept(',')) members.push_back(read_unchecked(true));
  return module_.types.tuple_of(members);
}

Type TypeReader::read_unchecked(bool needs_layout) {
  const Nesting nesting(in_, depth_);
  deepest_ = std::max(deepest_, depth_);
  const size_t start = in_.offset();
  if (in_.accept('*')) return module_.types.pointer_to(read(false));
  if (in_.accept('[')) {
    if (in_.accept(']')) return module_.types.slice_of(read(false));
    const int64_t length = read_count(in_, TypeTable::max_size, "an array length");
    in_.expect(']');
    const Type element = read(true);
    return located(in_, start, [&] { return module_.types.array_of(element, length); });
  }
  const std::string_view name = in_.expect_word("a type");
  if (const Type builtin = types::find(name)) return builtin;
  if (name == "func") return read_signature().type;
  if (name == "interface") {
    in_.expect('{');
    in_.expect('}');
    return types::interface;
  }
  if (name == "struct") {
    std::vector<Field> fields;
    read_fields(fields);
    return located(in_, start, [&] { return module_.types.struct_of(fields); });
  }
  const auto found = declarations_.find(name);
  if (found == declarations_.end()) in_.fail_at(start, fmt::format("unknown type `{}`", name));
  return resolve(found->second, needs_layout);
}

void TypeReader::read_fields(std::vector<Field>& fields) {
  in_.expect('{');
  NameSet names;
  names.reserve(usual_most_fields);
  fields.reserve(usual_most_fields);
  while (true) {
    while (in_.accept(';') || in_.accept('\n')) continue;
    if (in_.accept('}')) return;
    size_t typed = fields.size();
    do {
      const size_t start = in_.offset();
      const std::string_view name = in_.expect_word("a field name");
      if (name != "_" && !names.insert(name).second) in_.fail_at(start, fmt::format("a second field named {}", name));
      fields.push_back({name, nullptr, {}});
    } while (in_.accept(','));
    for (const Type type = read(true); typed < fields.size(); ++typed) fields[typed].type = type;
  }
}

// As in Go, `(a, b int)` has names and `(A, B)` has none, so the list is read twice.
std::vector<Field> TypeReader::read_parameters() {
  in_.expect('(');
  const size_t start = in_.offset();
  bool named = false;
  do {
    const std::string_view word = in_.word();
    named = !word.empty() && word != "struct" && word != "func" && word != "interface" && in_.peek() != ',' &&
            in_.peek() != ')';
  } while (in_.accept(','));
  in_.seek(start);

  std::vector<Field> parameters;
  parameters.reserve(usual_most_fields);
  for (size_t typed = 0; !in_.accept(')');) {
    parameters.push_back({named ? in_.expect_word("a parameter name") : "", nullptr, {}});
    if (named && in_.accept(',')) continue;
    for (const Type type = read(depth_ == 0); typed < parameters.size(); ++typed) parameters[typed].type = type;
    if (in_.peek() != ')') in_.expect(',');
  }
  if (!parameters.empty() && parameters.back().type == nullptr) in_.fail_at(start, "the last parameter has no type");
  return parameters;
}

ParsedSignature TypeReader::read_signature() {
  const std::vector<Field> parameters = read_parameters();
  TypeList results;
  if (in_.peek() == '(') {
    results = types_of(read_parameters());
  } else if (starts_type() || !in_.peek_word().empty()) {
    results.push_back(read(depth_ == 0));
  }
  ParsedSignature signature{module_.types.func_of(types_of(parameters), results), {}};
  for (const Field& parameter : parameters) signature.parameter_names.emplace_back(parameter.name);
  return signature;
}

}  // namespace assay
