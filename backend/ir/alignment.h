// Rounds sizes and addresses up to a power of two.
#pragma once

namespace assay {

constexpr auto align_up(auto value, auto alignment) {
  const auto mask = static_cast<decltype(value + alignment)>(alignment) - 1;
  return (value + mask) & ~mask;
}

}  // namespace assay
