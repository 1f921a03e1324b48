// Reads literals and runs.
#include "backend/ir/text/literal_reader.h"

#include <fmt/core.h>

#include "backend/ir/text/number_reader.h"

namespace assay {

using Kind = Literal::Kind;

PanicKind read_panic_kind(Scanner& in) {
  const auto* found = std::ranges::find(panic_names, in.peek_word());
  if (found == std::end(panic_names)) in.fail_expecting("nil, divide, index, slice, shift or explicit");
  in.word();
  return static_cast<PanicKind>(found - panic_names);
}

void LiteralReader::expect_type(Type type) {
  const size_t start = in_.offset();
  const Type written = types_.read();
  if (written != type) in_.fail_at(start, fmt::format("expected {}, found {}", to_string(type), to_string(written)));
}

Literal LiteralReader::read(Type type) {
  const Nesting nesting(in_, depth_);
  if (std::isdigit(static_cast<unsigned char>(in_.peek())) == 0 && types_.starts_type()) expect_type(type);
  if (!in_.accept('(')) return read_untyped(type);
  Literal inner = read(type);
  in_.expect(')');
  return inner;
}

Literal LiteralReader::read_untyped(Type type) {
  const auto bits = static_cast<unsigned>(8 * type->size.wide);
  switch (type->kind) {
    case TypeKind::Bool: return Literal::scalar(read_bool(in_));
    case TypeKind::Signed:
    case TypeKind::Unsigned: return Literal::scalar(read_integer(in_, bits));
    case TypeKind::Float: return Literal::scalar(read_float(in_, bits));
    case TypeKind::Complex: return read_complex(type);
    case TypeKind::String: return {.kind = Kind::String, .text = read_string(in_)};
    case TypeKind::Pointer:
    case TypeKind::Func: return in_.accept_word("nil") ? Literal() : read_pointer(type);
    case TypeKind::Slice:
    case TypeKind::Interface: return in_.accept_word("nil") ? Literal() : read_composite(type);
    default: return read_composite(type);
  }
}

// complex(1, 2), 1+2i, 2i or 1.
Literal LiteralReader::read_complex(Type type) {
  const Type part = type->fields[0].type;
  Literal literal{.kind = Kind::Composite, .items = std::vector<Literal>(2)};
  if (in_.accept_word("complex")) {
    in_.expect('(');
    literal.items[0] = read(part);
    in_.expect(',');
    literal.items[1] = read(part);
    in_.expect(')');
    return literal;
  }
  const Literal first = read_untyped(part);
  const bool imaginary = in_.accept('i');
  literal.items[imaginary] = first;
  if (!imaginary && (in_.peek() == '+' || in_.peek() == '-')) {
    literal.items[1] = read_untyped(part);
    in_.expect('i');
  }
  return literal;
}

Literal LiteralReader::read_pointer(Type type) {
  const bool fresh = in_.accept_word("new");
  if (!fresh && !in_.accept('&')) in_.fail_expecting("nil, new(...) or &");
  if (!fresh && !types_.starts_type() && in_.peek() != '{') return read_address();
  if (type->element == types::void_)
    in_.fail(fmt::format("a {} must be nil or the address of a global", to_string(type)));
  Literal literal{.kind = Kind::New, .items = std::vector<Literal>(1)};
  if (!fresh) {
    literal.items[0] = read(type->element);
    return literal;
  }
  in_.expect('(');
  if (types_.starts_type()) expect_type(type->element);
  if (in_.peek() != ')') literal.items[0] = read(type->element);
  while (in_.accept(',')) literal.items.push_back(read(type->element));
  in_.expect(')');
  return literal;
}

// g, g.field or g[2].field. A global's own name may have dots.
Literal LiteralReader::read_address() {
  const size_t start = in_.offset();
  std::string_view name = in_.expect_word("a global");
  while (module_.find(name) == nullptr && name.rfind('.') != std::string_view::npos)
    name = name.substr(0, name.rfind('.'));
  Literal literal{.kind = Kind::Address, .global = module_.find(name)};
  if (literal.global == nullptr || literal.global->kind == SymbolKind::Function) {
    in_.fail_at(start, fmt::format("unknown global `{}`", name));
  }
  in_.seek(start + name.size());
  for (Type type = literal.global->type;;) {
    const size_t step = in_.offset();
    if (in_.accept('[')) {
      if (!type->is(TypeKind::Array) || type->length == 0)
        in_.fail_at(step, fmt::format("{} has no elements", to_string(type)));
      literal.items.push_back(Literal::scalar(read_count(in_, type->length - 1, "the index")));
      in_.expect(']');
      type = type->element;
    } else if (in_.accept('.')) {
      const std::string_view path = in_.peek_word();
      const std::string_view field_name = path.substr(0, path.find('.'));
      const auto field = std::ranges::find(type->fields, field_name, &Field::name);
      if (field == type->fields.end()) in_.fail(fmt::format("{} has no field `{}`", to_string(type), field_name));
      in_.seek(in_.offset() + field_name.size());
      literal.items.push_back(Literal::scalar(field - type->fields.begin()));
      type = field->type;
    } else {
      return literal;
    }
  }
}

Literal LiteralReader::read_composite(Type type) {
  constexpr size_t usual_most_items = 4;
  const bool has_elements = type->is(TypeKind::Array) || type->is(TypeKind::Slice);
  const size_t limit = type->is(TypeKind::Slice) ? SIZE_MAX : has_elements ? type->length : type->fields.size();
  Literal literal{.kind = Kind::Composite};
  literal.items.reserve(std::min(limit, usual_most_items));
  in_.expect('{');
  for (size_t index = 0;; ++index) {
    in_.skip_line_ends();
    if (in_.accept('}')) return literal;
    const size_t start = in_.offset();
    const std::string_view key = in_.word();
    if (!has_elements && in_.accept(':')) {
      index = std::ranges::find(type->fields, key, &Field::name) - type->fields.begin();
      if (index == limit) in_.fail_at(start, fmt::format("{} has no field `{}`", to_string(type), key));
    } else {
      in_.seek(start);
    }
    if (index == limit) in_.fail(fmt::format("too many values for {}", to_string(type)));
    literal.items.resize(std::max(literal.items.size(), index + 1));
    literal.items[index] = read(has_elements ? type->element : type->fields[index].type);
    in_.skip_line_ends();
    if (in_.peek() != '}') in_.expect(',');
  }
}

Literal LiteralReader::read_argument(const Run& run, Type type) {
  const std::string_view word = in_.peek_word();
  for (size_t earlier = 0; !word.empty() && earlier < run.arguments.size(); ++earlier) {
    const Symbol* parameter = run.function->body->stack_symbol(earlier);
    const bool fits = parameter->type == type || (parameter->type->is_pointer() && type->is_pointer());
    if (!fits || parameter->name[0] != word[0] || parameter->name != word || types_.starts_type()) continue;
    in_.word();
    return {.kind = Kind::Alias, .bits = earlier};
  }
  return read(type);
}

Run LiteralReader::read_run() {
  const size_t start = in_.offset();
  const std::string_view name = in_.expect_word("a function name");
  Run run{.function = module_.find(name)};
  if (run.function == nullptr || run.function->body == nullptr) {
    in_.fail_at(start, fmt::format("there is no function `{}` with a body", name));
  }
  const auto read_list = [&](std::span<const Field> fields, std::string_view noun, const auto& read_item) {
    const auto wrong_count = [&] {
      in_.fail(fmt::format("{} has {} {}{}", name, fields.size(), noun, fields.size() == 1 ? "" : "s"));
    };
    for (const Field& field : fields) {
      if ((&field != fields.data() && !in_.accept(',')) || in_.peek() == ')') wrong_count();
      read_item(field.type);
    }
    if (in_.peek() == ',' || (fields.empty() && in_.peek() != ')')) wrong_count();
  };
  in_.expect('(');
  run.arguments.reserve(run.function->type->fields.size());
  read_list(run.function->type->fields, "parameter",
            [&](Type type) { run.arguments.push_back(read_argument(run, type)); });
  in_.expect(')');
  if (!in_.accept("==")) return run;
  if (in_.accept_word("panic")) {
    in_.expect('(');
    run.panic = read_panic_kind(in_);
    in_.expect(')');
    return run;
  }
  const std::span<const Field> results = run.function->type->results;
  const bool bracketed = results.size() != 1 && in_.accept('(');
  run.results.emplace();
  read_list(results, "result", [&](Type type) { run.results->push_back(read(type)); });
  if (bracketed) in_.expect(')');
  return run;
}

}  // namespace assay
