// Expands the families of an op table by substituting text. Indentation decides what a line governs.
#include "backend/ops/families.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace assay {
namespace {

struct Line {
  std::string_view text;  // Without indentation or comment.
  uint32_t number;
  uint32_t indent;
};

using Row = std::vector<std::string>;

std::vector<Line> split_lines(std::string_view text) {
  std::vector<Line> lines;
  uint32_t number = 0;
  for (const absl::string_view piece : absl::StrSplit(absl::string_view(text.data(), text.size()), '\n')) {
    ++number;
    std::string_view line(piece.data(), piece.size());
    line = line.substr(0, line.find("//"));
    const size_t indent = line.find_first_not_of(" \t");
    if (indent == std::string_view::npos) continue;
    lines.push_back({line.substr(indent), number, static_cast<uint32_t>(indent)});
  }
  return lines;
}

// Rows are separated by `|` and cells by spaces; backquotes protect a cell that has either, or is empty.
std::vector<Row> split_rows(std::string_view text, const SourcePosition& position) {
  std::vector<Row> rows(1);
  for (size_t at = 0; (at = text.find_first_not_of(" \t\n", at)) != std::string_view::npos;) {
    if (text[at] == '|') {
      rows.emplace_back();
      ++at;
    } else if (text[at] == '`') {
      const size_t end = text.find('`', at + 1);
      if (end == std::string_view::npos) throw InputError(position, "a backquote is not closed");
      rows.back().emplace_back(text.substr(at + 1, end - at - 1));
      at = end + 1;
    } else {
      const size_t end = std::min(text.find_first_of(" \t\n|", at), text.size());
      rows.back().emplace_back(text.substr(at, end - at));
      at = end;
    }
  }
  return rows;
}

class Expander {
 public:
  explicit Expander(std::string_view file) : file_(file) {}

  void expand(std::span<const Line> lines) {
    while (!lines.empty()) {
      size_t size = 1;
      while (size < lines.size() && (lines[size].indent > lines[0].indent || closes(lines[size], lines[0]))) ++size;
      expand_entry(lines.first(size));
      lines = lines.subspan(size);
    }
  }

  std::vector<SourceText> entries;

 private:
  static bool closes(const Line& line, const Line& first) {
    return line.indent == first.indent && (line.text[0] == '}' || line.text[0] == ')');
  }

  void expand_entry(std::span<const Line> lines) {
    const SourcePosition position{file_, lines[0].number, lines[0].indent + 1};
    if (lines[0].text.starts_with("for ")) {
      size_t header = 1;
      while (header < lines.size() && lines[header].text[0] == '|') ++header;
      expand_family(join(lines.first(header)), lines.subspan(header), position);
    } else if (lines[0].text.starts_with("set ")) {
      std::vector<Row> rows = split_rows(join(lines), position);
      if (rows[0].size() < 4 || rows[0][2] != "=") throw InputError(position, "expected `set NAME = ROW | ROW ...`");
      const std::string name = rows[0][1];
      rows[0].erase(rows[0].begin(), rows[0].begin() + 3);
      sets_[name] = splice_sets(std::move(rows));
    } else {
      entries.push_back({join(lines), position});
    }
  }

  void expand_family(const std::string& header, std::span<const Line> body, const SourcePosition& position) {
    std::vector<Row> rows = split_rows(header, position);
    const auto in = std::ranges::find(rows[0], "in");
    if (in == rows[0].end()) throw InputError(position, "expected `for NAME ... in ROW | ROW ...`");
    const Row names(rows[0].begin() + 1, in);
    rows[0].erase(rows[0].begin(), in + 1);
    for (const Row& row : splice_sets(std::move(rows))) {
      if (row.size() < names.size()) throw InputError(position, fmt::format("a row needs {} cells", names.size()));
      for (size_t i = 0; i < names.size(); ++i) variables_.emplace_back(names[i], row[i]);
      expand(body);
      variables_.resize(variables_.size() - names.size());
    }
  }

  std::vector<Row> splice_sets(std::vector<Row> rows) const {
    std::vector<Row> spliced;
    for (Row& row : rows) {
      const auto set = row.size() == 1 ? sets_.find(row[0]) : sets_.end();
      if (set == sets_.end()) {
        spliced.push_back(std::move(row));
      } else {
        spliced.insert(spliced.end(), set->second.begin(), set->second.end());
      }
    }
    return spliced;
  }

  std::string join(std::span<const Line> lines) const {
    std::string text;
    uint32_t number = lines[0].number;
    for (const Line& line : lines) {
      if (line.number > number) text.append(line.number - number, '\n').append(line.indent, ' ');
      number = line.number;
      substitute(line, text);
    }
    return text;
  }

  // Replaces $NAME and ${NAME}.
  void substitute(const Line& line, std::string& out) const {
    std::string_view rest = line.text;
    for (size_t dollar = 0; (dollar = rest.find('$')) != std::string_view::npos;) {
      out += rest.substr(0, dollar);
      rest.remove_prefix(dollar + 1);
      const bool braced = rest.starts_with('{');
      rest.remove_prefix(braced);
      const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, absl::ascii_isalnum));
      rest.remove_prefix(std::min(rest.size(), name.size() + braced));
      const auto variable = std::find_if(variables_.rbegin(), variables_.rend(),
                                         [&](const auto& candidate) { return candidate.first == name; });
      if (variable == variables_.rend()) {
        throw InputError({file_, line.number, line.indent + 1}, fmt::format("no family defines ${}", name));
      }
      out += variable->second;
    }
    out += rest;
  }

  std::string_view file_;
  std::map<std::string, std::vector<Row>> sets_;
  std::vector<std::pair<std::string_view, std::string_view>> variables_;
};

}  // namespace

std::vector<SourceText> expand_families(const SourceFile& file) {
  Expander expander(file.name);
  expander.expand(split_lines(file.text));
  return std::move(expander.entries);
}

}  // namespace assay
