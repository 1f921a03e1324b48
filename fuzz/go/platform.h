// Builds and runs Go programs for one GOARCH, calling the compiler and the linker directly.
#pragma once

#include "fuzz/go/toolchain.h"

namespace assay {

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
  const GoPlatform& platform_;
  std::string folder_, packages_;
};

}  // namespace assay
