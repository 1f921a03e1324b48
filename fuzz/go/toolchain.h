// A Go tree's tools, and the GOARCHes that Assay knows.
#pragma once

#include <atomic>
#include <mutex>

#include "backend/target/target.h"
#include "fuzz/exec/temporary_folder.h"
#include "fuzz/exec/user_command.h"

namespace assay {

struct GoArch {
  std::string_view name;      // As in GOARCH.
  std::string_view rule_set;  // The name of its .rules file.
  std::string_view emulator;
  std::string_view model;  // One of Assay's targets, with the same word size and byte order.
  bool unaligned_access;
};

std::span<const GoArch> go_arches();
Target model_of(const GoArch& arch);  // For the interpreter.

// Those of GOAMD64 and the like that the user has set, each as NAME=value. They choose what the compiler may emit.
std::vector<std::string> go_tuning_variables();

using GoFlags = std::vector<std::string>;  // For the compiler.
inline GoFlags unoptimised_flags() { return {"-N", "-l"}; }

// Threads share it. It writes to a temporary folder and to Go's build cache, and never to the tree.
class GoToolchain {
 public:
  static constexpr int oldest_release = 15;  // Of Go 1.
  static constexpr uint64_t tool_seconds = 600;

  // Raises InputError unless the folder is a Go tree of that release or a later one, with its toolchain built.
  explicit GoToolchain(const std::string& goroot);
  static bool is_built(const std::string& goroot);

  const std::string& goroot() const { return goroot_; }
  const std::string& version() const { return version_; }  // "go1.26.3"
  int release() const { return release_; }
  bool compiles_for(const GoArch& arch) const;
  // The passes that can be turned off, in order, without those that only remove dead values and copies.
  std::vector<std::string> optional_passes() const;
  std::string formatted(const std::string& source) const;  // By the tree's gofmt, if it has one.

  std::string go_command() const { return goroot_ + "/bin/go"; }
  std::string tool(const std::string& name) const { return tools_ + "/" + name; }  // "compile" or "link"
  // The path of declarations.go's program, which the first call builds. Raises InputError.
  const std::string& declarations_program() const;

  // In that folder, and for at most that much processor time.
  CommandResult run(const std::string& folder, const std::vector<std::string>& words,
                    std::vector<std::string> variables, uint64_t seconds) const;
  std::string new_folder() const;  // The first file that is written there makes it.

 private:
  std::string find_cache() const;

  std::string goroot_, version_;
  int release_ = 0;
  std::string tools_;
  TemporaryFolder folder_;
  std::string cache_;  // Go's build cache.
  mutable std::atomic<uint64_t> folders_made_ = 0;
  mutable std::mutex mutex_;  // For declarations_program_.
  mutable std::string declarations_program_;
};

}  // namespace assay
