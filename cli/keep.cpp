// assay keep
#include <fmt/core.h>

#include "cli/command.h"
#include "fuzz/folder/regression.h"

namespace assay {
namespace {

class KeepCommand : public Command {
 public:
  void declare(Options& options) override {
    options.text("FINDING", finding_, "A finding's folder, or its case", true);
    options.path("--into", corpus_, PathUse::Folder, "The folder for the file (default: corpus/regressions)");
    options.text("--name", name_, "The file's name (default: that of the finding's folder)");
  }

  Status run() override {
    fmt::print("{}\n", keep_finding(finding_, corpus_, name_).native());
    return Status::Ok;
  }

 private:
  std::string finding_, corpus_ = "corpus/regressions", name_;
};

}  // namespace

std::unique_ptr<Command> make_keep_command() { return std::make_unique<KeepCommand>(); }

}  // namespace assay
