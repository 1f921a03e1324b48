// Reads a bisect pattern: prefixes, then terms that are added, then terms that are subtracted.
#include "backend/bisect/pattern.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "backend/source/source.h"

namespace assay {
namespace {

std::optional<IdSuffix> read_suffix(std::string_view term) {
  if (term == "y") return IdSuffix();
  const bool hexadecimal = term.starts_with('x');
  if (hexadecimal) term.remove_prefix(1);
  const size_t length = term.size() * (hexadecimal ? 4 : 1);
  uint64_t bits = 0;
  const auto [end, error] = std::from_chars(term.data(), term.data() + term.size(), bits, hexadecimal ? 16 : 2);
  if (error != std::errc() || end != term.data() + term.size() || length > 64) return {};
  return IdSuffix{bits, static_cast<unsigned>(length)};
}

}  // namespace

BisectPattern::BisectPattern(std::string_view text) {
  std::string_view rest = text;
  const auto accept = [&](char prefix) {
    const bool found = rest.starts_with(prefix);
    if (found) rest.remove_prefix(1);
    return found;
  };
  quiet_ = accept('q');
  while (accept('v')) quiet_ = false;
  while (accept('!')) inverted_ = !inverted_;
  if (rest == "n") inverted_ = !inverted_;
  if (!read_terms(rest == "n" ? "y" : rest))
    throw InputError(
        fmt::format("{}: `{}` is not a bisect pattern, such as y, n, !y, v+00+1 or -xf467a", bisect_variable, text));
}

bool BisectPattern::read_terms(std::string_view terms) {
  if (terms.starts_with('-')) added_.emplace_back();
  do {
    const bool subtracts = terms.starts_with('-');
    if (subtracts || terms.starts_with('+')) terms.remove_prefix(1);
    const std::string_view term = terms.substr(0, terms.find_first_of("+-"));
    terms.remove_prefix(term.size());
    const std::optional<IdSuffix> suffix = read_suffix(term);
    if (!suffix || (!subtracts && !subtracted_.empty())) return false;
    (subtracts ? subtracted_ : added_).push_back(*suffix);
  } while (!terms.empty());
  return true;
}

bool BisectPattern::selects(uint64_t id) const {
  const auto ends_it = [id](const IdSuffix& suffix) { return suffix.ends(id); };
  return std::ranges::any_of(added_, ends_it) && std::ranges::none_of(subtracted_, ends_it);
}

}  // namespace assay
