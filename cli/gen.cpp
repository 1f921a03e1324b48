// assay gen
#include <fmt/core.h>

#include "backend/ir/text.h"
#include "cli/command.h"
#include "cli/shared_options.h"
#include "fuzz/gen/generator.h"
#include "fuzz/gen/shapes.h"
#include "fuzz/gen/solver_inputs.h"
#include "fuzz/go/export.h"

namespace assay {
namespace {

class GenCommand : public Command {
 public:
  void declare(Options& options) override {
    options.number("--seed", seed_, 0, UINT64_MAX,
                   "The seed; `assay fuzz` with the same one checks the same functions (default: 1)");
    options.number("--count", count_, 1, 10'000'000, "How many functions (default: 1)");
    options.number("--first", first_, 0, INT64_MAX, "The number of the first (default: 0)");
    options.number("--size", size_, 1, GeneratorOptions::max_size,
                   "About how many values a function has (default: 100)");
    options.text("--emit", emit_, "ssa, or go for one complete package main (default: ssa)");
    options.text("--shape", shape_, "A plain function for scaling tests instead: chain, nest, switch or block");
    declare_rules(options, rule_paths_);
    options.flag("--no-rule-direction", undirected_, "Do not plant the matches of rules in the functions");
  }

  Status run() override {
    if (emit_ != "ssa" && emit_ != "go") throw InputError(fmt::format("--emit: `{}` is neither ssa nor go", emit_));
    if (!shape_.empty() && count_.value_or(1) != 1)
      throw InputError("--shape gives one function, so it takes no --count");
    GeneratorOptions options;
    options.size = size_.value_or(options.size);
    SourceStore store;
    const RuleDirection direction(read_all(store, rule_paths_), ask_solver);
    if (!undirected_) options.direction = &direction;
    Generator generator(options);
    std::deque<Module> modules(1);  // The text is printed as it is made, but a Go program needs them all at once.
    std::vector<const Module*> programs;
    for (uint64_t i = 0; i < count_.value_or(1); ++i) {
      Module& module = emit_ == "go" ? modules.emplace_back() : modules.back();
      module.clear();
      shape_.empty() ? generator.generate(seed_.value_or(1), first_.value_or(0) + i, module)
                     : add_shape(shape_, options.size, module);
      if (emit_ == "go") {
        programs.push_back(&module);
      } else {
        fmt::print("{}{}", i == 0 ? "" : "\n", to_string(module));
      }
    }
    if (emit_ == "go") fmt::print("{}", export_to_go(programs));
    return Status::Ok;
  }

 private:
  std::optional<uint64_t> seed_, count_, first_, size_;
  std::string emit_ = "ssa";
  std::string shape_;
  std::vector<std::string> rule_paths_;
  bool undirected_ = false;
};

}  // namespace

std::unique_ptr<Command> make_gen_command() { return std::make_unique<GenCommand>(); }

}  // namespace assay
