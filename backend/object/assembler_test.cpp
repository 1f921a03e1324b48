// The assembler, on a toy instruction set: a branch is 2 bytes if it reaches 100 either way, and otherwise 5.
#include "backend/object/assembler.h"

#include <gtest/gtest.h>

#include <random>

#include "backend/ir/symbol.h"

namespace assay {
namespace {

const Target toy_target{.machine = {.big_endian = true},
                        .relocate = [](uint32_t, uint8_t* field, uint64_t place, uint64_t value) {
                          write_integer(field, 4, true, value - place);
                        }};

class ToyAssembler final : public Assembler {
 public:
  ToyAssembler(const Symbol* function, Arena& arena, MachineCode& code)
      : Assembler(toy_target, function, arena, code) {}

  void pad(size_t bytes) {
    for (size_t i = 0; i < bytes; ++i) put8(0);
  }

  mutable size_t questions = 0;
  std::vector<int64_t> destinations;  // Of each branch, as an offset in the finished code.

 private:
  unsigned branch_size(uint64_t /*kind*/, int64_t distance) const override {
    ++questions;
    return std::abs(distance) <= 100 ? 2 : 5;
  }
  void write_branch(uint64_t /*kind*/, unsigned bytes, int64_t distance) override {
    EXPECT_TRUE(bytes == 5 || std::abs(distance) <= 100);
    destinations.push_back(size() + distance);
    pad(bytes);
  }
};

class AssemblerTest : public testing::Test {
 protected:
  const Symbol function{.kind = SymbolKind::Function, .name = "f"};
  Arena arena;
  MachineCode code;
  ToyAssembler assembler{&function, arena, code};
};

TEST_F(AssemblerTest, ABranchIsShortExactlyWhenItReaches) {
  const Label near = assembler.make_label(), far = assembler.make_label();
  assembler.branch_to(near, 0);
  assembler.pad(98);
  assembler.bind(near);
  assembler.branch_to(far, 0);
  assembler.pad(99);
  assembler.bind(far);
  assembler.finish();
  EXPECT_EQ(assembler.destinations, (std::vector<int64_t>{100, 204}));
}

TEST_F(AssemblerTest, EveryBranchAndRecordFollowsItsPlace) {
  constexpr size_t count = 2000;
  std::mt19937 random(1);
  std::vector<Label> labels;
  std::vector<size_t> aims;
  for (size_t i = 0; i < count; ++i) labels.push_back(assembler.make_label());
  for (size_t i = 0; i < count; ++i) {
    assembler.bind(labels[i]);
    assembler.record_nil_check();
    assembler.relocate_next(7, &function, 0);
    assembler.record_position({.line = static_cast<uint32_t>(i + 1)});
    assembler.put8(0xff);
    assembler.pad(random() % 8);
    aims.push_back((i + count + random() % 40 - 20) % count);
    assembler.branch_to(labels[aims.back()], 0);
  }
  assembler.finish();
  for (size_t i = 0; i < count; ++i) {
    ASSERT_EQ(code.bytes[code.nil_checks[i]], 0xff);
    ASSERT_EQ(code.relocations[i].offset, code.nil_checks[i]);
    ASSERT_EQ(code.lines[i].offset, code.nil_checks[i]);
    ASSERT_EQ(assembler.destinations[i], code.nil_checks[aims[i]]);
  }
}

// Each branch just reaches until the next one grows, and only the last is too long from the start.
TEST_F(AssemblerTest, AChainOfGrowthTakesLinearTime) {
  constexpr size_t count = 5000;
  Label pending = assembler.make_label();
  assembler.branch_to(pending, 0);
  for (size_t i = 1; i < count; ++i) {
    const Label next = assembler.make_label();
    assembler.pad(96);
    assembler.branch_to(next, 0);
    assembler.bind(std::exchange(pending, next));
  }
  assembler.pad(200);
  assembler.bind(pending);
  assembler.finish();
  EXPECT_EQ(code.bytes.size(), 5 * count + 96 * (count - 1) + 200);
  EXPECT_LE(assembler.questions, 10 * count);
}

TEST_F(AssemblerTest, DataFollowsTheInstructions) {
  const Label start = assembler.make_label(), end = assembler.make_label();
  const std::array destinations{end, start};
  assembler.bind(start);
  assembler.branch_to(end, 0);
  assembler.refer_relative(0, assembler.pool_constant(8, 0x0102030405060708));
  assembler.put32(0);
  assembler.refer_absolute(9, assembler.jump_table(4, destinations));
  assembler.put32(0);
  assembler.bind(end);
  assembler.pool_constant(8, 0x0102030405060708);
  assembler.finish();

  EXPECT_EQ(code.instruction_bytes, 10);
  ASSERT_EQ(code.bytes.size(), 32);
  EXPECT_EQ(read_integer(&code.bytes[2], 4, true), 16 - 2);
  EXPECT_EQ(read_integer(&code.bytes[16], 8, true), 0x0102030405060708);
  EXPECT_EQ(static_cast<int32_t>(read_integer(&code.bytes[24], 4, true)), 10 - 24);
  EXPECT_EQ(static_cast<int32_t>(read_integer(&code.bytes[28], 4, true)), -24);
  ASSERT_EQ(code.relocations.size(), 1);
  EXPECT_EQ(code.relocations[0].offset, 6);
  EXPECT_EQ(code.relocations[0].symbol, &function);
  EXPECT_EQ(code.relocations[0].addend, 24);
}

}  // namespace
}  // namespace assay
