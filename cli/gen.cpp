// assay gen
#include <fmt/core.h>

#include "backend/ir/text.h"
#include "cli/command.h"
#include "fuzz/gen/generator.h"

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
  }

  Status run() override {
    GeneratorOptions options;
    options.size = size_.value_or(options.size);
    Generator generator(options);
    Module module;
    for (uint64_t i = 0; i < count_.value_or(1); ++i) {
      module.clear();
      generator.generate(seed_.value_or(1), first_.value_or(0) + i, module);
      fmt::print("{}{}", i == 0 ? "" : "\n", to_string(module));
    }
    return Status::Ok;
  }

 private:
  std::optional<uint64_t> seed_, count_, first_, size_;
};

}  // namespace

std::unique_ptr<Command> make_gen_command() { return std::make_unique<GenCommand>(); }

}  // namespace assay
