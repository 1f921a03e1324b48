// assay run
#include <fmt/core.h>

#include "backend/ir/text.h"
#include "cli/command.h"
#include "cli/shared_options.h"
#include "fuzz/campaign/checker.h"
#include "fuzz/exec/guest.h"

namespace assay {
namespace {

class RunCommand : public Command {
 public:
  void declare(Options& options) override {
    options.text("FILE", path_, "A .ssa file", true);
    options.text("CALL", call_, "A call with Go literals, as on a run line", true);
    options.text("--target", target_, "Compile for this target, and run the code");
    declare_rules(options, rule_paths_);
  }

  Status run() override {
    if (target_.empty() && !rule_paths_.empty())
      throw InputError("--rules needs --target: without it the call is interpreted, and no rule is applied");
    std::vector<const Target*> targets;
    if (!target_.empty()) targets.push_back(&find_target(target_));
    const std::unique_ptr<Module> module = parse_module(store_.read(path_), targets);
    const Target& target = !targets.empty() ? *targets[0] : default_target(*module);
    const Run call = parse_run(*module, {"the call", call_});

    Invocation invocation;
    lay_out_run(*module, call, target.machine, invocation);
    Outcome outcome;
    Interpreter interpreter(target);
    interpreter.load(*module);
    interpreter.run(invocation, outcome, run_line_fuel);
    if (!outcome.finished())
      throw InputError(fmt::format("{} is not a valid run: {}", call_to_string(call), outcome.detail));
    if (!targets.empty()) outcome = run_compiled(target, *module, invocation, outcome);

    fmt::print("{}\n", describe(invocation, target.machine, outcome));
    const std::string unmet = call.results || call.panic ? difference(invocation, target.machine, call, outcome) : "";
    if (!unmet.empty()) fmt::print(stderr, "{}\n", unmet);
    return outcome.finished() && unmet.empty() ? Status::Ok : Status::Finding;
  }

 private:
  Outcome run_compiled(const Target& target, const Module& module, const Invocation& invocation,
                       const Outcome& reference) {
    const Subject subject(target, read_all(store_, rule_paths_));
    Compiler compiler(target, subject.rules);
    std::vector<MachineCode> code;
    try {
      if (subject.broken_routine) throw PassFault(subject.broken_routine->fault);
      for (const Function* f : module.functions()) compiler.compile(*f, code.emplace_back());
    } catch (const PassFault& fault) {
      return {.ending = Ending::Faulted,
              .detail = fmt::format("the compiler crashed in pass \"{}\": {}", fault.pass, fault.what())};
    }
    Outcome outcome;
    const GuestRun run{&invocation, &reference, &outcome};
    const GuestProgram program{&module, code, {&run, 1}};
    Guest(target, subject.runtime).run({&program, 1});
    return outcome;
  }

  SourceStore store_;
  std::string path_, call_, target_;
  std::vector<std::string> rule_paths_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace assay
