// Works out a file's imports and helpers from the names in its code.
#include "fuzz/go/go_file.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>

#include "backend/source/source.h"
#include "fuzz/go/expression.h"

namespace assay {

std::span<const SourceFile> go_harness_files();  // Embedded by the build.

std::string_view embedded_go_file(std::string_view name) {
  return std::ranges::find_if(go_harness_files(), [&](const SourceFile& file) { return file.name.ends_with(name); })
      ->text;
}

std::string_view after_imports(std::string_view embedded_file) {
  return embedded_file.substr(embedded_file.find("\n)\n") + 3);
}

std::string go_file(std::string_view package, std::string_view code, bool imports_harness) {
  absl::flat_hash_set<std::string_view> names;
  const auto note = [&](std::string_view name) { names.insert(name); };
  for_each_identifier(code, note);

  std::string helpers;
  for (std::string_view rest = after_imports(embedded_go_file("prelude.go")); !rest.empty();) {
    const std::string_view paragraph = rest.substr(0, std::min(rest.find("\n\n"), rest.size() - 1) + 1);
    rest.remove_prefix(paragraph.size());
    std::vector<std::string_view> words;  // A keyword, the name that it declares, and the rest.
    for_each_identifier(paragraph, [&](std::string_view word) { words.push_back(word); });
    if (!names.contains(words[1])) continue;
    helpers += paragraph;
    std::ranges::for_each(words, note);
  }

  std::vector<std::string> imports;
  if (imports_harness) imports.emplace_back(". \"harness\"");
  for (const std::string_view path :
       {"math", "math/bits", "reflect", "runtime", "strconv", "sync/atomic", "syscall", "unsafe"}) {
    if (names.contains(path.substr(path.find('/') + 1))) imports.push_back(go_quote(path));
  }
  // Up to three take no more lines this way than in a group.
  std::string head = imports.empty() ? "" : imports.size() <= 3 ? "\n" : "\nimport (\n";
  for (const std::string& import : imports) head += (imports.size() <= 3 ? "import " : "\t") + import + "\n";
  return fmt::format("package {}\n{}{}{}{}", package, head, imports.size() <= 3 ? "" : ")\n", helpers, code);
}

}  // namespace assay
