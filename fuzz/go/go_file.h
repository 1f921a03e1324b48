// Completes generated Go code into a file.
#pragma once

#include <string>

namespace assay {

std::string_view embedded_go_file(std::string_view name);  // "harness.go"
std::string_view after_imports(std::string_view embedded_file);

// The package clause, the imports and the paragraphs of prelude.go that the code needs, and then the code.
std::string go_file(std::string_view package, std::string_view code, bool imports_harness = false);

}  // namespace assay
