// A regression file is the case, under a comment that says what once went wrong in it.
#include "fuzz/folder/regression.h"

#include <absl/strings/str_replace.h>

#include "backend/source/output.h"
#include "fuzz/folder/campaign_folder.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

std::string comment(const std::string& text) {
  return text.empty() ? "" : "// " + absl::StrReplaceAll(text, {{"\n", "\n//   "}, {"\r", " "}}) + "\n";
}

}  // namespace

fs::path keep_finding(const fs::path& finding, const fs::path& corpus, const std::string& name) {
  const fs::path folder =
      fs::weakly_canonical(fs::is_regular_file(finding) ? fs::absolute(finding).parent_path() : finding);
  const std::optional<SavedFinding> saved = load_finding(folder);
  if (!saved) throw InputError({finding.native()}, "this is not the folder of a finding");
  const Finding& found = saved->finding;
  const std::string text = comment(found.cause.empty() ? "" : "Guards against: " + found.cause) +
                           comment(found.detail.empty() ? "" : "On " + found.target + ", " + found.detail) + "\n" +
                           found.case_text;
  fs::path path = corpus / (name.empty() ? folder.filename().native() : name);
  if (const fs::path extension = fs::path(found.case_name).extension(); path.extension() != extension)
    path += extension;
  if (fs::exists(path) && SourceStore().read(path).text != text)
    throw InputError({path.native()}, "a different file is already there; choose another --name");
  write_file(path, text);
  return path;
}

}  // namespace assay
