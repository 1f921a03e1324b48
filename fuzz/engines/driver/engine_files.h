// The files of an engine's campaign, which its processes write and remove while this one reads them.
#pragma once

#include <filesystem>
#include <set>

#include "fuzz/engines/settings.h"

namespace assay {

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);  // In order; none if it is not there.
std::string read_if_there(const std::filesystem::path& file);  // Byte for byte. An engine may remove one at any time.

// Gives each file once, when it is whole.
class NewFiles {
 public:
  // `is_last` says that nothing is writing any more.
  std::vector<std::filesystem::path> in(const std::filesystem::path& folder, bool is_last);

 private:
  std::set<std::filesystem::path> seen_;
};

void add_to_corpus(const std::filesystem::path& corpus, std::string_view input);
// With the built-in seeds, and the programs that plain campaigns have kept in the folder above.
void fill_corpus(const std::filesystem::path& corpus, const EngineSettings& settings);

// Empties `scratch`, whose lock the caller holds, and removes the folders beside it that no campaign is running in.
// Returns the finds that killed campaigns left in them.
std::vector<std::string> take_over_scratch(const std::filesystem::path& scratch);

}  // namespace assay
