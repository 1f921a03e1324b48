// Has a Go toolchain compile a file or a package, and dump chosen functions after each pass.
#pragma once

#include "fuzz/go/toolchain.h"
#include "oracle/godump/dump_validator.h"

namespace assay {

// All that it writes is in a temporary folder, or in Go's build cache.
class GoPassDumps {
 public:
  // `source` is a .go file, a folder or an import path. Raises InputError if it does not build.
  GoPassDumps(const GoToolchain& go, const GoArch& arch, const std::string& source, const GoFlags& flags);

  const godump::PackageFacts& facts() const { return facts_; }
  // Compiles it again. The dumps of earlier calls go.
  void dump(std::span<const std::string> functions);
  // In order; none if the compiler could not be asked for the function. Threads may call it.
  std::vector<godump::PassDump> read(const std::string& function) const;

 private:
  std::string describe_package();
  std::string compile(const std::string& folder, const GoFlags& flags) const;

  const GoToolchain& go_;
  const GoArch& arch_;
  const std::string source_;
  const TemporaryFolder folder_;
  GoFlags flags_;
  std::vector<std::string> files_;
  godump::PackageFacts facts_;
  godump::ByName<std::map<int64_t, std::string>> dump_files_;  // By the function's part of their names, and number.
};

}  // namespace assay
