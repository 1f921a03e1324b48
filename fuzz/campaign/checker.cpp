// Checks a batch of modules on each subject.
#include "fuzz/campaign/checker.h"

#include <fmt/core.h>

#include <utility>

#include "backend/ir/text.h"
#include "fuzz/campaign/interpreter_view.h"
#include "fuzz/campaign/rewritten_runs.h"
#include "fuzz/campaign/scrutiny.h"
#include "fuzz/exec/guest.h"
#include "oracle/interp/barrier_log.h"
#include "oracle/validate/pipeline_steps.h"

namespace assay {
namespace {

// Runs are made in slices of about this much memory, however many there are.
constexpr size_t slice_bytes = size_t{4} << 20;
constexpr size_t slice_runs = 4096;

bool is_for(const Module& module, const Subject& subject) {
  return module.target == nullptr || module.target == &subject.target;
}

Finding::Kind kind_of(Ending ending) {
  if (ending == Ending::Faulted) return Finding::Kind::Fault;
  return ending == Ending::Hung ? Finding::Kind::Hang : Finding::Kind::Miscompile;
}

}  // namespace

struct Checker::Lane {
  explicit Lane(const Subject& lane_subject)
      : subject(lane_subject), compiler(subject.target, subject.rules), interpreter(subject.target) {
    // Straight after the user's rules, before a later pass can hide what they did; and after the last generic
    // optimisation.
    for (const std::string_view pass : subject.edited_passes) rewritten_runs.emplace_back(subject, pass);
    rewritten_runs.emplace_back(subject, "division");
  }

  const Subject& subject;
  Compiler compiler;
  Scrutiny scrutiny;
  Interpreter interpreter;
  std::optional<Guest> guest;
  std::deque<RewrittenRuns> rewritten_runs;
  std::optional<PipelineSteps> steps;

