// `assay validate --go`, with Debian's Go 1.19.
#include <gtest/gtest.h>

#include "cli/shell_test.h"

namespace assay {
namespace {

class GoValidate : public ShellTest {
 protected:
  // The build cache is the user's own, so that the standard packages are built once for all the tests.
  static std::string validate(const std::string& arguments) {
    return "mkdir -p tmp; GOCACHE=~/.cache/go-build TMPDIR=$PWD/tmp assay validate --jobs 1 --go /usr/lib/go-1.19 " +
           arguments;
  }
  std::string ask(const std::string& query) const { return shell("jq -c '" + query + "' report").out; }
};

TEST_F(GoValidate, ProvesTheSamples) {
  const Result result = shell(validate("corpus/go_passes/samples.go --json >report"));
  EXPECT_EQ(result.status, 3) << result.error;
  EXPECT_EQ(ask(R"([.steps[] | select(.verdict != "proved") | .function + ", " + .pass])"),
            "[\"Bits, lower\",\"Bits, elim unread autos\"]\n");
  EXPECT_EQ(ask(R"([.functions, .changed.proved > 100])"), "[20,true]\n");
  EXPECT_EQ(ask(R"([.steps[].function | select(test("Twice|Counter"))] | unique)"),
            "[\"Counter\",\"Counter.func1\",\"Twice[go.shape.int8_0]\"]\n");
}

// With arguments on the stack, either byte order, and bools that fill a register.
TEST_F(GoValidate, RaisesNoAlarmOnOtherMachines) {
  write("small.go", R"(package small
func Differ(a, b bool, x int64) int64 { if a != b { x++ }; return x }
func Store(p *[4]byte, x uint16) { p[0], p[1] = byte(x), byte(x >> 8) }
)");
  const Result result = shell(validate("small.go --target 386,mips,riscv64,s390x --json >report"));
  EXPECT_EQ(result.status, 0) << result.error << ask(R"(.steps[] | select(.verdict != "proved"))");
  EXPECT_EQ(ask(R"([.steps[] | select(.pass == "lower" and .changed) | .target] | unique | length)"), "4\n");
}

TEST_F(GoValidate, NamesThePassOfARealFault) {
  const Result result = shell(validate("corpus/go/amd64_shifts.go --func funnelRight --json >report"));
  EXPECT_EQ(result.status, 1) << result.error;
  EXPECT_EQ(ask(R"([.steps[] | select(.verdict != "proved") | .pass, .verdict])"), "[\"lower\",\"refuted\"]\n");
}

TEST_F(GoValidate, TakesAModulesPackageAndLeavesNothingBehind) {
  shell("mkdir -p 'my $(touch x) code/inner'");
  write("my $(touch x) code/go.mod", "module example.test/m\n\ngo 1.19\n");
  write("my $(touch x) code/inner/inner.go", "package inner\n\ntype Pair struct{ A, B int16 }\n");
  write("my $(touch x) code/a.go", "package m\n\nimport \"example.test/m/inner\"\n\ntype T inner.Pair\n");
  write("my $(touch x) code/b.go", "package m\n\nfunc (t *T) Flip() T { return T{t.B, t.A} }\n");
  const Result result = shell(validate("my*code --func '(*T).Flip'"));
  EXPECT_EQ(result.status, 0) << result.error << result.out;
  EXPECT_EQ(shell("find tmp my*code -type f | wc -l; ls").out,
            "4\ncommand\ncorpus\nerror\nmy $(touch x) code\nout\ntmp\n");
  expect_refusal(validate("my*code --func Flip"), "compiles no function Flip; it has (*T).Flip");
}

TEST_F(GoValidate, SaysWhatItCannotModel) {
  write("fused.go", "package fused\n\nfunc F(x, y, z float64) float64 { return x*y + z }\n");
  const Result result = shell(validate("fused.go --target arm64"));
  EXPECT_EQ(result.status, 3) << result.error;
  EXPECT_NE(result.out.find("pass \"lower\": unsupported: it fuses a multiply and an add"), std::string::npos)
      << result.out;
}

TEST_F(GoValidate, RefusesBadInput) {
  write("bad.go", "package bad\n\nfunc F() int { return \"x\" }\n");
  expect_refusal("assay validate --go corpus bad.go", "corpus is not a Go tree");
  expect_refusal(validate("missing.go"), "missing.go: there is no such file");
  expect_refusal(validate("bad.go"), "bad.go:3:23");
  expect_refusal(validate("no/such/package"), "no/such/package does not build");
  expect_refusal(validate("bad.go --target z80"), "`z80` is not a GOARCH");
  expect_refusal(validate("bad.go bad.go"), "one file or package");
}

}  // namespace
}  // namespace assay
