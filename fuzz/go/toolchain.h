// A Go tree's compiler and linker, called directly, for each GOARCH that can be run here.
#pragma once

#include <atomic>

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

using GoFlags = std::vector<std::string>;  // For the compiler.
inline GoFlags unoptimised_flags() { return {"-N", "-l"}; }

// Threads share it. It writes to a temporary folder and to Go's build cache, and never to the tree.
class GoToolchain {
 public:
  static constexpr int oldest_release = 15;  // Of Go 1.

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

 private:
  friend class GoPlatform;
  friend class GoBuild;
  friend class GoPassDumps;

  // In that folder, and for at most that much processor time.
  CommandResult run(const std::string& folder, const std::vector<std::string>& words,
                    std::vector<std::string> variables, uint64_t seconds) const;
  std::string new_folder() const;

  std::string goroot_, version_;
  int release_ = 0;
  std::string tools_;
  TemporaryFolder folder_;
  mutable std::atomic<uint64_t> folders_made_ = 0;
};

// A toolchain made ready for one GOARCH: the standard packages are in Go's build cache, and the harness is compiled.
class GoPlatform {
 public:
  // Raises InputError if the toolchain or the emulator cannot make and run a program for it.
  GoPlatform(const GoToolchain& go, const GoArch& go_arch);

  // Whether a nil dereference becomes a panic. Under qemu-i386 7.2, Go's signal handler dies.
  bool survives_faults() const { return survives_faults_; }
  // A shell command that builds and runs the file.
  std::string run_command_for(const std::string& path, const GoFlags& flags) const;

  const GoToolchain& toolchain;
  const GoArch& arch;
  const Target target;

 private:
  friend class GoBuild;

  std::string emulator_;                // Empty if there is no need of one.
  std::vector<std::string> variables_;  // GOARCH, and GOARM and the like.
  std::string packages_;                // As the lines of an importcfg.
  bool survives_faults_ = false;
};

// The files of one program, which go with it.
class GoBuild {
 public:
  explicit GoBuild(const GoPlatform& platform);
  GoBuild(const GoBuild&) = delete;
  GoBuild& operator=(const GoBuild&) = delete;
  ~GoBuild();

  // The source is in the file `package`.go. It may import those that were compiled before it.
  CommandResult compile(const std::string& package, const std::string& source, const GoFlags& flags);
  CommandResult link();  // The package main.
  CommandResult run(std::vector<std::string> variables, uint64_t seconds) const;

 private:
  friend class GoPlatform;

  const GoPlatform& platform_;
  std::string folder_, packages_;
};

}  // namespace assay
