// assay compile
#include <fmt/core.h>

#include <atomic>

#include "backend/ir/text.h"
#include "backend/passes/compiler.h"
#include "backend/source/threads.h"
#include "backend/target/target.h"
#include "cli/command.h"
#include "cli/shared_options.h"

namespace assay {
namespace {

class CompileCommand : public Command {
 public:
  void declare(Options& options) override {
    options.text("FILE", path_, "A .ssa file", true);
    options.text("--target", target_, "The target", true);
    options.text("--stop-after", stop_after_, "Print the file as this pass leaves it");
    options.list("--disable", disabled_, "Optional passes to leave out");
    options.flag("--verify", options_.verify_each_pass, "Verify each function after each pass");
    declare_rules(options, rule_paths_);
    declare_jobs(options, jobs_);
  }

  Status run() override {
    const Target& target = find_target(target_);
    if (!stop_after_.empty()) options_.stop_after = find_pass(stop_after_);
    for (const std::string& name : disabled_) {
      if (!pipeline()[find_pass(name)].optional) throw InputError(fmt::format("the pass `{}` is required", name));
      options_.disabled_passes.push_back(find_pass(name));
    }
    const RuleBook rules(target, read_all(store_, rule_paths_));
    const std::unique_ptr<Module> module = parse_module(store_.read(path_), std::array{&target});
    if (module->functions().empty()) throw InputError({path_, 1, 1}, "the file has no function to compile");

    const std::span<Function* const> sources = module->functions();
    std::vector<MachineCode> code(sources.size());
    std::vector<Function> stopped(options_.stop_after ? sources.size() : 0);
    std::atomic<size_t> next = 0;
    std::atomic<bool> crashed = false;
    const auto work = [&](unsigned) {
      Compiler compiler(target, rules);
      for (size_t i = next++; i < sources.size(); i = next++) {
        try {
          const Function& result = compiler.run_passes(*sources[i], options_);
          options_.stop_after ? stopped[i].copy_from(result) : compiler.encode(code[i]);
        } catch (const PassFault& fault) {
          fmt::print(stderr, "crash on {}, in pass \"{}\": {}\n{}", target_, fault.pass, fault.what(),
                     to_string(compiler.function()));
          crashed = true;
        }
      }
    };
    run_threads(std::min<size_t>(jobs_.value_or(default_jobs()), sources.size()), work);
    if (crashed) return Status::Finding;

    std::vector<const Function*> bodies;
    for (const Function& f : stopped) bodies.push_back(&f);
    if (options_.stop_after) fmt::print("{}", to_string(*module, bodies));
    return Status::Ok;
  }

 private:
  SourceStore store_;
  CompileOptions options_;
  std::string path_, target_, stop_after_;
  std::vector<std::string> disabled_, rule_paths_;
  std::optional<uint64_t> jobs_;
};

}  // namespace

std::unique_ptr<Command> make_compile_command() { return std::make_unique<CompileCommand>(); }

}  // namespace assay
