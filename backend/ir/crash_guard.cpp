// Recovers in process, by jumping from a signal handler back to the start of the step. A handler can reach only
// globals.
//
// Each thread has a timer on its own CPU time, so load cannot trip it and a step costs no system call. A step that has
// once run away on a thread gets far tighter limits there, since reducing its case makes it run away hundreds of times.
#include "backend/ir/crash_guard.h"

#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <ctime>
#include <mutex>

#include "backend/ir/function.h"
#include "backend/source/source.h"

// NOLINTBEGIN(readability-identifier-naming): the linker and the engines name these.
extern "C" const char __executable_start[], etext[];
extern "C" [[gnu::weak]] int LLVMFuzzerTestOneInput(const uint8_t*, size_t);
// NOLINTEND(readability-identifier-naming)

namespace assay {
namespace {

struct Limits {
  uint64_t tick_microseconds;
  uint64_t microseconds, microseconds_for_each_value;
  uint64_t bytes, bytes_for_each_value;
};
// A pass takes well under a microsecond and a kilobyte for each value.
constexpr Limits patient{100'000, 500'000, 200, uint64_t{256} << 20, 4096};
constexpr Limits strict{4'000, 4'000, 20, uint64_t{1} << 20, 4096};
constexpr uintptr_t max_stack_bytes = uintptr_t{1} << 20;

// What comes before the colon tells one failure from another.
constexpr const char* endless = "the pass runs away: it does not end";
constexpr const char* greedy = "the pass runs away: it allocates without end";
constexpr const char* too_deep = "the pass runs away: it overflows the stack";

struct FatalSignal {
  int number;
  const char* cause;
};
constexpr FatalSignal fatal_signals[] = {{SIGSEGV, "the pass touched a bad address (SIGSEGV)"},
                                         {SIGBUS, "the pass touched a bad address (SIGBUS)"},
                                         {SIGFPE, "the pass divided by zero (SIGFPE)"},
                                         {SIGILL, "the pass trapped (SIGILL)"},
                                         {SIGTRAP, "the pass trapped (SIGTRAP)"},
                                         {SIGABRT, "the pass aborted (SIGABRT)"}};
constexpr int tick_signal = SIGVTALRM;

struct Step {
  std::string_view name;
  const Function* function;
  Step* outer;
  int64_t microseconds_left;
  uint64_t bytes_left;
  const char* volatile cause;  // Why it was abandoned.
  sigjmp_buf start;

  // A step lives on the stack, just above its work.
  bool is_overflowed_at(uintptr_t stack) const { return reinterpret_cast<uintptr_t>(this) > stack + max_stack_bytes; }
};

constinit std::atomic<bool> is_recovering = false;
constinit thread_local Step* running = nullptr;
constinit thread_local uint64_t tick_microseconds = 0;

class RunawayAllocation : public std::bad_alloc {
 public:
  explicit RunawayAllocation(const char* why) : cause(why) {}
  const char* cause;
};

// A thread's timer, and the stack on which it can still take a signal when its own is full.
class Watch {
 public:
  Watch() : signal_stack_(std::make_unique_for_overwrite<char[]>(signal_stack_bytes)) {
    const stack_t stack{.ss_sp = signal_stack_.get(), .ss_size = signal_stack_bytes};
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = tick_signal;
    event._sigev_un._tid = gettid();
    if (sigaltstack(&stack, nullptr) != 0 || timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) != 0) {
      throw InputError("cannot start the timer that watches the compiler");
    }
    tick_every(patient.tick_microseconds);
  }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() {
    timer_delete(timer_);
    const stack_t none{.ss_flags = SS_DISABLE};
    sigaltstack(&none, nullptr);
  }

  const Limits& limits_for(std::string_view step) const {
    return std::ranges::count(runaways_, step) != 0 ? strict : patient;
  }

  void note_runaway(std::string_view step) {
    if (&limits_for(step) == &strict) return;
    runaways_.emplace_back(step);
    tick_every(strict.tick_microseconds);
  }

 private:
  static constexpr size_t signal_stack_bytes = size_t{128} << 10;

  void tick_every(uint64_t microseconds) const {
    const timespec period{0, static_cast<long>(microseconds * 1000)};
    const itimerspec setting{period, period};
    timer_settime(timer_, 0, &setting, nullptr);
    tick_microseconds = microseconds;
  }

