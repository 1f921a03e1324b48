// Runs code that clang built, so that no fault of the backend's can hide one of the guest's; much of it misbehaves.
#include "fuzz/exec/guest.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "backend/ir/text.h"
#include "fuzz/exec/batch.h"
#include "fuzz/exec/process.h"

namespace assay {
namespace {

template <bool big_endian>
void relocate_word(uint32_t /*elf_type*/, uint8_t* field, uint64_t /*place*/, uint64_t value) {
  write_integer(field, 4, big_endian, value);
}

// f is the first function of a C file. It finds the address of `external` in the word `stub`.
class Rig {
 public:
  Rig(const Target& real, const std::string& source) : target(real) {
    target.relocate = target.machine.big_endian ? relocate_word<true> : relocate_word<false>;
    module = parse_module({"rig.ssa",
                           "var total int32 = 1\nfunc external(x float64, y float32, n int) float32\n"
                           "func f(x float64, y float32, n int) float32\nb1:\nv1 = InitMem <mem>\n"
                           "v2 = Panic <mem> [explicit] v1\nExit v2\n"});
    GlobalLayout globals;
    globals.compute(*module, target.machine.word_size);
    std::filesystem::create_directories(folder);
    std::ofstream(folder / "f.c") << fmt::format("#define total (*(volatile int*){})\n",
                                                 globals[module->find("total")].address)
                                  << "__attribute__((section(\".stub\"))) volatile unsigned stub = 0x5a5a5a5a;\n"
                                  << source;
    std::ofstream(folder / "f.ld") << fmt::format(
        "SECTIONS {{ . = {}; .text : {{ *(.text*) *(.rodata*) *(.sdata*) *(.stub) }} /DISCARD/ : {{ *(.eh_frame "
        ".ARM.exidx* .MIPS.* .reginfo) }} }}",
        protocol::code_address);
    const std::string command = fmt::format(
        "cd {} && clang-19 --target={} -O1 -w -fno-pic {} -c f.c && ld.lld-19 -e f -T f.ld --oformat binary f.o -o "
        "f.bin",
        folder.string(), target.triple, target.name() == "mips" ? "-mno-abicalls -G0" : "");
    if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
    std::ifstream binary(folder / "f.bin", std::ios::binary);
    code.function = module->find("f");
    code.bytes.assign(std::istreambuf_iterator<char>(binary), {});
    const auto stub = std::search_n(code.bytes.begin(), code.bytes.end(), 4, 0x5a);
    code.relocations.push_back({static_cast<uint32_t>(stub - code.bytes.begin()), 0, module->find("external"), 0});
  }
  ~Rig() { std::filesystem::remove_all(folder); }

  // A run for each n, whose reference made one external call.
  GuestProgram program(const std::vector<int>& numbers) {
    reference.calls.resize(1);
    invocations.resize(numbers.size());
    outcomes.resize(numbers.size());
    runs.clear();
    for (size_t i = 0; i < numbers.size(); ++i) {
      const std::string call = fmt::format("f(1.5, 0.25, {})", numbers[i]);
      lay_out_run(*module, parse_run(*module, {"call", call}), target.machine, invocations[i]);
      runs.push_back({&invocations[i], &reference, &outcomes[i]});
    }
    return {module.get(), {&code, 1}, runs};
  }

  std::vector<std::string> run(const std::vector<int>& numbers) {
    Guest(target, {}).run(std::array{program(numbers)});
    std::vector<std::string> texts;
    for (size_t i = 0; i < numbers.size(); ++i) texts.push_back(describe(invocations[i], target.machine, outcomes[i]));
    return texts;
  }

  uint64_t total(const std::vector<uint8_t>& memory) const {
    return read_integer(&memory[invocations[0].globals[module->find("total")].address - data_address], 4,
                        target.machine.big_endian);
  }

