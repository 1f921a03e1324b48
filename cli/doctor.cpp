// assay doctor
#include <fmt/core.h>
#include <z3.h>

#include "backend/ir/text.h"
#include "cli/command.h"
#include "fuzz/campaign/checker.h"
#include "fuzz/engines/driver/engine_programs.h"
#include "oracle/smt/cvc5.h"

namespace assay {
namespace {

constexpr SourceFile probe{"probe.ssa", R"(
func negate(x int64) int64
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int64> {x}
    v3 = Neg64 <int64> v2
    v4 = MakeResult <int64,mem> v3 v1
    Ret v4
run negate(42) == -42
)"};

// Empty if code for the target runs and gives the right answer.
std::string problem_with(const Target& target, const Module& module) try {
  Subjects subjects;
  subjects.emplace_back(target, std::span<const SourceFile>());
  const Job job{&module, module.runs};
  const Tally tally = Checker(subjects).check({&job, 1});
  return tally.failures.empty() ? "" : tally.failures[0].detail;
} catch (const InputError& error) {
  return error.what();
}

class DoctorCommand : public Command {
 public:
  void declare(Options& /*options*/) override {}

  Status run() override {
    const std::unique_ptr<Module> module = parse_module(probe);
    std::string problems;
    for (const std::string_view name : target_names()) {
      const std::string problem = problem_with(find_target(name), *module);
      fmt::print("target {:9} {}\n", name, problem.empty() ? "ok" : "cannot run");
      if (!problem.empty()) problems += fmt::format("{}{}: {}", problems.empty() ? "" : "\n", name, problem);
    }
    const std::string cvc5 = find_cvc5();
    fmt::print("solver z3        ok, {}\n", Z3_get_full_version());
    fmt::print("solver cvc5      {}\n", cvc5.empty() ? "not found; optional, from the package cvc5" : "ok, " + cvc5);
    for (const std::string_view name : engine_names)
      fmt::print("engine {:9} {}\n", name, describe_readiness(find_engine(name)));
    std::fflush(stdout);
    if (!problems.empty()) throw InputError(problems);
    return Status::Ok;
  }
};

}  // namespace

std::unique_ptr<Command> make_doctor_command() { return std::make_unique<DoctorCommand>(); }

}  // namespace assay
