// Writes files so that a reader, or a crash, never sees half of one.
#pragma once

#include <string>
#include <string_view>

namespace assay {

// Makes the folders above it too. Raises InputError.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace assay
