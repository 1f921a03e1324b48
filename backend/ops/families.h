// Cuts an op table into entries, and expands its families (`for` and `set`). docs/ops.md has the notation.
#pragma once

#include "backend/source/source.h"

namespace assay {

// Each entry starts with its keyword, has no comments, and keeps its line breaks.
std::vector<SourceText> expand_families(const SourceFile& file);

}  // namespace assay
