// Lists and reads files that may go at any time, and prepares a corpus and a scratch folder.
#include "fuzz/engines/driver/engine_files.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "backend/source/output.h"
#include "fuzz/folder/campaign_folder.h"

namespace assay {

std::span<const SourceFile> seed_files();  // From corpus/seeds.

namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds writing_time(100);  // An engine does not write a file at one stroke.

}  // namespace

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error)) {
    if (entry->is_regular_file(error) && entry->path().extension() != ".tmp") files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

std::string read_if_there(const fs::path& file) { return (std::ostringstream() << std::ifstream(file).rdbuf()).str(); }

std::vector<fs::path> NewFiles::in(const fs::path& folder, bool is_last) {
  std::vector<fs::path> files = files_in(folder);
  std::erase_if(files, [&](const fs::path& file) {
    if (seen_.contains(file)) return true;
    std::error_code gone;
    const fs::file_time_type written = fs::last_write_time(file, gone);
    if (gone || (!is_last && fs::file_time_type::clock::now() - written < writing_time)) return true;
    seen_.insert(file);
    return false;
  });
  return files;
}

void add_to_corpus(const fs::path& corpus, std::string_view input) {
  const fs::path path = corpus / short_digest(input);
  if (!fs::exists(path)) write_file(path, input);
}

void fill_corpus(const fs::path& corpus, const EngineSettings& settings) {
  const bool takes_rules = settings.fuzz_target == FuzzTarget::Rules;
  for (const SourceFile& seed : seed_files()) {
    if (seed.name.ends_with(".rules") == takes_rules) add_to_corpus(corpus, seed.text);
  }
  for (const fs::path& file : files_in(corpus.parent_path())) {
    if (!takes_rules && fs::file_size(file) <= settings.max_input_bytes()) add_to_corpus(corpus, read_if_there(file));
  }
}

std::vector<std::string> take_over_scratch(const fs::path& scratch) {
  std::vector<std::string> finds;
  for (const fs::path& other : std::set<fs::path>(fs::directory_iterator(scratch.parent_path()), {})) {
    std::optional<CampaignWriter> lock;
    try {
      if (other != scratch) lock.emplace(other);
    } catch (const InputError&) {
      continue;  // It is running.
    }
    for (const fs::path& file : files_in(other / "finds")) finds.push_back(read_if_there(file));
    for (const fs::path& entry : std::set<fs::path>(fs::directory_iterator(other), {})) fs::remove_all(entry);
    if (other != scratch) fs::remove(other);
  }
  return finds;
}

}  // namespace assay
