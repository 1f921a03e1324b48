// assay compile, through the tools that read what it writes: lld and a C compiler, gdb, and a browser.
#include "cli/shell_test.h"

namespace assay {
namespace {

class Compile : public ShellTest {};

struct Platform {
  std::string target, triple, emulator, options;
};

const Platform platforms[] = {
    {"amd64", "x86_64-linux-gnu", "qemu-x86_64", ""},
    {"arm64", "aarch64-linux-gnu", "qemu-aarch64", ""},
    {"arm", "armv7a-linux-gnueabihf", "qemu-arm", ""},
    {"mips", "mips-linux-gnu", "qemu-mips", "-mno-abicalls -fno-pic -G0"},
    {"riscv64", "riscv64-linux-gnu", "qemu-riscv64", "-march=rv64imafd"},
    {"s390x", "s390x-linux-gnu", "qemu-s390x", "-march=z13"},
};

TEST_F(Compile, CLinksWithAnObjectOnEveryTarget) {
  EXPECT_EQ(shell("assay doctor | grep -c ^target").out, std::to_string(std::size(platforms)) + "\n");
  for (const auto& [target, triple, emulator, options] : platforms) {
    const Result result =
        shell("set -e; assay compile corpus/objects/library.ssa --target " + target + " -o library.o\n" +
              "clang-19 -O1 -static -nostdlib -ffreestanding -fuse-ld=lld --target=" + triple + " " + options +
              " corpus/objects/caller.c library.o -o caller\n" +
              "llvm-dwarfdump-19 --verify --quiet library.o caller\n" + emulator + " ./caller");
    EXPECT_EQ(result.status, 42) << target << ": the status is the line of the check that failed\n" << result.error;
  }
}

TEST_F(Compile, GdbBreaksOnALineAndPrintsSplitVariables) {
  write("main.c", R"(struct pair { int a; long b; }; long weigh(struct pair*, const char*, long); void note(long x) {}
      int main(void) { struct pair p = {-7, 100}; return weigh(&p, "hello", 5) != 98; })");
  const Result result = shell(R"(set -e; cp corpus/objects/debugged.ssa .
      assay compile debugged.ssa --target amd64 -o debugged.o
      clang-19 -g -fuse-ld=lld main.c debugged.o -o main
      ./main
      gdb -nx -batch -ex 'break debugged.ssa:12' -ex 'break note' -ex run -ex 'print pair' -ex 'print text' -ex continue \
          -ex backtrace -ex up -ex 'print pair.b' -ex 'print calls' ./main)");
  ASSERT_EQ(result.status, 0) << result.error;
  for (const char* text : {"at debugged.ssa:12", "$1 = {a = -7, b = 100}", "\"hello\", len = 5}", "in weigh", "in main",
                           "$3 = 100", "$4 = 3"}) {
    EXPECT_NE(result.out.find(text), std::string::npos) << text << "\n" << result.out;
  }
}

TEST_F(Compile, ShowsTheDisassemblyAndStatistics) {
  const std::string command = "assay compile corpus/objects/debugged.ssa --target mips ";
  const std::string listing = shell(command + "-S").out;
  EXPECT_TRUE(listing.starts_with("00000000 <weigh>:")) << listing;
  EXPECT_NE(listing.find("R_MIPS_26\tnote"), std::string::npos) << listing;
  const std::string table = shell(command + "--stats --disable tighten").out;
  EXPECT_TRUE(table.starts_with("pass\tmicroseconds\tvalues\tblocks\trewrites\nword size\t")) << table;
  EXPECT_NE(table.find("\nregalloc\t"), std::string::npos) << table;
  EXPECT_EQ(table.find("\ntighten\t"), std::string::npos) << table;
  expect_refusal(command + "--disable regalloc", "is required");
  expect_refusal("cp corpus/objects/debugged.ssa a.ssa; assay compile a.ssa --target mips -o ./a.ssa",
                 "would overwrite the input");
}

TEST_F(Compile, ALargeFileGivesOneObjectHoweverItIsRead) {
  const Result result = shell(R"(set -e; assay gen --seed 1 --count 300 >large.ssa
      test $(wc -c <large.ssa) -gt 1100000
      assay compile large.ssa --target arm --jobs 1 -o one.o
      assay compile large.ssa --target arm --jobs 3 -o three.o
      sed -i 's/$/\r/' large.ssa
      assay compile large.ssa --target arm --jobs 3 -o returns.o
      cmp one.o three.o; cmp one.o returns.o)");
  EXPECT_EQ(result.status, 0) << result.out << result.error;
  expect_refusal("echo 'run f0(' >>large.ssa; assay compile large.ssa --target arm --jobs 3 -o late.o", "large.ssa:");
  EXPECT_NE(shell("test -e late.o").status, 0);
}

TEST_F(Compile, LoopsAreEnteredWithNoJumpAndPanicsShareATrap) {
  const Result result = shell(R"(assay compile corpus/kernels/matrix.ssa --target amd64 -S >listing
      sed '/<runtime.*>:/,$d' listing >body; grep -cw jmp body; grep -cw ud2 body)");
  EXPECT_EQ(result.out, "0\n1\n") << result.error;
}

TEST_F(Compile, ThePageHighlightsWhatIsClickedInABrowser) {
  write("f.ssa", R"(func f(c bool) string
    b1:
      v1 = InitMem <mem>
      v2 = Arg <bool> {c}
      v3 = ConstString <string> {"</pre><script>document.title = 'injected'</script> v2"}
      If v2 -> b2 b3
    b2:
      v5 = Panic <mem> [explicit] v1
      Exit v5
    b3:
      v4 = MakeResult <string,mem> v3 v1
      Ret v4)");
  write("driver.html", R"html(<script>
      const count = selector => document.querySelector("details").querySelectorAll(selector).length;
      const click = selector => document.querySelector(selector).dispatchEvent(new MouseEvent("click", {bubbles: true}));
      const seen = [document.title, count("rect"), count("svg > path"), count(".lit")];
      click("span[data-name=v2]");
      seen.push(count(".lit"));
      click("rect[data-name=b3]");
      seen.push(count(".lit"), document.querySelectorAll("details:has(.lit)").length > 1);
      click("span[data-name=v2]");
      seen.push(count(".lit"), document.querySelector("pre").textContent.includes("</pre><script>"));
      document.body.textContent = "seen " + seen.join(",");
    </script>)html");
  ASSERT_EQ(shell("ASSAYFUNC=f assay compile f.ssa --target amd64 && cat ssa.html driver.html > driven.html").status,
            0);
  EXPECT_EQ(browse("driven.html"), "seen f on amd64: Assay,3,2,0,2,5,true,3,true");
}

}  // namespace
}  // namespace assay
