// The layout of docs/campaigns.md.
#include "fuzz/folder/campaign_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cstring>

#include "backend/source/output.h"
#include "fuzz/folder/build_identity.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

constexpr const char* settings_file = "settings.json";
constexpr const char* progress_file = "progress.json";
constexpr const char* rules_file = "rules.json";
constexpr const char* finding_file = "finding.json";
constexpr size_t max_corpus_files = 10'000;

std::set<fs::path> entries_of(const fs::path& folder) {
  if (!fs::is_directory(folder)) return {};
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

// What a killed job was writing.
bool is_leftover(const fs::path& path) { return path.extension() == ".tmp"; }

int open_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  const int descriptor = error ? -1 : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw InputError({path.native()}, error ? error.message() : std::strerror(errno));
  return descriptor;
}

}  // namespace

std::vector<RuleReference> SavedCampaign::read_rules() const { return read_rule_list(path / rules_file); }

// The kernel drops the lock when the job ends, however it ends.
CampaignWriter::CampaignWriter(fs::path path) : path_(std::move(path)), lock_(open_folder(path_), "open") {
  if (flock(lock_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError({path_.native()},
                     "another job is running this campaign; give this one its own --out, --seed or --shard");
  }
  for (const fs::path& entry : entries_of(path_)) {
    if (is_leftover(entry)) fs::remove(entry);
  }
}

std::optional<SavedProgress> CampaignWriter::read_progress() const {
  if (!fs::exists(path_ / progress_file)) return {};
  return assay::read_progress(path_ / progress_file);
}

void CampaignWriter::start(const SavedSettings& settings, const std::vector<RuleReference>& rules,
                           const SavedProgress& progress) const {
  write_file(path_ / settings_file, to_json(settings));
  SavedProgress unready = progress;  // Until the list of rules is the new one.
  unready.subject.clear();
  if (fs::exists(path_ / progress_file)) save(unready);
  write_file(path_ / rules_file, to_json(rules));
  save(progress);
}

void CampaignWriter::save(const SavedProgress& progress) const { write_file(path_ / progress_file, to_json(progress)); }

std::vector<SavedCampaign> CampaignFolder::campaigns() const {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> by_time;
  for (const fs::path& entry : entries_of(path_ / "campaigns")) {
    if (fs::exists(entry / progress_file)) by_time.emplace(fs::last_write_time(entry / progress_file), entry);
  }
  std::vector<SavedCampaign> campaigns;
  for (const auto& [time, entry] : by_time)
    campaigns.push_back({entry, read_settings(entry / settings_file), read_progress(entry / progress_file)});
  return campaigns;
}

std::vector<SavedFinding> CampaignFolder::findings() const {
  std::vector<SavedFinding> findings;
  for (const fs::path& entry : entries_of(path_ / "findings")) {
    if (std::optional<SavedFinding> saved = load_finding(entry)) findings.push_back(std::move(*saved));
  }
  return findings;
}

// The case is written last, so a folder without one is unfinished.
void CampaignFolder::save(Finding& finding, const SavedSettings& settings, ToolVersions tools,
                          const std::function<std::string(const Finding&)>& replay_command) const {
  const fs::path folder = path_ / "findings" / short_digest(finding.cause + finding.target + finding.case_text);
  finding.case_path = folder / finding.case_name;
  finding.replay = replay_command(finding);
  // Two shards may reduce their programs to one case. The record is then of the lower-numbered program.
  const Descriptor lock(open_folder(folder), "open");
  flock(lock.number(), LOCK_EX);
  if (std::optional<SavedFinding> other = load_finding(folder); other && other->finding.order < finding.order) {
    other->settings.settings.shard = settings.settings.shard;
    if (other->settings.settings == settings.settings) return;
  }
  tools["assay"] = assay_version();
  write_file(folder / finding_file, to_json(SavedFinding{finding, settings, std::move(tools)}));
  for (const auto& [name, text] : finding.attachments) write_file(folder / name, text);
  write_file(finding.case_path, finding.case_text);
}

size_t CampaignFolder::corpus_room() const {
  return max_corpus_files - std::min(max_corpus_files, entries_of(path_ / "corpus").size());
}

void CampaignFolder::add_to_corpus(const std::string& source) const {
  write_file(path_ / "corpus" / (short_digest(source) + ".ssa"), source);
}

std::optional<SavedFinding> load_finding(const fs::path& finding_folder) {
  SavedFinding saved;
  if (fs::exists(finding_folder / finding_file)) saved = read_finding(finding_folder / finding_file);
  Finding& finding = saved.finding;
  finding.case_path = finding_folder / finding.case_name;
  if (!fs::exists(finding.case_path)) return {};
  SourceStore store;
  for (const fs::path& file : entries_of(finding_folder)) {
    if (file.filename() == finding_file || is_leftover(file) || !fs::is_regular_file(file)) continue;
    (file.filename() == finding.case_name ? finding.case_text : finding.attachments[file.filename()]) =
        store.read(file).text;
  }
  return saved;
}

}  // namespace assay
