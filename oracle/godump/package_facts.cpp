// The listing is meant for people, so only the few lines that matter are recognised.
#include "oracle/godump/package_facts.h"

#include <algorithm>
#include <optional>

#include "oracle/godump/brackets.h"

namespace assay::godump {
namespace {

constexpr size_t nowhere = std::string_view::npos;

std::vector<std::string> names_in(std::string_view list) {
  const std::vector<std::string_view> names = split_outside_brackets(list, ',');
  return {names.begin(), names.end()};
}

// `NAME-p.buf esc(no) Class:PAUTO Offset:0 Used ARRAY-[4]int tc(1) # t.go:21:26`
std::optional<PackageFacts::Declared> variable_in(std::string_view line, const std::string& package) {
  const size_t start = line.find("NAME-"), kind = line.find(" Class:P"), place = line.rfind(" # ");
  if (start == nowhere || kind == nowhere || place == nowhere || place < kind) return std::nullopt;
  std::string_view rest = line.substr(start + 5);
  std::string_view name = take_until(rest, ' ');
  skip_prefix(name, package + '.');
  std::string_view words = line.substr(kind + 1, std::min(line.rfind(" tc("), place) - kind - 1);
  const std::string_view storage = take_until(words, ' ');
  if (storage != "Class:PAUTO" && !storage.starts_with("Class:PPARAM")) return std::nullopt;

  PackageFacts::Declared variable{std::string(name), std::string(line.substr(place + 3))};
  variable.is_parameter = storage != "Class:PAUTO";
  variable.is_addressed = words.find(" Addrtaken ") != nowhere;
  // The type is the last word, or else follows the name of its kind.
  while (words.find(' ') != nowhere && words.find('-') > words.find(' ')) take_until(words, ' ');
  if (words.find('-') != nowhere) take_until(words, '-');
  variable.type = words;
  return variable;
}

// `go:string."a b" SRODATA dupok size=3`
std::string_view data_heading(std::string_view line, PackageFacts::Data& data) {
  const size_t size = line.rfind(" size="), kind = line.rfind(" S", size);
  if (size == nowhere || kind == nowhere || kind == 0) return {};
  std::string_view number = line.substr(size + 6);
  const std::string_view section = line.substr(kind + 1);
  data = {.size = to_integer(take_until(number, ' ')).value_or(0), .is_read_only = section.starts_with("SRODATA")};
  return section.starts_with("STEXT") ? "" : line.substr(0, kind);
}

// `\t0x0010 68 65 6c   hel`
void add_bytes(std::string_view line, PackageFacts::Data& data) {
  take_until(line, ' ');
  for (int i = 0; i < 16; ++i) {
    const std::optional<int64_t> byte = to_integer(take_until(line, ' '), 16);
    if (!byte) return;
    data.bytes += static_cast<char>(*byte);
  }
}

}  // namespace

void PackageFacts::read_declarations(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    const std::string_view kind = take_until(line, '\t');
    const std::string name(take_until(line, '\t'));
    if (kind == "package") package = name;
    if (kind == "name") type_names[name].emplace_back(line);
    if (kind == "type") types[name] = line;
    if (kind != "func") continue;
    declarations[name].parameters = names_in(take_until(line, '\t'));
    declarations[name].results = names_in(line);
  }
}

void PackageFacts::read_listing(std::string_view text) {
  std::vector<Declared>* variables = nullptr;
  Data* symbol = nullptr;
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    if (skip_prefix(line, "before walk ")) {
      variables = nullptr;
    } else if (skip_prefix(line, "after walk ")) {
      const std::string name(line.substr(0, line.find(" [0x")));
      (variables_of.contains(name) ? wrapped : compiled).push_back(name);
      variables = &variables_of[name];
    } else if (line.starts_with(".  ") || line.starts_with(". ")) {
      const std::optional<Declared> variable = variables != nullptr ? variable_in(line, package) : std::nullopt;
      if (variable && std::ranges::count(*variables, *variable) == 0) variables->push_back(*variable);
    } else if (!line.starts_with('\t')) {
      Data heading;
      const std::string_view name = data_heading(line, heading);
      symbol = name.empty() ? nullptr : &(data[std::string(name)] = heading);
    } else if (symbol != nullptr && line.starts_with("\t0x")) {
      add_bytes(line, *symbol);
    } else if (symbol != nullptr && line.find("+0 t=") == nowhere) {
      symbol->has_addresses = true;
    }
  }
}

const PackageFacts::Declaration* PackageFacts::declaration_of(std::string_view function) const {
  std::string plain;
  while (!function.empty()) {
    plain += take_until(function, '[');
    function.remove_prefix(std::min(find_outside_brackets(function, "]") + 1, function.size()));
  }
  const auto found = declarations.find(plain);
  return found != declarations.end() ? &found->second : nullptr;
}

}  // namespace assay::godump