  struct Compiled {
    std::vector<MachineCode> code;      // Only grows, so that its storage is kept.
    bool absent = false;                // The compiler crashed, or the module is another target's.
    std::vector<bool> checked, failed;  // By symbol.
  };
  std::vector<Compiled> jobs;
};

// One run.
struct Checker::Slot {
  size_t job = 0;
  const Run* run = nullptr;
  Invocation invocation;
  Outcome reference;
  Outcome outcome;
  // A run that writes pointers is made again, with the write barrier on.
  Invocation barrier_invocation;
  Outcome barrier_outcome;
};

Checker::Checker(const Subjects& subjects) {
  for (const Subject& subject : subjects) lanes_.push_back(std::make_unique<Lane>(subject));
  std::ranges::sort(lanes_, {}, [](const auto& lane) {
    return std::pair(interpreter_view(lane->subject.target), lane->subject.target.name());
  });
}

Checker::Checker(const Subject& subject) : is_second_look_(true) {
  lanes_.emplace_back(std::make_unique<Lane>(subject))->compiler.gates().silent = true;
}

Checker::~Checker() = default;

void Checker::for_each_rewriter(const std::function<void(const Subject&, const Rewriter&)>& visit) const {
  for (const auto& lane : lanes_) visit(lane->subject, lane->compiler.rewriter());
}

Tally Checker::check(std::span<const Job> jobs) {
  Tally tally;
  for (const auto& lane : lanes_) compile(*lane, jobs, tally);
  const bool portable = std::ranges::all_of(jobs, [](const Job& job) { return job.module->target == nullptr; });
  for (auto first = lanes_.begin(); first != lanes_.end();) {
    const auto last = std::find_if(first + 1, lanes_.end(), [&](const auto& lane) {
      return !portable || interpreter_view(lane->subject.target) != interpreter_view((*first)->subject.target);
    });
    for (size_t job = 0, run = 0; job < jobs.size();) {
      const size_t count = interpret(**first, jobs, job, run);
      for (auto lane = first; lane != last; ++lane) execute(**lane, jobs, std::span(slots_).first(count), tally);
    }
    first = last;
  }
  std::ranges::sort(tally.failures, {}, [](const Failure& failure) {
    return std::tuple(failure.job, failure.function->symbol->index, failure.subject->target.name(), failure.run);
  });
  return tally;
}

void Checker::compile(Lane& lane, std::span<const Job> jobs, Tally& tally) {
  lane.jobs.resize(std::max(lane.jobs.size(), jobs.size()));
  for (RewrittenRuns& runs : lane.rewritten_runs) runs.forget();
  const auto report = [&](size_t job, const Function* f, const PassFault& fault) {
    tally.failures.push_back(
        {job, &lane.subject, Finding::Kind::Crash, f, nullptr, std::string(fault.pass), fault.what()});
  };
  const std::optional<Subject::BrokenRoutine>& broken = lane.subject.broken_routine;
  if (broken && !is_second_look_ && !jobs.empty()) report(0, broken->function, broken->fault);
  for (size_t job = 0; job < jobs.size(); ++job) {
    const Module& module = *jobs[job].module;
    Lane::Compiled& compiled = lane.jobs[job];
    compiled.code.resize(std::max(compiled.code.size(), module.functions().size()));
    compiled.absent = !is_for(module, lane.subject);
    if (compiled.absent) continue;
    compiled.checked.assign(module.symbols().size(), false);
    compiled.failed = compiled.checked;
    compiled.absent = broken.has_value();
    for (size_t i = 0; i < module.functions().size(); ++i) {
      try {
        lane.scrutiny.compile(lane.compiler, *module.functions()[i], compiled.code[i], jobs[job].verify);
        if (on_encoded) on_encoded(lane.compiler.function());
      } catch (const PassFault& fault) {
        compiled.absent = true;
        report(job, module.functions()[i], fault);
      }
    }
  }
}

// Fills slots from run `run` of job `job` on, and moves those past them.
size_t Checker::interpret(Lane& lane, std::span<const Job> jobs, size_t& job, size_t& run) {
  size_t count = 0;
  for (size_t bytes = 0; job < jobs.size(); ++job, run = 0) {
    const Module& module = *jobs[job].module;
    if (!is_for(module, lane.subject)) continue;
    if (run == 0) lane.interpreter.load(module);
    for (; run < jobs[job].runs.size(); ++run) {
      if (count == slice_runs || bytes > slice_bytes) return count;
      if (count == slots_.size()) slots_.emplace_back();
      Slot& slot = slots_[count++];
      slot.job = job;
      slot.run = &jobs[job].runs[run];
      const Slot* previous = count > 1 && slots_[count - 2].job == job ? &slots_[count - 2] : nullptr;
      lay_out_run(module, *slot.run, lane.subject.target.machine, slot.invocation,
                  previous != nullptr ? &previous->invocation : nullptr);
      lane.interpreter.run(slot.invocation, slot.reference,
                           slot.run->position.line != 0 ? run_line_fuel : jobs[job].fuel);
      if (slot.reference.wrote_pointers) {
        turn_barrier_on(slot.invocation, lane.subject.target.machine, slot.barrier_invocation);
        bytes += slot.barrier_invocation.memory.size();
      }
      bytes += slot.invocation.memory.size() + slot.reference.calls.size() * sizeof(ExternalCall);
    }
  }
  return count;
}

void Checker::execute(Lane& lane, std::span<const Job> jobs, std::span<Slot> slots, Tally& tally) {
  std::vector<GuestRun> runs;
  runs.reserve(2 * slots.size());  // Programs point into it.
  std::vector<GuestProgram> programs;
  size_t last_job = SIZE_MAX;
  for (Slot& slot : slots) {
    if (!slot.reference.finished() || lane.jobs[slot.job].absent) continue;
    runs.push_back({&slot.invocation, &slot.reference, &slot.outcome});
    if (std::exchange(last_job, slot.job) != slot.job) {
      const Module* module = jobs[slot.job].module;
      programs.push_back(
          {module, std::span(lane.jobs[slot.job].code).first(module->functions().size()), {&runs.back(), 0}});
    }
    if (slot.reference.wrote_pointers)
      runs.push_back({&slot.barrier_invocation, &slot.reference, &slot.barrier_outcome});
    programs.back().runs = {programs.back().runs.data(), runs.data() + runs.size()};
  }
  if (!programs.empty()) {
    if (!lane.guest) lane.guest.emplace(lane.subject.target, lane.subject.runtime);
    lane.guest->run(programs);
  }
  for (Slot& slot : slots) judge(lane, jobs[slot.job], slot, tally);
}

void Checker::judge(Lane& lane, const Job& job, Slot& slot, Tally& tally) {
  Lane::Compiled& compiled = lane.jobs[slot.job];
  if (compiled.absent) return;
  if (!slot.reference.finished()) {
    ++(slot.reference.ending == Ending::Invalid ? tally.runs.invalid : tally.runs.out_of_fuel);
    tally.skips.push_back({slot.run, &lane.subject, slot.reference.detail});
    return;
  }
  const Symbol* function = slot.run->function;
  ++tally.runs.compared;
  tally.runs.panicked += slot.reference.ending == Ending::Panicked;
  if (!compiled.checked[function->index]) tally.checks.push_back({&lane.subject, function});
  compiled.checked[function->index] = true;
  if (compiled.failed[function->index]) return;

  const Machine& machine = lane.subject.target.machine;
  Finding::Kind kind = Finding::Kind::Expectation;
  std::string detail;
  if (slot.run->results || slot.run->panic) detail = difference(slot.invocation, machine, *slot.run, slot.reference);
  if (detail.empty()) {
    kind = kind_of(slot.outcome.ending);
    detail = difference(slot.invocation, machine, slot.reference, slot.outcome);
    if (detail.empty() && slot.reference.wrote_pointers) {
      kind = kind_of(slot.barrier_outcome.ending);
      detail = difference_with_barrier(slot.invocation, machine, slot.reference, slot.barrier_outcome);
    }
    for (RewrittenRuns& runs : lane.rewritten_runs) {
      if (detail.empty() && job.verify) detail = runs.difference(*job.module, slot.invocation, slot.reference);
    }
    if (detail.empty() && slot.run == job.traced) {
      if (!lane.steps) lane.steps.emplace(lane.subject.target, lane.subject.rules);
      detail = lane.steps->first_difference(*slot.run);
    }
    compiled.failed[function->index] = !detail.empty();
  }
  if (detail.empty()) return;
  tally.failures.push_back({slot.job, &lane.subject, kind, function->body, slot.run, "",
                            fmt::format("{}: {}", call_to_string(*slot.run), detail)});
}

}  // namespace assay
