// Replays each finding on a bench made from its own settings.
#include "fuzz/folder/review.h"

#include <fmt/core.h>

#include <algorithm>

#include "fuzz/campaign/file_check.h"
#include "fuzz/engines/driver/engine_replay.h"
#include "reports/replay_command.h"

namespace assay {
namespace {

// A case that has no record beside it gets one from its replay.
void replay_bare_case(Finding& finding, const FuzzSettings& settings, const std::vector<SourceFile>& rules) {
  const std::string path = finding.case_path;
  const SourceFile file{path, finding.case_text};
  const FileCheckOptions options{find_targets({}), rules};
  if (std::optional<Finding> found = reduce_first_failure(file, options)) {
    finding = std::move(*found);
  } else if (has_failure(file, options)) {
    finding.kind = Finding::Kind::Expectation;
  } else {
    finding.status = Finding::Status::Fixed;
  }
  finding.case_path = path;
  finding.replay = replay_command(path, finding.target, settings.rule_paths);
}

void replay(SavedFinding& saved, const ReviewOptions& options) {
  Finding& finding = saved.finding;
  FuzzSettings& settings = saved.settings.settings;
  SourceStore store;
  if (!options.rule_paths.empty()) settings.rule_paths = options.rule_paths;
  const std::vector<SourceFile> rules =
      options.rule_paths.empty() ? saved.settings.load_rules(store) : read_all(store, options.rule_paths);
  if (finding.cause.empty()) return replay_bare_case(finding, settings, rules);
  if (is_engine_only(finding)) {
    finding.replay = engine_replay_command(finding, saved.tools, settings.rule_paths);
    if (!still_fails_in_engine(finding, saved.tools, settings.rule_paths)) finding.status = Finding::Status::Fixed;
    return;
  }
  settings.targets = {finding.target};
  settings.directed = false;
  const std::unique_ptr<TestBench> bench = make_bench(settings, rules);
  finding.replay = bench->replay_command(finding);
  if (!bench->make_tester()->still_fails(finding)) finding.status = Finding::Status::Fixed;
}

std::string label_of(const FuzzSettings& settings) {
  const Shard& shard = settings.shard;
  return fmt::format("seed {}", settings.seed) +
         (shard.parts == 1 ? ""
                           : fmt::format(", shard {}/{}", shard.part == 0 ? shard.parts : shard.part, shard.parts));
}

void warn_of_missing_shards(const std::map<std::string, SavedCampaign>& campaigns, const ReviewOptions& options) {
  std::map<std::string, std::pair<const FuzzSettings*, uint64_t>> wholes;
  for (const auto& [identity, campaign] : campaigns) {
    FuzzSettings whole = campaign.settings.settings;
    whole.shard.part = 0;
    ++wholes.try_emplace(identity_of(whole), &campaign.settings.settings, 0).first->second.second;
  }
  for (const auto& [identity, whole] : wholes) {
    const auto& [settings, present] = whole;
    if (present < settings->shard.parts)
      options.warn(
          fmt::format("only {} of the {} shards of seed {} are here", present, settings->shard.parts, settings->seed));
  }
}

}  // namespace

std::set<std::string> read_baseline(const std::filesystem::path& path) {
  if (!std::filesystem::is_directory(path)) return read_causes(path);
  std::set<std::string> causes;
  for (const SavedFinding& saved : CampaignFolder(path).findings()) causes.insert(saved.finding.cause);
  return causes;
}

std::vector<Finding> review(std::vector<SavedFinding> saved, const ReviewOptions& options) {
  std::ranges::sort(saved, {}, [](const SavedFinding& one) {
    return std::tie(one.finding.order, one.finding.target, one.finding.cause, one.finding.case_text,
                    one.finding.case_path);
  });
  std::vector<Finding> findings;
  const auto is_settled = [&](const Finding& finding) {
    const auto earlier = std::ranges::find(findings, finding.cause, &Finding::cause);
    return earlier != findings.end() && earlier->status != Finding::Status::Fixed;
  };
  for (SavedFinding& one : saved) {
    Finding& finding = one.finding;
    if (is_settled(finding)) continue;
    try {
      if (options.replays) replay(one, options);
    } catch (const InputError& error) {
      options.warn(fmt::format("cannot replay {}, so it is not taken as fixed: {}", finding.case_path, error.what()));
    }
    if (finding.cause.empty()) {
      finding.cause = "case " + short_digest(finding.case_text);
      finding.detail = "only its case was saved";
      finding.origin = finding.case_path;
    }
    const bool is_fixed = finding.status == Finding::Status::Fixed;
    if (is_settled(finding) || (is_fixed && std::ranges::count(findings, finding.cause, &Finding::cause) != 0))
      continue;
    if (!is_fixed && options.baseline.contains(finding.cause)) finding.status = Finding::Status::Known;
    std::erase_if(findings, [&](const Finding& fixed) { return fixed.cause == finding.cause; });
    findings.push_back(std::move(finding));
  }
  return findings;
}

CheckReport merge_folders(std::span<const std::string> paths, const ReviewOptions& options) {
  std::map<std::string, SavedCampaign> campaigns;
  std::vector<SavedFinding> findings;
  for (const std::string& path : paths) {
    if (!std::filesystem::is_directory(path)) throw InputError({path}, "there is no such folder");
    const CampaignFolder folder(path);
    const size_t findings_before = findings.size();
    std::ranges::move(folder.findings(), std::back_inserter(findings));
    bool has_work = findings.size() > findings_before;
    for (const SavedCampaign& campaign : folder.campaigns()) {
      const uint64_t functions = campaign.progress.progress.counts.functions;
      has_work |= functions != 0;
      SavedCampaign& kept = campaigns.emplace(identity_of(campaign.settings.settings), campaign).first->second;
      if (functions > kept.progress.progress.counts.functions) kept = campaign;
    }
    if (!has_work) throw InputError({path}, "this folder holds no finding, and no campaign that checked anything");
  }
  warn_of_missing_shards(campaigns, options);

  CheckReport report{.findings = review(std::move(findings), options)};
  std::map<RuleReference, uint64_t> fired;
  std::map<std::string, uint64_t> occurrences;
  std::set<uint64_t> seeds;
  for (const auto& [identity, campaign] : campaigns) {
    const Progress& progress = campaign.progress.progress;
    report.add_counts(progress.counts);
    for (const auto& [rule, count] : count_rules(campaign.read_rules(), progress.fired)) fired[rule] += count;
    for (const auto& [cause, count] : progress.occurrences) occurrences[cause] += count;
    seeds.insert(campaign.settings.settings.seed);
    const std::string label = label_of(campaign.settings.settings);
    report.histories[report.histories.contains(label) ? fmt::format("{} ({})", label, identity) : label] =
        progress.history;
  }
  if (seeds.size() == 1) report.seed = *seeds.begin();
  for (const auto& [rule, count] : fired) report.rules.push_back({rule, count});
  for (Finding& finding : report.findings) finding.occurrences = std::max<uint64_t>(occurrences[finding.cause], 1);
  return report;
}

}  // namespace assay
