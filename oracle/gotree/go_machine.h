// What Assay knows of one of Go's machines: the files in its folder of oracle/gotree. docs/go-trees.md has the format.
#pragma once

#include "backend/ops/machine.h"
#include "backend/source/source.h"

namespace assay {

// A condition may name an op of its machine that has no meaning. Such ops are numbered from here.
constexpr uint16_t first_op_without_meaning = 0x8000;

struct GoMachine {
  std::vector<Machine> variants;  // One for each GOARCH. None for `generic`, and for a machine with no folder.
  bool whole_bools = false;
  bool reloads_with_zeros = false;
  bool wide_floats = false;
  std::vector<std::string_view> helper_paths;  // From the top of the tree.
  // In each list, a later file hides an earlier one.
  std::vector<SourceFile> op_files, host_files, assumption_files;
};

// `name` is as in NAMEOps.go, and `release` the N of Go 1.N.
GoMachine describe_go_machine(std::string_view name, int release);

// The files in the folders of oracle/gotree/.
std::span<const SourceFile> go_tree_files();

}  // namespace assay
