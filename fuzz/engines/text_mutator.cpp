// Changes text by words and lines, which takes a parser further than changes of bytes do.
#include <cctype>

#include "fuzz/engines/mutator.h"
#include "fuzz/gen/constants.h"

namespace assay {
namespace {

struct Extent {
  size_t start, length;
};

class TextMutator : public Mutator {
 public:
  std::string mutate(std::string_view input, std::string_view other, uint64_t seed, size_t limit) override {
    random_ = Random(seed, 0);
    std::string text(input.empty() ? "\n" : input);
    const std::string_view source = other.empty() || random_.one_in(2) ? text : other;
    const uint32_t choice = random_.below(8);
    const Extent to = choice < 2 ? some_line(text) : some_word(text);
    const Extent from = choice < 2 ? some_line(source) : some_word(source);
    const std::string piece(source.substr(from.start, from.length));
    switch (choice) {
      case 0:
      case 2: text.insert(to.start, piece); break;
      case 3: text.erase(to.start, to.length); break;
      case 4: replace_number(text, to.start); break;
      case 5: repeat(text, to); break;
      default: text.replace(to.start, to.length, piece);
    }
    return text.substr(0, limit);
  }

  std::string trim(std::string_view input, uint64_t seed) override {
    if (input.empty()) return "";
    random_ = Random(seed, 1);
    const Extent line = some_line(input);
    return std::string(input).erase(line.start, line.length);
  }

 private:
  static bool is_word_part(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

  Extent some_line(std::string_view text) {
    const size_t at = random_.below(text.size());
    const size_t start = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
    return {start, std::min(text.find('\n', at), text.size() - 1) + 1 - start};
  }

  // A word, one other character, or now and then a bracket with what it encloses.
  Extent some_word(std::string_view text) {
    size_t start = random_.below(text.size()), end = start + 1;
    if (const size_t kind = std::string_view("([{<").find(text[start]);
        kind != std::string::npos && random_.one_in(2)) {
      for (int depth = 1; depth > 0 && end < text.size(); ++end)
        depth += static_cast<int>(text[end] == text[start]) - static_cast<int>(text[end] == ")]}>"[kind]);
    } else if (is_word_part(text[start])) {
      while (start > 0 && is_word_part(text[start - 1])) --start;
      while (end < text.size() && is_word_part(text[end])) ++end;
    }
    return {start, end - start};
  }

  void replace_number(std::string& text, size_t from) {
    constexpr std::string_view digits = "0123456789";
    const size_t start = text.find_first_of(digits, from);
    if (start == std::string::npos) return;
    const int64_t number = boundary_integer(random_, random_.among({8, 16, 32, 64}));
    const std::string written =
        random_.one_in(2) ? std::to_string(number) : std::to_string(static_cast<uint64_t>(number));
    text.replace(start, text.find_first_not_of(digits, start) - start, written);
  }

  // This reaches the limits on nesting and length.
  void repeat(std::string& text, Extent extent) {
    const std::string piece = text.substr(extent.start, extent.length + random_.below(4));
    std::string copies;
    for (uint32_t count = 1U << random_.below(random_.one_in(8) ? 11 : 2); count != 0; --count) copies += piece;
    text.insert(extent.start, copies);
  }

  Random random_;
};

}  // namespace

std::unique_ptr<Mutator> make_text_mutator() { return std::make_unique<TextMutator>(); }

}  // namespace assay
