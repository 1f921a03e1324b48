// Finds and fills the counters. They are global because an engine finds them by their sections.
#include "fuzz/engines/feedback.h"

#include <algorithm>
#include <cstring>

// The linker defines the ends of the section that -fsanitize-coverage=inline-8bit-counters fills.
extern "C" [[gnu::weak]] uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];

namespace assay {
namespace {

// More than all targets have rules. Past it, rules share counters.
constexpr size_t rule_counter_count = size_t{1} << 14;
alignas(64) [[gnu::section("__libfuzzer_extra_counters"), gnu::retain, gnu::used]] uint8_t counters[rule_counter_count];

}  // namespace

std::span<uint8_t> edge_counters() { return {__start___sancov_cntrs, __stop___sancov_cntrs}; }
std::span<uint8_t> rule_counters() { return counters; }

void forget_edges() {
  const std::span<uint8_t> edges = edge_counters();
  if (!edges.empty()) std::memset(edges.data(), 0, edges.size());
}

void take_rule_counts(std::span<uint64_t> fired, size_t first) {
  for (size_t rule = 0; rule < fired.size(); ++rule) {
    if (fired[rule] == 0) continue;
    uint8_t& counter = counters[(first + rule) % rule_counter_count];
    counter = std::min<uint64_t>(counter + fired[rule], UINT8_MAX);
    fired[rule] = 0;
  }
}

}  // namespace assay
