// Feeds batches to a guest's process, watches it, and replaces it when it dies, hangs or has grown.
#include "fuzz/exec/guest.h"

#include <fmt/core.h>

#include "fuzz/exec/batch.h"
#include "fuzz/exec/process.h"

namespace assay {
namespace {

using namespace std::chrono_literals;

// QEMU never frees its translations.
constexpr uint64_t code_bytes_per_process = 8 << 20;
constexpr auto poll_interval = 10ms;
// A guest that gets no CPU time at all for this many polls in a row is blocked in a system call.
constexpr int idle_poll_limit = 300;

struct Failure {
  Ending ending;
  std::string detail;
};

}  // namespace

struct Guest::State {
  State(const Target& guest_target, std::span<const MachineCode> runtime_code)
      : target(guest_target), runtime(runtime_code), image(guest_target) {}

  void start() {
    process.reset();
    process.emplace(image);
    batch.emplace(target, image.requests(), image.reports());
    batch->write_runtime(runtime);
    if (const std::optional<Failure> failure = exchange()) {
      throw InputError(fmt::format("the {} guest does not start: {}", target.name(), failure->detail));
    }
    code_bytes = 0;
  }

  // Has the guest make the batch's runs. After a failure there is no process.
  std::optional<Failure> exchange() {
    process->wake();
    std::optional<size_t> watched;  // The run that was in progress at the last poll.
    std::chrono::nanoseconds watched_since{}, last_time{};
    for (int idle_polls = 0; idle_polls < idle_poll_limit;) {
      const GuestProcess::Event event = process->wait(poll_interval);
      if (event == GuestProcess::Event::Done) return std::nullopt;
      if (event == GuestProcess::Event::Broken) return stop(Ending::Faulted, "the guest " + process->end());
      const std::chrono::nanoseconds time = process->cpu_time();
      idle_polls = time == std::exchange(last_time, time) ? idle_polls + 1 : 0;
      size_t current = watched.value_or(0);
      while (current < batch->size() && batch->is_reported(current)) ++current;
      if (std::exchange(watched, current) != current) watched_since = time;
      const std::chrono::nanoseconds limit = current < batch->size() ? batch->time_limit(current) : 1s;
      if (time - watched_since > limit) {
        return stop(Ending::Hung, fmt::format("it was still running after {} ms of CPU time", limit / 1ms));
      }
    }
    return stop(Ending::Hung, "it is blocked in a system call");
  }

  Failure stop(Ending ending, std::string detail) {
    process.reset();
    return {ending, std::move(detail)};
  }

  // Makes some runs from the front of the list, and returns how many. A run is blamed for a hang, a death or a damaged
  // report only when it was alone in a new process; so one that suffered from another run, or from the machine, is
  // simply made again.
  size_t run_some(std::span<const std::pair<const GuestProgram*, const GuestRun*>> runs) {
    const bool alone = std::exchange(suspect_next, false);
    if (!process || code_bytes > code_bytes_per_process) start();
    batch->start();
    for (const auto& [program, run] : runs.first(alone ? 1 : runs.size())) {
      if (!batch->add(*program, *run)) break;
    }
    batch->finish();
    code_bytes += batch->code_bytes();
    std::optional<Failure> failure = exchange();
    size_t count = 0;
    while (count < batch->size() && batch->read_outcome(count)) ++count;
    if (count == batch->size()) return count;

    if (!failure) failure = stop(Ending::Faulted, "it damaged its guest");
    // After a run that is to blame, the next of the same program is likely to be too.
    suspect_next = !alone || (runs.size() > 1 && runs[1].first == runs[0].first);
    if (!alone) return count;
    Outcome& outcome = *runs.front().second->outcome;
    outcome.clear();
    outcome.ending = failure->ending;
    outcome.detail = failure->detail;
    return 1;
  }

  const Target& target;
  std::span<const MachineCode> runtime;
  GuestImage image;
  std::optional<GuestProcess> process;
  std::optional<Batch> batch;
  uint64_t code_bytes = 0;  // That this process has been given.
  bool suspect_next = false;
  std::vector<std::pair<const GuestProgram*, const GuestRun*>> pending;
};

Guest::Guest(const Target& target, std::span<const MachineCode> runtime)
    : state_(std::make_unique<State>(target, runtime)) {}

Guest::~Guest() = default;

void Guest::run(std::span<const GuestProgram> programs) {
  state_->pending.clear();
  for (const GuestProgram& program : programs) {
    for (const GuestRun& run : program.runs) state_->pending.emplace_back(&program, &run);
  }
  for (std::span rest(state_->pending); !rest.empty();) rest = rest.subspan(state_->run_some(rest));
}

std::string why_guest_cannot_start(const Target& target) {
  try {
    const GuestImage image(target);
    const GuestProcess process(image);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace assay
