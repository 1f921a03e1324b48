// Every machine op of every target does what its table says; and a table that says otherwise is caught.
#include "fuzz/exec/machine_ops/machine_ops.h"

#include <gtest/gtest.h>

#include "backend/source/embedded.h"
#include "backend/target/target.h"
#include "fuzz/campaign/subject.h"

namespace assay {
namespace {

MachineOpReport check(const Target& target, const Target& table, std::span<const Op> ops) {
  const Subject subject(target, {});
  Guest guest(target, subject.runtime);
  return check_machine_ops(table, guest, ops, 1);
}

class MachineOps : public testing::TestWithParam<std::string_view> {};

TEST_P(MachineOps, DoWhatTheirMeaningsSay) {
  const Target& target = find_target(GetParam());
  std::vector<Op> ops;
  for (auto i = static_cast<size_t>(Op::GenericEnd); i < target.ops->size(); ++i) ops.push_back(static_cast<Op>(i));
  const MachineOpReport report = check(target, target, ops);
  for (const std::string& failure : report.failures) ADD_FAILURE() << failure;
  EXPECT_GE(report.runs, 256 * ops.size());
}

INSTANTIATE_TEST_SUITE_P(Targets, MachineOps, testing::ValuesIn(target_names().begin(), target_names().end()),
                         [](const auto& test) { return std::string(test.param); });

struct WrongEntry {
  std::string_view op;
  std::string_view right;
  std::string_view wrong;
};

TEST(WrongTables, AreCaught) {
  const Target& target = find_target("amd64");
  const WrongEntry entries[] = {
      {"MOVLconst", "= uint64(uint32(c))", "= uint64(c)"},                      // The top of the register.
      {"SUBQ", "clobbers_flags emit(binary $N 0x2b)", "emit(binary $N 0x2b)"},  // The flags.
      {"HMULQ", "regs(AX gp -> DX) clobbers(AX)", "regs(AX gp -> DX)"},         // A scratch register.
      {"CMPL", "resultFlags$N(x-y, x < y,", "resultFlags$N(x-y, x <= y,"},      // One flag, at a boundary.
      {"ULE", "`f.CF || f.ZF`", "f.CF"},                                        // A branch.
      {"MOVLstoreidx4", "p+4*i+s", "p+2*i+s"},                                  // An address.
      {"ANDQ", "-> gp) result_in_arg0 clobbers_flags emit(binary $N $opcode)",
       "-> gp) clobbers_flags emit(binary $N $opcode)"},
  };
  for (const WrongEntry& entry : entries) {
    SourceFile file = backend_files("backend/target/amd64/", ".ops").front();
    std::string text(file.text);
    text.replace(text.find(entry.right), entry.right.size(), entry.wrong);
    file.text = text;
    const OpTable ops(&generic_ops(), std::span(&file, 1));
    Target wrong = target;
    wrong.ops = &ops;
    EXPECT_EQ(check(target, wrong, ops.find(entry.op)).failures.size(), 1) << entry.op;
  }
}

}  // namespace
}  // namespace assay