  std::unique_ptr<char[]> signal_stack_;
  timer_t timer_{};
  std::vector<std::string> runaways_;
};

struct Interrupted {
  uintptr_t instruction, stack;
};

Interrupted place_of(const void* context) {
  const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
#ifdef __aarch64__
  return {machine.pc, machine.sp};
#else
  return {static_cast<uintptr_t>(machine.gregs[REG_RIP]), static_cast<uintptr_t>(machine.gregs[REG_RSP])};
#endif
}

[[noreturn]] void abandon(const char* cause) {
  running->cause = cause;
  siglongjmp(running->start, 1);
}

void on_tick(int /*signal*/, siginfo_t* /*information*/, void* context) {
  if (running == nullptr || Uninterrupted::is_active()) return;
  running->microseconds_left -= static_cast<int64_t>(tick_microseconds);
  // A library may hold a lock, as malloc does, so the jump waits for a tick in the program's own code.
  const uintptr_t instruction = place_of(context).instruction;
  const bool is_own = instruction >= reinterpret_cast<uintptr_t>(__executable_start) &&
                      instruction < reinterpret_cast<uintptr_t>(etext);
  if (running->microseconds_left < 0 && is_own) abandon(endless);
}

void on_fatal_signal(int number, siginfo_t* /*information*/, void* context) {
  if (running != nullptr) {
    const char* cause = std::ranges::find(fatal_signals, number, &FatalSignal::number)->cause;
    if (!Uninterrupted::is_active()) abandon(running->is_overflowed_at(place_of(context).stack) ? too_deep : cause);
    for (const std::string_view part : std::initializer_list<std::string_view>{
             "cannot recover from a crash in \"", running->name, "\", on ", running->function->symbol->name, "\n"}) {
      if (write(STDERR_FILENO, part.data(), part.size()) < 0) break;
    }
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

bool is_handled(int number) {
  struct sigaction action{};
  return sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL;
}

void handle(int number, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  // Nothing is blocked in a handler, so a jump out of one need not restore the mask, nor a step save it.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  sigaction(number, &action, nullptr);
}

// Returns the cause if the step was abandoned, and otherwise null.
const char* run_watched(std::string_view name, const Function& f, const Limits& limits, void (*work)(const void*),
                        const void* argument) {
  Step step;  // Its jump buffer is too large to clear for every pass.
  step.name = name;
  step.function = &f;
  step.outer = running;
  // The first tick may come at once.
  step.microseconds_left = static_cast<int64_t>(tick_microseconds + limits.microseconds +
                                                limits.microseconds_for_each_value * f.value_limit());
  step.bytes_left = limits.bytes + limits.bytes_for_each_value * f.value_limit();
  step.cause = nullptr;
  const std::unique_ptr<Step, void (*)(Step*)> leave(&step, [](Step* left) { running = left->outer; });
  if (sigsetjmp(step.start, 0) != 0) return step.cause;
  running = &step;
  try {
    work(argument);
  } catch (const RunawayAllocation& runaway) {
    return runaway.cause;
  }
  return nullptr;
}

}  // namespace

void recover_from_crashes() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (LLVMFuzzerTestOneInput != nullptr || is_handled(tick_signal)) return;
    if (std::ranges::any_of(fatal_signals, is_handled, &FatalSignal::number)) return;
    for (const FatalSignal& signal : fatal_signals) handle(signal.number, on_fatal_signal);
    handle(tick_signal, on_tick);
    is_recovering = true;
  });
}

void run_guarded(std::string_view step, const Function& f, void (*work)(const void*), const void* argument) try {
  if (!is_recovering.load(std::memory_order_relaxed)) return work(argument);
  thread_local Watch watch;
  const char* cause = run_watched(step, f, watch.limits_for(step), work, argument);
  if (cause == nullptr) return;
  if (cause == endless || cause == greedy) watch.note_runaway(step);
  throw CompilerFault(cause);
} catch (const CompilerFault&) {
  throw;
} catch (const InputError&) {
  throw;
} catch (const std::exception& error) {
  throw CompilerFault(std::string("the pass raised an exception: ") + error.what());
}

void charge_allocation(size_t bytes) {
  if (running == nullptr || Uninterrupted::is_active()) return;
  // Or else a recursion that allocates would overflow inside malloc, which cannot be left.
  if (running->is_overflowed_at(reinterpret_cast<uintptr_t>(__builtin_frame_address(0)))) {
    throw RunawayAllocation(too_deep);
  }
  if (bytes > running->bytes_left) throw RunawayAllocation(greedy);
  running->bytes_left -= bytes;
}

}  // namespace assay
