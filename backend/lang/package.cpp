// Indexes Go files by skimming them, and keeps the types that they define.
#include "backend/lang/package.h"

#include <fmt/core.h>

#include <utility>

#include "backend/source/embedded.h"
#include "backend/source/name_map.h"

namespace assay::lang {
namespace {

// Finds the names that each declaration of a file declares.
class Skimmer {
 public:
  explicit Skimmer(std::string_view text) : lexer_(text), token_(lexer_.next()) {}

  struct Name {
    std::string_view receiver;
    std::string_view name;
  };

  // Gives the text of the next declaration; empty at the end of the file.
  std::string_view next(std::vector<Name>& names) {
    names.clear();
    while (token_.kind == TokenKind::Semicolon) advance();
    const std::string_view keyword = token_.text;
    if (token_.kind == TokenKind::End) return {};
    advance();
    if (keyword == "func") {
      const std::string_view type = token_.kind == TokenKind::OpenParen ? receiver() : std::string_view();
      names.push_back({type, name()});
    } else if (keyword == "var" || keyword == "const" || keyword == "type") {
      values(names);
    } else if (keyword != "package" && keyword != "import") {
      fail(start_of(keyword), "expected a declaration");
    }
    skip_line();
    if (token_.kind == TokenKind::CloseParen) fail(start_of(token_.text), "the bracket was not opened");
    return {keyword.data(), token_.text.data()};
  }

 private:
  void advance() { token_ = lexer_.next(); }

  void skip_line() {
    using enum TokenKind;
    for (; token_.kind != Semicolon && token_.kind != End && token_.kind != CloseParen; advance()) {
      if (token_.kind == OpenParen || token_.kind == OpenBracket || token_.kind == OpenBrace) lexer_.skip_brackets();
    }
  }

  std::string_view name() {
    const char* start = token_.text.data();
    const char* end = nullptr;
    do {
      if (end != nullptr) advance();
      if (token_.kind != TokenKind::Name) fail(start_of(token_.text), "expected a name");
      end = lexer_.position();
      advance();
    } while (token_.kind == TokenKind::Dot);
    return {start, end};
  }

  std::string_view receiver() {
    std::string_view type;
    for (advance(); token_.kind == TokenKind::Name || token_.kind == TokenKind::Star;) {
      if (token_.kind == TokenKind::Star) advance();
      type = name();
    }
    skip_line();
    advance();
    return type;
  }

  void name_list(std::vector<Name>& names) {
    for (names.push_back({{}, name()}); token_.kind == TokenKind::Comma; names.push_back({{}, name()})) advance();
  }

  void values(std::vector<Name>& names) {
    if (token_.kind != TokenKind::OpenParen) return name_list(names);
    for (advance(); token_.kind != TokenKind::CloseParen;) {
      name_list(names);
      skip_line();
      if (token_.kind == TokenKind::Semicolon) advance();
    }
    advance();
  }

  Lexer lexer_;
  Token token_;
};

bool declares(const Node& node, std::string_view name) {
  if (node.kind == NodeKind::Function) return true;
  if (node.kind == NodeKind::TypeDefinition) return node.text == name;
  const Node* declared = node.a;
  while (declared != nullptr && declared->text != name) declared = declared->next;
  return declared != nullptr;
}

}  // namespace

struct Package::Storage {
  struct Text {
    std::string_view text;
    SourcePosition start;
  };

  void add(std::string_view text, const SourcePosition& start, Origin origin, std::string_view import = {}) {
    texts.push_back({text, start});
    try {
      Skimmer skimmer(text);
      for (std::string_view found; !(found = skimmer.next(names)).empty();) {
        for (const auto& [receiver, name] : names) {
          declare({qualify(import, qualify(receiver, name)), found, origin, layer, import});
        }
      }
    } catch (const Failure& failure) {
      throw InputError(advance(start, text, failure.at - text.data()), failure.cause);
    }
  }

