// Large memories are compared by stretches, which must hide no difference and invent none.
#include "oracle/interp/outcome.h"

#include <gtest/gtest.h>

#include "backend/ir/text.h"

namespace assay {
namespace {

TEST(Outcome, EachFloatOfALargeMemoryIsCompared) {
  // With words of 4 bytes, some of these floats lie across the end of a stretch.
  const auto module = parse_module({"a.ssa",
                                    "var g struct { a int32; b [64]float64 }\n"
                                    "func f()\nb1:\nv1 = InitMem <mem>\nv2 = MakeResult <mem> v1\nRet v2\n"});
  const Machine machine{.word_size = 4};
  Invocation invocation;
  lay_out_run(*module, parse_run(*module, {"call", "f()"}), machine, invocation);
  const Symbol* global = module->find("g");
  const size_t first = invocation.globals[global].address - data_address + global->type->fields[1].offset(4);
  constexpr size_t bytes = size_t{64} * 8;
  Outcome nans;
  nans.memory = invocation.memory;
  std::fill_n(&nans.memory[first], bytes, 0xff);
  for (size_t i = 0; i < bytes; ++i) {
    Outcome changed = nans;
    changed.memory[first + i] = 0;
    const bool is_still_nan = i % 8 < 6;
    EXPECT_EQ(difference(invocation, machine, nans, changed).empty(), is_still_nan) << "byte " << i;
  }
}

}  // namespace
}  // namespace assay
