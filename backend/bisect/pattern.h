// The patterns of Go's bisect tool, which choose changes by how their 64-bit ids end.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace assay {

inline constexpr const char* bisect_variable = "ASSAYBISECT";
inline constexpr std::string_view bisect_marker = "[bisect-match 0x";  // Then the id, and a `]`.

// The ids whose low `length` bits are `bits`.
struct IdSuffix {
  uint64_t bits = 0;
  unsigned length = 0;

  bool ends(uint64_t id) const { return length == 0 || (id ^ bits) << (64 - length) == 0; }
};

class BisectPattern {
 public:
  explicit BisectPattern(std::string_view text);  // Raises InputError.

  bool enables(uint64_t id) const { return selects(id) != inverted_; }
  bool reports(uint64_t id) const { return !quiet_ && selects(id); }

 private:
  bool read_terms(std::string_view terms);
  bool selects(uint64_t id) const;

  std::vector<IdSuffix> added_, subtracted_;
  bool inverted_ = false;
  bool quiet_ = false;
};

}  // namespace assay
