// Seeded random choices that are the same on every host, which the standard library's distributions are not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace assay {

// SplitMix64. C++ leaves the order of a call's arguments open, so draw at most once in them, or inside one pair of
// braces.
class Random {
 public:
  Random() = default;
  // Streams with different keys are unrelated.
  Random(uint64_t seed, uint64_t key) : state_(seed) { state_ = next() ^ key; }

  uint64_t next() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  uint32_t below(uint64_t limit) { return static_cast<uint32_t>(((next() >> 32) * limit) >> 32); }
  uint32_t between(uint32_t low, uint32_t high) { return low + below(high - low + 1); }
  bool percent(uint32_t chance) { return below(100) < chance; }
  bool one_in(uint32_t n) { return below(n) == 0; }

  template <class Range>
  auto among(const Range& range) {
    return std::data(range)[below(std::size(range))];
  }
  template <class T>
  T among(std::initializer_list<T> list) {
    return list.begin()[below(list.size())];
  }

  // An index, with a chance in proportion to its weight. Some weight must be positive.
  template <class Weights>
  uint32_t weighted(const Weights& weights) {
    uint32_t total = 0;
    for (const uint32_t weight : weights) total += weight;
    uint32_t index = 0;
    for (uint32_t left = below(total); left >= weights[index]; ++index) left -= weights[index];
    return index;
  }

 private:
  uint64_t state_ = 0;
};

}  // namespace assay
