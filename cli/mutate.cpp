// assay mutate
#include <fmt/core.h>

#include "backend/source/threads.h"
#include "cli/command.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "fuzz/mutate/score.h"

namespace assay {
namespace {

class MutateCommand : public Command {
 public:
  void declare(Options& options) override {
    options.number("--count", count_, 1, 100'000, "How many wrong mutants to hunt (default: 300)");
    options.number("--seed", seed_, 0, UINT64_MAX, "Chooses the mutants and the programs (default: 1)");
    options.duration("--time", seconds_, "The CPU time that the fuzzer gets for each mutant (default: 10s)");
    options.list("--set", sample_.sets, "Only the rules in these folders or files, such as division,mips/late");
    declare_jobs(options, jobs_);
    options.flag("--no-rule-direction", undirected_, "Do not plant the matches of rules, the mutant's or any other");
    options.flag("--no-solver-inputs", unsolved_, "Aim at the mutant, but ask the solver for no constants or inputs");
    options.text("--engine", hunt_.engine, "Hunt with libfuzzer or afl instead of the generator alone");
    options.path("--out", out_, PathUse::Folder, "Where the survivors' files go (default: assay-out)");
    options.flag("--json", json_, "Print one JSON object");
  }

  Status run() override {
    sample_.seed = hunt_.seed = seed_.value_or(hunt_.seed);
    sample_.count = count_.value_or(sample_.count);
    sample_.jobs = jobs_.value_or(default_jobs());
    hunt_.seconds = seconds_.value_or(hunt_.seconds);
    hunt_.directed = !undirected_;
    hunt_.asks_solver = !unsolved_;
    if (!out_.empty()) hunt_.folder = out_;
    if (json_) log_matches_to_standard_error();

    prepare_hunts(hunt_);
    show_progress_line("drawing mutants");
    Sample sample = sample_mutants(sample_);
    const size_t total = sample.mutants.size();
    if (total == 0) throw InputError("these rules have no wrong mutant");
    const Score score = hunt_all(std::move(sample), hunt_, sample_.jobs, [&](size_t hunted, size_t killed) {
      show_progress_line(fmt::format("{} of {} mutants hunted, {} killed", hunted, total, killed));
    });
    show_progress_line("");
    fmt::print("{}", json_ ? to_json(score) : to_text(score));
    return Status::Ok;
  }

 private:
  SampleOptions sample_;
  HuntOptions hunt_;
  std::optional<uint64_t> count_, seed_, jobs_;
  std::optional<double> seconds_;
  std::string out_;
  bool undirected_ = false, unsolved_ = false, json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_mutate_command() { return std::make_unique<MutateCommand>(); }

}  // namespace assay