  const std::filesystem::path folder =
      std::filesystem::path(testing::TempDir()) / fmt::format("assay-guest-{}", getpid());
  Target target;
  std::unique_ptr<Module> module;
  MachineCode code;
  Outcome reference;
  std::vector<Invocation> invocations;
  std::vector<Outcome> outcomes;
  std::vector<GuestRun> runs;
};

testing::AssertionResult has(const std::string& text, std::string_view part) {
  return testing::AssertionResult(text.find(part) != std::string::npos) << text;
}

constexpr const char* portable_source = R"(
float f(double x, float y, long n) {
  float (*external)(double, float, long) = (void*)(long)stub;
  total += n;
  if (n == 1) y += external(x + x, y + y, -n);
  if (n == 2) *(volatile int*)8 = 0;
  if (n == 3) for (;;) total;
  if (n == 4) __builtin_trap();
  if (n == 5) ((void (*)(void))0x30000000)();
  if (n == 6) for (;;) external(x, y, n);
  total += n;
  return x + y;
})";

class EveryGuest : public testing::TestWithParam<std::string_view> {};

TEST_P(EveryGuest, RecordsExternalCallsAndTheMemoryTheySee) {
  EXPECT_EQ(why_guest_cannot_start(find_target(GetParam())), "");
  Rig rig(find_target(GetParam()), portable_source);
  EXPECT_EQ(rig.run({0, 1})[0], "1.75");
  const Outcome& outcome = rig.outcomes[1];
  ASSERT_EQ(outcome.ending, Ending::Returned) << outcome.detail;
  ASSERT_EQ(outcome.calls.size(), 1U);
  EXPECT_EQ(outcome.calls[0].arguments,
            (std::vector<uint64_t>{std::bit_cast<uint64_t>(3.0), std::bit_cast<uint32_t>(0.5F),
                                   byte_mask(rig.target.machine.word_size)}));
  const auto as_float = [](uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); };
  EXPECT_EQ(as_float(outcome.results[0]), 1.75F + as_float(outcome.calls[0].results[0]));
  EXPECT_EQ(rig.total(outcome.memory_at_calls), 2U);
  EXPECT_EQ(rig.total(outcome.memory), 3U);
}

TEST_P(EveryGuest, KeepsItsCodeOnlyWhileNoByteOfItChanges) {
  const auto adding = [](int amount) {
    return fmt::format("float f(double x, float y, long n) {{ total += {}; return y; }}", amount);
  };
  Rig three(find_target(GetParam()), adding(3)), five(find_target(GetParam()), adding(5));
  ASSERT_EQ(three.code.bytes.size(), five.code.bytes.size());
  Guest guest(three.target, {});
  for (Rig* rig : {&three, &three, &five, &five, &three}) {
    guest.run(std::array{rig->program({0})});
    EXPECT_EQ(rig->total(rig->outcomes[0].memory), rig == &three ? 4U : 6U);
  }
}

TEST_P(EveryGuest, AFaultOrAHangIsOneRunsOutcome) {
  Rig rig(find_target(GetParam()), portable_source);
  const std::vector<std::string> texts = rig.run({2, 0, 3, 0, 4, 5, 6, 0});
  EXPECT_TRUE(has(texts[0], "a fault: SIGSEGV on the address 0x"));
  EXPECT_TRUE(has(texts[2], "a hang: it was still running"));
  EXPECT_TRUE(has(texts[4], " at f+0x"));
  EXPECT_TRUE(has(texts[5], "at 0x30000000, outside the code"));
  EXPECT_TRUE(has(texts[6], "it called external after the last of its 1 external calls"));
  for (const size_t i : {1, 3, 7}) EXPECT_EQ(texts[i], "1.75");

  rig.code.nil_checks = {static_cast<uint32_t>(std::stoul(texts[0].substr(texts[0].find("f+") + 2), nullptr, 16))};
  EXPECT_EQ(rig.run({2})[0], "panic(nil)");
  EXPECT_EQ(rig.total(rig.outcomes[0].memory), 3U);
}

INSTANTIATE_TEST_SUITE_P(Targets, EveryGuest, testing::ValuesIn(target_names().begin(), target_names().end()),
                         [](const auto& test) { return std::string(test.param); });

// Runs the instructions, then a good run, which must be unharmed.
std::string outcome_of(const std::string& instructions) {
  Rig rig(find_target("amd64"),
          "asm(\".text; .globl f; f: test %edi, %edi; jz 9f; " + instructions + "; 9: movaps %xmm1, %xmm0; ret\");");
  const std::vector<std::string> texts = rig.run({0, 1, 0});
  EXPECT_EQ(texts[0], "0.25");
  EXPECT_EQ(texts[2], "0.25");
  return texts[1];
}

