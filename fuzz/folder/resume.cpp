// Chooses the campaign, and decides how much of its progress still stands.
#include "fuzz/folder/resume.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "fuzz/folder/build_identity.h"

namespace assay {
namespace {

constexpr const char* unnamed_campaign = "last";

// Sets the seed, or all the settings, and gives the rule files.
std::vector<SourceFile> choose_campaign(FolderRun& run, const CampaignFolder& folder, SourceStore& store) {
  if (run.has_seed) return read_all(store, run.settings.rule_paths);
  std::vector<SavedCampaign> campaigns = run.resumes ? folder.campaigns() : std::vector<SavedCampaign>();
  const bool is_default = run.settings == FuzzSettings();
  for (const SavedCampaign& campaign : campaigns) {
    run.settings.seed = campaign.settings.settings.seed;
    if (identity_of(run.settings) == identity_of(campaign.settings.settings))
      return read_all(store, run.settings.rule_paths);
  }
  if (is_default && !campaigns.empty()) {
    std::vector<SourceFile> rules = campaigns.front().settings.load_rules(store);
    run.settings = campaigns.front().settings.settings;
    run.note(fmt::format("using the settings in {}", campaigns.front().path.native()));
    return rules;
  }
  run.settings.seed = std::random_device()();
  return read_all(store, run.settings.rule_paths);
}

// The variables of bisection change what the compiler does.
std::string subject_of(const ToolVersions& tools, const SavedSettings& saved) {
  std::set<std::string> parts = {assay_version()};
  for (const auto& [tool, version] : tools) parts.insert(tool + version);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (variable.starts_with("ASSAYHASH") || variable.starts_with("ASSAYBISECT")) parts.emplace(variable);
  }
  std::string text;
  for (const std::string& part : parts) text += short_digest(part);
  for (const std::string& rules : saved.rule_texts) text += short_digest(rules);
  return short_digest(text);
}

class Resumption {
 public:
  explicit Resumption(FolderRun& run)
      : run_(run),
        folder_(run.folder),
        rules_(choose_campaign(run, folder_, store_)),
        saved_(run.settings, rules_),
        bench_(make_bench(run.settings, rules_)),
        tools_(bench_->tool_versions()),
        subject_(subject_of(tools_, saved_)) {}

  CheckReport run() {
    Progress progress = run_.resumes ? resume() : start_unnamed();
    run_.triage.save = [&](Finding& finding) {
      folder_.save(finding, saved_, tools_, [&](const Finding& placed) { return bench_->replay_command(placed); });
    };
    Triage triage(run_.triage);
    if (run_.resumes) adopt_findings(folder_, triage, run_.note);
    for (const Finding& finding : triage.findings()) bench_->remember(finding);
    if (writer_) run_.campaign.on_checkpoint = [&](const Progress& now) { writer_->save({subject_, now}); };
    CheckReport report = run_campaign(*bench_, run_.settings.shard, run_.campaign, triage, std::move(progress));
    report.seed = run_.settings.seed;
    return report;
  }

 private:
  // Nobody asked for this run's progress to be kept, so it goes without if the place is taken or cannot be written.
  Progress start_unnamed() {
    try {
      writer_.emplace(folder_.campaign_path(unnamed_campaign)).start(saved_, bench_->rules(), {subject_});
    } catch (const InputError&) {
      writer_.reset();
    }
    return {};
  }

  // What another build or other rules passed says nothing of these. So a --count is then checked again from the start,
  // while a run that only has a time goes on to programs that are new.
  Progress resume() {
    const std::string identity = identity_of(run_.settings);
    const std::vector<SavedCampaign> campaigns = folder_.campaigns();
    const auto same = std::ranges::find(
        campaigns, identity, [](const SavedCampaign& campaign) { return identity_of(campaign.settings.settings); });
    const bool has_place = same != campaigns.end() && same->path.filename() != unnamed_campaign;
    writer_.emplace(has_place ? same->path : folder_.campaign_path(identity));
    run_.campaign.on_novel_program = [this, room = folder_.corpus_room()](uint64_t, const std::string& source) mutable {
      if (room != 0) --room, folder_.add_to_corpus(source);
    };

    std::optional<SavedProgress> earlier = writer_->read_progress();
    const bool is_in_place = earlier.has_value();
    if (!earlier && same != campaigns.end()) earlier = same->progress;
    const bool has_count = run_.campaign.count != CampaignOptions().count;
    Progress progress;
    if (earlier && earlier->subject == subject_ && (earlier->progress.first == 0 || !has_count)) {
      progress = std::move(earlier->progress);
      const bool is_done = progress.next >= programs_in(run_.settings.shard, run_.campaign.count);
      run_.note(fmt::format("{} functions of seed {} are already checked{}", progress.counts.functions,
                            run_.settings.seed, is_done ? ", which is all that --count asks for" : "; going on"));
      if (is_in_place) return progress;
    } else if (earlier) {
      if (!has_count) progress.first = progress.next = earlier->progress.next;
      run_.note(has_count ? "the earlier counts are not of this compiler and these rules; starting again"
                          : "the compiler or the rules have changed; going on with new counts");
    }
    writer_->start(saved_, bench_->rules(), {subject_, progress});
    return progress;
  }

  FolderRun& run_;
  const CampaignFolder folder_;
  SourceStore store_;
  const std::vector<SourceFile> rules_;
  const SavedSettings saved_;
  const std::unique_ptr<TestBench> bench_;
  const ToolVersions tools_;
  const std::string subject_;
  std::optional<CampaignWriter> writer_;
};

}  // namespace

void adopt_findings(const CampaignFolder& folder, Triage& triage, const std::function<void(const std::string&)>& note) {
  for (Finding& finding : review(folder.findings(), {.warn = note})) {
    if (finding.status == Finding::Status::Fixed) {
      note(fmt::format("{} is fixed", finding.case_path));
    } else {
      triage.adopt(std::move(finding));
    }
  }
}

CheckReport run_in_folder(FolderRun run) { return Resumption(run).run(); }

}  // namespace assay
