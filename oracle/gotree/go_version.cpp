// Reads the first release that a tree's version file names.
#include "oracle/gotree/go_version.h"

#include <charconv>
#include <filesystem>

#include "backend/source/source.h"

namespace assay {

GoVersion read_go_version(const std::string& goroot) {
  constexpr std::string_view prefix = "go1.";
  for (const char* name : {"VERSION", "VERSION.cache"}) {
    const std::string path = std::filesystem::path(goroot) / name;
    if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) continue;
    SourceStore store;
    std::string_view text = store.read(path).text;
    const size_t start = text.find(prefix);
    if (start == std::string_view::npos) throw InputError({path, 1, 1}, "expected a release, such as go1.26.3");
    text = text.substr(start, text.find_first_of(" \t\n", start) - start);
    GoVersion version{path, std::string(text)};
    std::from_chars(text.data() + prefix.size(), text.data() + text.size(), version.release);
    return version;
  }
  throw InputError(goroot + " is not a Go tree: it has no file VERSION. A checkout needs src/make.bash first");
}

}  // namespace assay
