// Turns a saved finding into a file that `assay check` keeps checking.
#pragma once

#include <filesystem>

namespace assay {

// `finding` is its folder, or a file in it. The file is named `name`, or after the finding. Returns its path. Raises
// InputError instead of replacing a different file.
std::filesystem::path keep_finding(const std::filesystem::path& finding, const std::filesystem::path& corpus,
                                   const std::string& name);

}  // namespace assay
