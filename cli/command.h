// A subcommand. Each has its own file, and a line in commands.inc.
#pragma once

#include <memory>

#include "cli/options.h"

namespace assay {

enum class Status : uint8_t {
  Ok = 0,
  Finding = 1,    // Or a refuted rule.
  BadInput = 2,   // Also bad usage, a missing tool, or no work done. An InputError ends in it.
  Undecided = 3,  // Nothing wrong was found, but something was left open.
};

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Options& options) = 0;
  virtual Status run() = 0;
};

using CommandMaker = std::unique_ptr<Command>();

}  // namespace assay
