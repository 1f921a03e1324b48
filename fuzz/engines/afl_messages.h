// What AFL++'s mutator library says to the process that does the mutating. A request is a MutationRequest and two
// texts, the input and the other; the answer is one text.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace assay {

inline constexpr const char* serve_mutations_option = "--serve-mutations";

struct MutationRequest {
  uint64_t trims;  // Or else it mutates.
  uint64_t seed;
  uint64_t limit;
};

inline bool send_text(std::FILE* to, std::string_view text) {
  const size_t size = text.size();
  return std::fwrite(&size, sizeof size, 1, to) == 1 && (size == 0 || std::fwrite(text.data(), size, 1, to) == 1);
}

inline bool receive_text(std::FILE* from, std::string& text) {
  size_t size = 0;
  if (std::fread(&size, sizeof size, 1, from) != 1) return false;
  text.resize(size);
  return std::fread(text.data(), 1, size, from) == size;
}

}  // namespace assay
