// Compiles and interprets a program for one target.
#include "fuzz/engines/workbench.h"

#include <fmt/core.h>

#include "backend/ir/text.h"
#include "backend/ir/verifier.h"
#include "fuzz/engines/feedback.h"
#include "fuzz/engines/program.h"
#include "fuzz/engines/settings.h"

namespace assay {

Workbench::Workbench(const Subject& subject, size_t first_rule_counter)
    : subject_(subject),
      first_rule_counter_(first_rule_counter),
      compiler_(subject.target, subject.rules),
      before_(subject.target),
      after_(subject.target) {
  compiler_.gates().silent = true;
}

void Workbench::note_rules() { take_rule_counts(compiler_.rewriter().fired, first_rule_counter_); }

void Workbench::compile(const Module& program, size_t last_pass, bool closely) {
  bodies_.clear();
  storage_.resize(std::max(storage_.size(), program.functions().size()));
  for (const Function* f : program.functions()) {
    Function& body = storage_[bodies_.size()];
    body.copy_from(compiler_.run_passes(*f, {.verify_each_pass = closely, .stop_after = last_pass}));
    if (const std::optional<CompilerFault> fault = find_fault(body))
      throw PassFault(pipeline()[last_pass].name, describe(*fault));
    if (last_pass + 1 == pipeline().size()) compiler_.encode(code_);
    bodies_.push_back(&body);
  }
  note_rules();
}

void Workbench::finish_closely() {
  for (const Function* body : bodies_) scrutiny_.compile(compiler_, *body, code_, true);
  note_rules();
}

std::string Workbench::difference(const Module& program) {
  before_.load(program);
  after_.load(program, bodies_);
  const Machine& machine = subject_.target.machine;
  for (const Run& run : program.runs) {
    lay_out_run(program, run, machine, invocation_);
    before_.run(invocation_, expected_, program_fuel);
    if (!expected_.finished()) continue;
    after_.run(invocation_, actual_, Interpreter::default_fuel + 50 * expected_.fuel_used);
    const std::string detail = assay::difference(invocation_, machine, expected_, actual_);
    if (!detail.empty()) return fmt::format("{}: {}", call_to_string(run), detail);
  }
  return "";
}

void Workbench::trace(const Module& program) {
  const auto announce = [&](std::string_view pass) {
    fmt::print(stderr, "{}{} {}\n", pass_marker, subject_.target.name(), pass);
  };
  try {
    for (const Function* f : program.functions()) {
      compiler_.run_passes(
          *f, {.verify_each_pass = true, .before_pass = [&](const PassInfo& pass) { announce(pass.name); }});
      announce("emit");
      compiler_.encode(code_);
    }
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  fmt::print(stderr, "{}\n", pass_marker);
}

}  // namespace assay
