// The backend's own op tables, rules, helpers and runtime routines, which are compiled into the program.
#pragma once

#include "backend/source/source.h"

namespace assay {

// Every .ops, .rules, .go and .ssa file under backend/, named by its path in the source tree, in order of name.
std::span<const SourceFile> backend_files();

inline std::vector<SourceFile> backend_files(std::string_view prefix, std::string_view suffix = "") {
  std::vector<SourceFile> files;
  for (const SourceFile& file : backend_files()) {
    if (file.name.starts_with(prefix) && file.name.ends_with(suffix)) files.push_back(file);
  }
  return files;
}

}  // namespace assay
