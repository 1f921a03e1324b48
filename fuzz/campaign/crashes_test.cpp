// Whatever way a step of the compiler dies or runs away, it becomes a fault and the thread goes on.
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "backend/ir/crash_guard.h"
#include "backend/ir/text.h"

namespace assay {
namespace {

class Crashes : public testing::Test {
 protected:
  void SetUp() override { recover_from_crashes(); }

  template <class Work>
  std::string verdict(std::string_view step, const Work& work) const {
    try {
      run_guarded(step, *module_->functions()[0], work);
      return "survived";
    } catch (const CompilerFault& fault) {
      return fault.what();
    }
  }

  // Twice, since the first must leave the handlers and the signal mask as they were.
  template <class Work>
  void expect_fault(const std::string& cause, const Work& work) const {
    for (int round = 0; round < 2; ++round) {
      const std::string said = verdict(cause, work);
      EXPECT_NE(said.find(cause), std::string::npos) << said;
      EXPECT_EQ(verdict(cause, [] {}), "survived");
    }
  }

  const std::unique_ptr<Module> module_ = parse_module({"test.ssa", "func f()\nb1:\nv1 = InitMem <mem>\nRet v1\n"});
};

int recurse(int depth, bool allocates) {
  const std::vector<int> held(allocates ? 1 : 0);
  const volatile int next = depth + 1;
  return next == 0 ? 0 : recurse(next, allocates) + static_cast<int>(held.size());
}

TEST_F(Crashes, Signals) {
  int* volatile nowhere = nullptr;
  expect_fault("SIGSEGV", [&] { *nowhere = 1; });
  expect_fault("SIGFPE", [] { std::raise(SIGFPE); });
  expect_fault("SIGABRT", [] { std::abort(); });
  expect_fault("trapped", [] { __builtin_trap(); });
}

TEST_F(Crashes, StackOverflowOnAnyThread) {
  for (const bool allocates : {false, true}) {
    const auto overflow = [&] { expect_fault("overflows the stack", [&] { recurse(0, allocates); }); };
    overflow();
    std::thread(overflow).join();
  }
}

TEST_F(Crashes, Exceptions) {
  expect_fault("raised an exception", [] { throw std::out_of_range("an index"); });
  EXPECT_THROW(verdict("input", [] { throw InputError("the user's to fix"); }), InputError);
}

TEST_F(Crashes, EndlessLoops) {
  const volatile bool forever = true;
  expect_fault("does not end", [&] {
    while (forever) continue;
  });
  // Most ticks land in malloc, whose lock the allocations that follow need.
  for (int round = 0; round < 20; ++round) {
    const std::string said = verdict("does not end", [&] {
      while (forever) std::free(std::malloc(100'000));
    });
    EXPECT_NE(said.find("does not end"), std::string::npos) << said;
  }
}

TEST_F(Crashes, RunawayAllocationGivesItsMemoryBack) {
  for (int round = 0; round < 100; ++round) {
    const std::string said = verdict("greedy", [] {
      std::vector<std::string> hoard;
      while (hoard.size() != SIZE_MAX) hoard.emplace_back(100'000, 'x');
    });
    EXPECT_NE(said.find("runs away"), std::string::npos) << said;
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  EXPECT_LT(usage.ru_maxrss, 1 << 20);  // Kilobytes.
}

TEST_F(Crashes, SharedWorkIsNotCounted) {
  std::string kept;
  EXPECT_NE(verdict("shared", [&] { kept.resize(size_t{1} << 40); }), "survived");  // Now it is suspect.
  const std::string said = verdict("shared", [&] {
    const Uninterrupted shared;
    kept.resize(size_t{16} << 20);
    for (const std::clock_t end = std::clock() + CLOCKS_PER_SEC / 20; std::clock() < end;) {
      for (volatile int i = 0; i < 100'000;) i = i + 1;
    }
  });
  EXPECT_EQ(said, "survived");
}

TEST_F(Crashes, OneOutsideAStepStillEndsTheProgram) {
  EXPECT_EXIT(std::raise(SIGSEGV), testing::KilledBySignal(SIGSEGV), "");
}

}  // namespace
}  // namespace assay
