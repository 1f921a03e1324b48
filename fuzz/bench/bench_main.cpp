// The measurements of ci/bench that no subcommand can make. Prints CPU seconds.
//     assay_bench load|compile|floor TARGET SEED COUNT SIZE
#include <fmt/core.h>
#include <sys/resource.h>

#include <random>

#include "backend/builder/function_builder.h"
#include "backend/builder/loaded_module.h"
#include "fuzz/campaign/subject.h"
#include "fuzz/exec/guest.h"
#include "fuzz/gen/generator.h"
#include "fuzz/gen/rule_direction.h"
#include "fuzz/gen/solver_inputs.h"
#include "oracle/interp/interpreter.h"

namespace assay {
namespace {

struct Workload {
  const Target& target;
  uint64_t seed, count;
  uint32_t size;
};

double cpu_seconds(int whose) {
  rusage usage{};
  getrusage(whose, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

// The programs that `assay fuzz` checks.
std::deque<Module> generate(const Workload& work) {
  const RuleDirection direction({}, ask_solver);
  Generator generator({.size = work.size, .direction = &direction});
  std::deque<Module> modules(work.count);
  for (uint64_t i = 0; i < work.count; ++i) generator.generate(work.seed, i, modules[i]);
  return modules;
}

// A front end's whole path, for the host: builds functions of arithmetic, loads them, and calls each.
double build_and_load(const Workload& work) {
  constexpr Op ops[] = {Op::Add64, Op::Sub64, Op::Mul64, Op::Xor64};
  constexpr uint64_t argument = 0x9e3779b97f4a7c15;
  std::mt19937_64 random(work.seed);
  const double start = cpu_seconds(RUSAGE_SELF);
  Module module;
  std::vector<uint64_t> expected;
  for (uint64_t i = 0; i < work.count; ++i) {
    FunctionBuilder f(module, fmt::format("f{}", i), {{"x", types::uint64}}, {types::uint64});
    const auto constant = static_cast<uint32_t>(random());
    std::vector<std::pair<Value*, uint64_t>> made{{f.integer(types::uint64, constant), constant},
                                                  {f.parameter(0), argument}};
    while (made.size() < work.size) {
      const auto [left, x] = made.back();
      const auto [right, y] = made[made.size() - 2 - random() % std::min<size_t>(made.size() - 1, 8)];
      const size_t op = random() % std::size(ops);
      made.emplace_back(f.add(ops[op], types::uint64, {left, right}), std::array{x + y, x - y, x * y, x ^ y}[op]);
    }
    f.return_({made.back().first});
    f.finish();
    expected.push_back(made.back().second);
  }
  const LoadedModule loaded(module);
  for (uint64_t i = 0; i < work.count; ++i) {
    if (loaded.find<uint64_t(uint64_t)>(fmt::format("f{}", i))(argument) != expected[i])
      throw std::runtime_error(fmt::format("f{} gives a wrong result", i));
  }
  return cpu_seconds(RUSAGE_SELF) - start;
}

// From IR in memory to machine code, loading the rules included.
double compile_in_memory(const Workload& work) {
  const std::deque<Module> modules = generate(work);
  const double start = cpu_seconds(RUSAGE_SELF);
  const RuleBook rules(work.target, {});
  Compiler compiler(work.target, rules);
  MachineCode code;
  for (const Module& module : modules) {
    for (const Function* f : module.functions()) compiler.compile(*f, code);
  }
  return cpu_seconds(RUSAGE_SELF) - start;
}

// What the guest's process alone spends on fresh code, which was compiled and interpreted beforehand.
double run_in_guest(const Workload& work) {
  struct Prepared {
    std::vector<MachineCode> code;
    std::deque<Invocation> invocations;
    std::deque<Outcome> references;
    std::vector<GuestRun> runs;
  };
  const Subject subject(work.target, {});
  Compiler compiler(work.target, subject.rules);
  Interpreter interpreter(work.target);
  const std::deque<Module> modules = generate(work);
  std::deque<Prepared> prepared;
  std::deque<Outcome> outcomes;
  std::vector<GuestProgram> programs;
  for (const Module& module : modules) {
    Prepared& program = prepared.emplace_back();
    for (const Function* f : module.functions()) compiler.compile(*f, program.code.emplace_back());
    interpreter.load(module);
    for (const Run& run : module.runs) {
      Invocation& invocation = program.invocations.emplace_back();
      Outcome& reference = program.references.emplace_back();
      lay_out_run(module, run, work.target.machine, invocation);
      interpreter.run(invocation, reference);
      if (reference.finished()) program.runs.push_back({&invocation, &reference, &outcomes.emplace_back()});
    }
    programs.push_back({&module, program.code, program.runs});
  }
  const double start = cpu_seconds(RUSAGE_CHILDREN);
  Guest(work.target, subject.runtime).run(programs);
  if (!std::ranges::all_of(outcomes, &Outcome::finished)) throw std::runtime_error("a run did not finish");
  return cpu_seconds(RUSAGE_CHILDREN) - start;
}

}  // namespace
}  // namespace assay

int main(int argc, char** argv) try {
  using namespace assay;
  const std::map<std::string_view, double (*)(const Workload&)> modes = {
      {"load", build_and_load}, {"compile", compile_in_memory}, {"floor", run_in_guest}};
  if (argc != 6 || !modes.contains(argv[1]))
    throw InputError("usage: assay_bench load|compile|floor TARGET SEED COUNT SIZE");
  const Workload work{find_target(argv[2]), std::stoull(argv[3]), std::stoull(argv[4]),
                      static_cast<uint32_t>(std::stoul(argv[5]))};
  fmt::print("{:.6f}\n", modes.at(argv[1])(work));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