  std::string_view qualify(std::string_view owner, std::string_view name) {
    if (owner.empty()) return name;
    const size_t size = owner.size() + 1 + name.size();
    char* joined = static_cast<char*>(arena.allocate(size, 1));
    joined[owner.copy(joined, size)] = '.';
    name.copy(joined + owner.size() + 1, size);
    return {joined, size};
  }

  // A type may outlive the text of the rule that defined it.
  GoType with_own_names(GoType type) {
    type.name = type_names.emplace_back(type.name);
    for (GoField& field : type.fields) field.name = type_names.emplace_back(field.name);
    return type;
  }

  void declare(const Declaration& declaration) {
    const auto [entry, is_new] = declarations.try_emplace(declaration.name, declaration);
    if (is_new) return;
    const Declaration hidden = std::exchange(entry->second, declaration);
    entry->second.ambiguous = hidden.layer == layer;
    // A host function may call the one that it hides.
    if (hidden.origin == Origin::Foreign && declaration.origin == Origin::Host) {
      declarations.try_emplace(qualify("tree", hidden.name), hidden);
    }
  }

  std::pmr::monotonic_buffer_resource arena;
  NameMap<Declaration> declarations;
  std::vector<Text> texts;
  std::deque<std::string> type_names;
  std::deque<GoType> named_types;
  std::deque<GoType> unnamed_types;
  uint32_t layer = 0;
  std::vector<Skimmer::Name> names;
  std::string key;
};

Package::Package() : storage_(std::make_unique<Storage>()) { storage_->declarations.reserve(400); }
Package::~Package() = default;

void Package::add(std::span<const SourceFile> files, Origin origin) {
  ++storage_->layer;
  const auto folder_of = [](const SourceFile& file) { return file.name.substr(0, file.name.rfind('/')); };
  for (const SourceFile& file : files) {
    const std::string_view folder = folder_of(file);
    const bool is_imported = origin == Origin::Foreign && folder != folder_of(files[0]);
    storage_->add(file.text, {file.name, 1, 1}, origin, is_imported ? folder.substr(folder.rfind('/') + 1) : "");
  }
}

void Package::add(const OpTable& ops) {
  for (const SourceText& declaration : ops.declarations()) {
    ++storage_->layer;
    storage_->add(declaration.text, declaration.position, Origin::Own);
  }
}

void Package::add_library() {
  add(backend_files("backend/lang/library.go"), Origin::Own);
  add(backend_files("backend/lang/host.go"), Origin::Host);
}

void Package::add_built_in(const OpTable& ops) {
  add_library();
  add(backend_files("backend/rules/", ".go"), Origin::Own);
  add(ops);
}

Declaration* Package::find(std::string_view name) {
  const auto entry = storage_->declarations.find(name);
  if (entry == storage_->declarations.end()) return nullptr;
  Declaration& found = entry->second;
  if (found.ambiguous) fail(start_of(found.text), fmt::format("{} is declared twice", name));
  if (found.syntax == nullptr) {
    const Node* node = parse_declaration(found.text, storage_->arena);
    while (node != nullptr && !declares(*node, found.own_name())) node = node->next;
    if (node == nullptr) fail(start_of(found.text), fmt::format("the declaration of {} is malformed", name));
    found.syntax = node;
  }
  return &found;
}

Declaration* Package::find(std::string_view owner, std::string_view member) {
  return find(storage_->key.assign(owner).append(1, '.').append(member));
}

const GoType* Package::intern(GoType type) {
  for (const GoType& known : storage_->unnamed_types) {
    if (known.element == type.element && known == type) return &known;
  }
  return &storage_->unnamed_types.emplace_back(storage_->with_own_names(std::move(type)));
}

GoType* Package::define(GoType type) {
  return &storage_->named_types.emplace_back(storage_->with_own_names(std::move(type)));
}

std::optional<SourcePosition> Package::locate(const char* at) const {
  // Embedded files abut, so the end of one may be the start of another.
  for (const bool inside : {true, false}) {
    for (const auto& [text, start] : storage_->texts) {
      if (!contains(text, at) || (inside && at == text.data() + text.size())) continue;
      return advance(start, text, at - text.data());
    }
  }
  return std::nullopt;
}

}  // namespace assay::lang
