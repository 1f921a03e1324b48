// Every target's table and rules are well formed, and its calling convention puts arguments where the platform's does.
#include "backend/target/target.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "backend/lang/meaning.h"
#include "backend/rewrite/rule_book.h"

namespace assay {
namespace {

TEST(Targets, AnUnknownNameListsTheKnownOnes) {
  try {
    find_target("vax");
    FAIL();
  } catch (const InputError& error) {
    for (const std::string_view name : target_names())
      EXPECT_NE(std::string(error.what()).find(name), std::string::npos);
  }
}

TEST(Targets, EveryMachineOpHasAMeaningAndIsMadeBySomeRule) {
  for (const std::string_view name : target_names()) {
    const Target& target = find_target(name);
    const OpTable& ops = *target.ops;
    const RuleBook book(target, {});
    std::vector<bool> made(ops.size());
    for (size_t i = 0; i < book.size(); ++i) {
      for (const ResultNode& node : book.rule(i).result) made[static_cast<size_t>(node.op)] = true;
    }
    const Meanings meanings(ops, target.machine);
    for (auto i = static_cast<size_t>(Op::GenericEnd); i < ops.size(); ++i) {
      const OpInfo& info = ops[static_cast<Op>(i)];
      EXPECT_TRUE(made[i]) << name << ": no rule makes " << info.name;
      if (info.structure != Structure::None) continue;
      EXPECT_NO_THROW(meanings.of(static_cast<Op>(i))) << name << ": " << info.name;
    }
  }
}

// "DI X0 8": the register, or the stack offset, of each piece.
std::string places(const Target& target, const std::vector<Piece>& pieces) {
  std::string text;
  for (const Piece& piece : pieces) {
    text += text.empty() ? "" : " ";
    text += piece.in_register() ? target.ops->registers()[piece.reg].name : std::to_string(piece.stack_offset);
  }
  return text;
}

// "arguments -> results; stack bytes"
std::string layout_of(std::string_view name, std::vector<Type> parameters, std::vector<Type> results = {}) {
  TypeTable table;
  CallLayout layout;
  const Target& target = find_target(name);
  target.abi.lay_out_call(table.func_of(parameters, results), layout);
  return fmt::format("{} -> {}; {}", places(target, layout.arguments), places(target, layout.results),
                     layout.stack_bytes);
}

using types::float32, types::float64, types::int32, types::int64, types::int8;

TEST(Conventions, SystemV) {
  EXPECT_EQ(layout_of("amd64", {int8, float64, types::string, float32}, {int64, float64}),
            "DI X0 SI DX X1 -> AX X0; 0");
  EXPECT_EQ(layout_of("amd64", std::vector(8, int32)), "DI SI DX CX R8 R9 0 8 -> ; 16");
  EXPECT_EQ(layout_of("amd64", std::vector(7, int64), std::vector(8, int8)),
            "DI SI DX CX R8 R9 0 -> AX DX CX SI DI R8 R9 8; 16");
}

TEST(Conventions, Aapcs64) {
  EXPECT_EQ(layout_of("arm64", {int8, float64, types::string, float32}, {float32, int64}),
            "R0 F0 R1 R2 F1 -> F0 R0; 0");
  EXPECT_EQ(layout_of("arm64", std::vector(10, int8)), "R0 R1 R2 R3 R4 R5 R6 R7 0 8 -> ; 16");
}

// D16 to D23 stand for S1, S3, ... S15.
TEST(Conventions, HardFloatAapcs) {
  EXPECT_EQ(layout_of("arm", {int32, int64, int8}, {int64}), "R0 R2 R3 0 -> R0 R1; 4");
  EXPECT_EQ(layout_of("arm", {int32, int32, int32, int64, int32}), "R0 R1 R2 0 4 8 -> ; 12");
  EXPECT_EQ(layout_of("arm", {float32, float64, float32, float32}, {float32}), "D0 D1 D16 D2 -> D0; 0");
  std::vector<Type> overflowing(10, float64);
  overflowing.front() = overflowing.back() = float32;
  EXPECT_EQ(layout_of("arm", overflowing), "D0 D1 D2 D3 D4 D5 D6 D7 0 8 -> ; 12");
}

TEST(Conventions, O32) {
  EXPECT_EQ(layout_of("mips", {int32, int64, int8}, {int64}), "R4 R6 R7 16 -> R2 R3; 20");
  EXPECT_EQ(layout_of("mips", {float32, float64, int32}, {float64}), "F12 F14 16 -> F0; 20");
  EXPECT_EQ(layout_of("mips", {float64, float32, float32}), "F12 F14 R7 -> ; 16");
  EXPECT_EQ(layout_of("mips", {int32, float64, float32, float64}), "R4 R6 R7 16 24 -> ; 32");
  EXPECT_EQ(layout_of("mips", {int32, int32, int32, int64}), "R4 R5 R6 16 20 -> ; 24");
}

TEST(Conventions, Lp64d) {
  EXPECT_EQ(layout_of("riscv64", {int8, float64, types::string, float32}, {int64, float64}),
            "X10 F10 X11 X12 F11 -> X10 F10; 0");
  std::vector<Type> overflowing(9, float32);
  overflowing.insert(overflowing.end(), 7, int32);
  overflowing.push_back(float64);
  EXPECT_EQ(layout_of("riscv64", overflowing),
            "F10 F11 F12 F13 F14 F15 F16 F17 X10 X11 X12 X13 X14 X15 X16 X17 0 -> ; 8");
}

TEST(Conventions, Lp64dExtendsAUint32ByItsSign) {
  TypeTable table;
  CallLayout layout;
  find_target("riscv64").abi.lay_out_call(table.func_of(std::vector{types::uint32, types::uint16}, {}), layout);
  EXPECT_TRUE(layout.arguments[0].sign_extended);
  EXPECT_FALSE(layout.arguments[1].sign_extended);
}

TEST(Conventions, S390x) {
  EXPECT_EQ(layout_of("s390x", std::vector(6, int32), std::vector(5, int8)),
            "R2 R3 R4 R5 R6 160 -> R2 R3 R4 R5 168; 176");
  EXPECT_EQ(layout_of("s390x", std::vector(5, float32), {float64}), "F0 F2 F4 F6 164 -> F0; 168");
}

}  // namespace
}  // namespace assay
