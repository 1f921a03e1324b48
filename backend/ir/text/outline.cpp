// Threads sweep pieces of the file, each from a line that starts with `func`, since nothing before such a line bears on
// what follows it. That fails only if the line is inside braces, and then one thread sweeps the whole.
#include "backend/ir/text/outline.h"

#include <algorithm>
#include <optional>

#include "backend/source/threads.h"

namespace assay {
namespace {

using Keyword = Outline::Keyword;

constexpr size_t pieces_for_a_thread = 8;

std::optional<Keyword> find_keyword(std::string_view word) {
  if (word == "func") return Keyword::Func;
  if (word == "var") return Keyword::Var;
  if (word == "const") return Keyword::Const;
  if (word == "run") return Keyword::Run;
  if (word == "type") return Keyword::Type;
  if (word == "target") return Keyword::Target;
  if (word == "shuffle") return Keyword::Shuffle;
  return std::nullopt;
}

bool may_end_or_nest(char c) {
  static constexpr auto table = [] {
    std::array<bool, 256> marks{};
    for (const char mark : std::string_view("{}\"`'/\n")) marks[mark] = true;
    return marks;
  }();
  return table[static_cast<uint8_t>(c)];
}

// To the end of the line, or of the line that closes a brace.
void skip_declaration(Scanner& in) {
  const size_t start = in.offset();
  const std::string_view line = in.text().substr(start, in.text().find('\n', start) - start);
  if (line.find('{') == std::string_view::npos) return in.seek(start + line.size());
  for (int depth = 0; depth > 0 || (in.peek() != '\n' && !in.at_end());) {
    if (in.at_end()) in.fail_at(start, "a `{` is not closed");
    const char c = in.peek();
    if (c == '"' || c == '`' || c == '\'') {
      in.quoted();
    } else {
      depth += static_cast<int>(c == '{') - static_cast<int>(c == '}');
      const std::string_view rest = in.text().substr(in.offset() + 1);
      in.seek(in.offset() + 1 +
              (std::ranges::find_if(rest, [](char next) { return may_end_or_nest(next); }) - rest.begin()));
    }
  }
}

struct Sweep {
  Outline outline;  // Its lines count from 0.
  uint32_t line_count = 0;
  bool overran = false;
};

Sweep sweep(Scanner in, size_t begin, size_t end) {
  Sweep piece;
  Outline& outline = piece.outline;
  SourcePosition position{"", 0, 1};
  const auto move_position_to = [&](size_t offset) {
    position = advance(position, in.text().substr(begin), offset - begin);
    begin = offset;
  };
  std::optional<size_t> function;  // The symbol that a line of a body would belong to.
  bool in_body = false;
  try {
    for (in.seek(begin), in.skip_line_ends(); in.offset() < end; in.skip_line_ends()) {
      const std::string_view word = in.peek_word();
      const std::optional<Keyword> keyword = find_keyword(word);
      if (!keyword) {
        if (!function) in.fail_expecting("type, var, const, func, run or target");
        outline.symbols.resize(*function + 1);  // The variables since the func line are its locals.
        in.seek(outline.symbols.back().body_end = std::min(in.text().find('\n', in.offset()), in.text().size()));
        in_body = word != "stage" && word != "slot" && word != "arguments";  // Locals may follow these.
        continue;
      }
      if (keyword != Keyword::Var || in_body) function.reset();
      if (keyword == Keyword::Func) function = outline.symbols.size();
      in_body = false;
      in.word();
      move_position_to(in.offset());
      (keyword < Keyword::Run    ? outline.symbols
       : keyword == Keyword::Run ? outline.runs
                                 : outline.directives)
          .push_back({*keyword, position.line, position.column, static_cast<uint32_t>(in.offset())});
      if (keyword == Keyword::Type && !in.word().empty()) in.accept('=');
      skip_declaration(in);
    }
    piece.overran = in.offset() != end;
    move_position_to(in.offset());
    piece.line_count = position.line;
  } catch (const InputError&) {
    outline.error = std::current_exception();
  }
  return piece;
}

// The pieces' starts, and then the end of the text.
std::vector<size_t> cut_before_functions(std::string_view text, size_t most) {
  std::vector<size_t> cuts{0};
  while (cuts.size() < most) {
    const size_t line_end = text.find("\nfunc ", cuts.back() + text.size() / most);
    if (line_end == std::string_view::npos) break;
    cuts.push_back(line_end + 1);
  }
  cuts.push_back(text.size());
  return cuts;
}

}  // namespace

Outline find_outline(const Scanner& in, unsigned jobs) {
  const std::vector<size_t> cuts = cut_before_functions(in.text(), jobs > 1 ? jobs * pieces_for_a_thread : 1);
  std::vector<Sweep> pieces(cuts.size() - 1);
  share_out(pieces.size(), 1, jobs, [&](size_t i, unsigned) { pieces[i] = sweep(in, cuts[i], cuts[i + 1]); });
  if (std::ranges::any_of(pieces, &Sweep::overran)) return find_outline(in, 1);

  Outline whole;
  for (const auto list : {&Outline::symbols, &Outline::runs, &Outline::directives}) {
    size_t count = 0;
    for (const Sweep& piece : pieces) count += (piece.outline.*list).size();
    (whole.*list).reserve(count);
    uint32_t first_line = 1;
    for (const Sweep& piece : pieces) {
      for (const Outline::Item& item : piece.outline.*list) (whole.*list).emplace_back(item).line += first_line;
      whole.error = piece.outline.error;
      if (whole.error) break;
      first_line += piece.line_count;
    }
  }
  return whole;
}

}  // namespace assay