TEST(Guest, HoldsCodeToTheCallingConvention) {
  const std::string call = "mov stub, %eax; call *%rax";
  EXPECT_TRUE(has(outcome_of("mov %ebx, %ebx"), "callee-saved register BX"));
  EXPECT_TRUE(has(outcome_of("ret $8"), "stack pointer moved by 8 bytes"));
  EXPECT_TRUE(has(outcome_of("incb 8(%rsp)"), "its caller's stack"));
  EXPECT_TRUE(has(outcome_of(call), "not aligned to 16 bytes"));
  EXPECT_TRUE(has(outcome_of("xor %esp, %esp; ret"), "SIGSEGV"));
  EXPECT_TRUE(has(outcome_of("1: call 1b"), "SIGSEGV"));
  EXPECT_NE(outcome_of("push %rax; " + call + "; pop %rax"), "0.25");
  EXPECT_NE(outcome_of("push %rax; movss %xmm1, -64(%rsp); " + call + "; movss -64(%rsp), %xmm1; pop %rax"), "0.25");
}

TEST(Guest, SurvivesSystemCalls) {
  EXPECT_TRUE(has(outcome_of("mov $231, %eax; mov $7, %edi; syscall"), "a fault: the guest exited with status 7"));
  EXPECT_TRUE(has(outcome_of("mov $39, %eax; syscall; mov %eax, %edi; mov $9, %esi; mov $62, %eax; syscall"),
                  "died of SIGKILL"));
  // It says that the batch is done.
  EXPECT_TRUE(
      has(outcome_of("push $1; mov %rsp, %rsi; mov $1, %edx; mov $1, %eax; syscall; 1: jmp 1b"), "damaged its guest"));
}

TEST(Guest, CannotTouchFiles) {
  const std::string path = testing::TempDir() + fmt::format("assay-file-{}", getpid());
  const Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC, 0600), "open");
  const Descriptor inheritable(fcntl(file.number(), F_DUPFD, 20), "fcntl");
  const std::string name = "jmp 2f; 1: .asciz \\\"" + path + "\\\"; 2: ";
  const std::string result = "; syscall; cvtsi2ss %eax, %xmm1";
  EXPECT_EQ(outcome_of(name + "lea 1b, %rdi; mov $87, %eax" + result), fmt::format("{}", -ENOSYS));  // unlink
  EXPECT_EQ(outcome_of(name + "lea 1b, %rsi; mov $1, %edx; mov $257, %eax" + result),
            fmt::format("{}", -ENOSYS));  // openat
  EXPECT_EQ(outcome_of(fmt::format("mov ${}, %edi; mov %rsp, %rsi; mov $1, %edx; mov $1, %eax", inheritable.number()) +
                       result),
            fmt::format("{}", -EBADF));
  EXPECT_EQ(std::filesystem::file_size(path), 0U);
  std::filesystem::remove(path);
}

TEST(Guest, DiesWithItsParent) {
  ASSERT_EQ(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
  Rig rig(find_target("mips"), portable_source);
  const pid_t parent = fork();
  if (parent == 0) {
    const GuestImage image(rig.target);
    const GuestProcess process(image);
    Batch batch(rig.target, image.requests(), image.reports());
    const GuestProgram endless = rig.program({3});
    batch.start();
    batch.add(endless, endless.runs[0]);
    batch.finish();
    process.wake();
    _exit(0);
  }
  int status = 0;
  ASSERT_EQ(waitpid(parent, &status, 0), parent);
  ASSERT_GT(wait(&status), 0);  // The orphan is ours.
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) << status;
}

TEST(Guest, NoticesADamagedReport) {
  Rig rig(find_target("mips"), portable_source);
  const GuestImage image(rig.target);
  GuestProcess process(image);
  Batch batch(rig.target, image.requests(), image.reports());
  const GuestProgram program = rig.program({0});
  batch.start();
  batch.add(program, program.runs[0]);
  batch.finish();
  process.wake();
  ASSERT_EQ(process.wait(std::chrono::seconds(60)), GuestProcess::Event::Done);
  EXPECT_TRUE(batch.read_outcome(0));
  ++image.reports()[200];
  EXPECT_FALSE(batch.read_outcome(0));
}

TEST(Guest, NamesThePackageOfAMissingEmulator) {
  Target target = find_target("mips");
  target.emulator = "qemu-absent";
  EXPECT_TRUE(has(why_guest_cannot_start(target),
                  "needs qemu-absent, which is not on the PATH: install the package qemu-user"));
  target.emulator = "qemu-arm";
  EXPECT_TRUE(has(why_guest_cannot_start(target), "the mips guest does not start: it exited with status"));
}

}  // namespace
}  // namespace assay
