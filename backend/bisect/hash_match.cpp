// Reads a hash-match variable, and answers for names.
#include "backend/bisect/hash_match.h"

#include <fmt/core.h>
#include <openssl/sha.h>

#include <algorithm>
#include <cstring>

#include "backend/source/source.h"

namespace assay {
namespace {

constexpr size_t logged_digits = 32;

std::string_view value_of(const std::string& variable) {
  const char* value = std::getenv(variable.c_str());
  return value != nullptr ? value : "";
}

}  // namespace

std::string hash_digits(std::string_view text) {
  unsigned char digest[SHA_DIGEST_LENGTH];
  SHA1(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest);
  std::string digits;
  for (const unsigned char byte : digest) {
    for (int bit = 7; bit >= 0; --bit) digits += (byte >> bit & 1) != 0 ? '1' : '0';
  }
  return digits;
}

HashMatch::HashMatch(const std::string& variable) {
  const std::string_view value = value_of(variable);
  is_set_ = !value.empty();
  if (!is_set_ || value == "n" || value == "N") return;
  read_list(variable, value);
  for (size_t number = 0; !value_of(variable + std::to_string(number)).empty(); ++number)
    read_list(variable + std::to_string(number), value_of(variable + std::to_string(number)));
}

// gossahash tells the suffix that it is trying, which comes first, from those that it has already found by the name
// that a match is logged under. So a list's later suffixes go by the variables that would otherwise hold them.
void HashMatch::read_list(const std::string& variable, std::string_view list) {
  size_t count = 0;
  for (size_t start = 0; start <= list.size();) {
    const std::string_view item = list.substr(start, list.find('/', start) - start);
    start += item.size() + 1;
    const bool excludes = item.starts_with('-');
    const std::string digits(item == "y" || item == "Y" ? "" : item.substr(excludes ? 1 : 0));
    if (digits.find_first_not_of("01") != std::string::npos || item == "-") {
      throw InputError(
          fmt::format("{}: `{}` is not y, n, or binary suffixes such as 101, 101/0110 or -0110/1", variable, list));
    }
    if (excludes) {
      excluded_.push_back(digits);
    } else if (!item.empty() || count == 0) {
      suffixes_.push_back({digits, count == 0 ? variable : variable + std::to_string(count - 1)});
      ++count;
    }
  }
  if (suffixes_.empty()) suffixes_.push_back({"", variable});  // Everything but the exclusions.
}

HashMatch::Answer HashMatch::ask(std::string_view name) const {
  if (!is_set_) return {true};
  const std::string digits = hash_digits(name);
  const auto ends_it = [&](const std::string& suffix) { return digits.ends_with(suffix); };
  const auto match = std::ranges::find_if(suffixes_, ends_it, &Suffix::digits);
  if (match == suffixes_.end() || std::ranges::any_of(excluded_, ends_it)) return {false};
  return {true,
          fmt::format("{} triggered {} {}\n", match->variable, name, digits.substr(digits.size() - logged_digits))};
}

// Each line is written whole and at once, since the compiler may be about to crash, and other threads log too.
void log_hash_match(const std::string& line) {
  const std::string path(value_of("GSHS_LOGFILE"));
  FILE* log = !path.empty() ? std::fopen(path.c_str(), "ae") : value_of("ASSAYLOG") == "stderr" ? stderr : stdout;
  if (log != nullptr) std::fputs(line.c_str(), log);
  if (path.empty()) {
    std::fflush(log);
  } else if (log == nullptr || std::fclose(log) != 0) {
    throw InputError(fmt::format("GSHS_LOGFILE: {}: {}", path, std::strerror(errno)));
  }
}

}  // namespace assay
