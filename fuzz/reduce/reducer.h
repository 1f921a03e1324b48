// Shrinks a .ssa file while it stays well typed, valid in the interpreter, and interesting to a test.
#pragma once

#include <functional>

#include "backend/ir/module.h"

namespace assay {

struct TestAnswer {
  bool interesting = false;
  uint64_t effort = 0;  // What the test cost, in about the time that it takes to compile one value.
};

// It is asked only about candidates that are smaller than the last interesting one, and only once about each.
using ReductionTest = std::function<TestAnswer(const Module& candidate, const std::string& text)>;

// `text` must be well typed for the target, whose word size and byte order its runs are made with. The result depends
// only on the arguments, and is `text` itself if nothing smaller is interesting. Effort is bounded: it may be spent
// on max_effort(values) values in all.
std::string reduce(std::string text, const Target& target, const ReductionTest& test);

constexpr uint64_t max_effort(uint64_t values) { return 2'000'000 + 200 * values; }
constexpr uint64_t fuel_for_one_effort = 64;

// What makes a case hard to read. No edit needs to lower it, but only those that do, or shorten the text, are kept.
uint64_t weigh(const Module& module);
size_t count_values(const Module& module);

}  // namespace assay
