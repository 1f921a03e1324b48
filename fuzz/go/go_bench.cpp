// Generates a batch for each GOARCH, and tries it with and without optimisation.
#include "fuzz/go/go_bench.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "fuzz/campaign/tester.h"
#include "fuzz/folder/folder_files.h"
#include "fuzz/gen/generator.h"
#include "fuzz/go/causes.h"
#include "fuzz/go/confirmation.h"
#include "fuzz/go/go_case.h"

namespace assay {
namespace {

constexpr uint64_t batch_values = 25'600;  // Enough that starting the tools and linking cost little beside compiling.
constexpr uint64_t max_batch = 512;

constexpr uint64_t programs_for_a_rule = 3;  // Proving one costs about as much as checking that many.

const GoArch& find_arch(const std::string& name) {
  const auto found = std::ranges::find(go_arches(), name, &GoArch::name);
  if (found != go_arches().end()) return *found;
  std::vector<std::string> names;
  for (const GoArch& arch : go_arches()) names.emplace_back(arch.name);
  throw InputError(fmt::format("`{}` is not a GOARCH that Assay can run: {}", name, absl::StrJoin(names, ", ")));
}

class GoBench : public TestBench {
 public:
  explicit GoBench(const FuzzSettings& bench_settings)
      : settings(bench_settings),
        toolchain(settings.goroot),
        causes(toolchain, [this](const GoPlatform& platform, const Trial& reduced, const RuleTest& is_known) {
          return rules_of_tree ? find_wrong_rule(*rules_of_tree, platform, reduced, is_known) : std::nullopt;
        }) {
    std::vector<const GoArch*> named;
    for (const std::string& name : settings.targets) {
      if (std::ranges::count(named, &find_arch(name)) == 0) named.push_back(&find_arch(name));
    }
    for (const GoArch* arch : named) platforms.emplace_back(toolchain, *arch);
    if (named.empty()) add_every_platform();
    if (settings.directed) read_rules();
  }

  uint64_t batch_size() const override {
    return std::clamp<uint64_t>(batch_values / settings.size / (platforms.size() > 4 ? 2 : 1), 1, max_batch);
  }
  std::unique_ptr<Tester> make_tester() override;
  std::string replay_command(const Finding& finding) const override {
    return platform_of(finding).run_command_for(finding.case_path, flags_of_case(finding.case_text));
  }
  std::map<std::string, std::string> tool_versions() const override {
    // A tree that is edited and built again keeps its version.
    std::string build = absl::StrJoin(go_tuning_variables(), " ");
    for (const char* name : {"compile", "link"}) build += short_digest(SourceStore().read(toolchain.tool(name)).text);
    return {{"go", toolchain.version().substr(2)}, {"go build", short_digest(build)}};
  }

  const RuleDirection* direction(const GoArch& arch) const {
    return rules_of_tree ? &rules_of_tree->direction(arch) : own_direction ? &*own_direction : nullptr;
  }

  void remember(const Finding& finding) override {
    if (finding.case_name == "case.go") causes.remember(find_arch(finding.target), finding);
  }

  // The tree's rules are proved in turn, one for every few programs, so that a campaign starts at once. Gives the
  // refuted ones by program.
  std::map<uint64_t, GoRule> refuted_with(std::span<const uint64_t> programs, const GoArch& arch) {
    if (!rules_of_tree || rules_of_tree->rules(arch).empty()) return {};
    const std::span<const GoRule> all = rules_of_tree->rules(arch);
    const uint64_t first = Random(settings.seed, 0).below(all.size());
    std::vector<GoRule> due;
    std::map<const Rule*, uint64_t> program_of;
    for (const uint64_t program : programs) {
      if (program % programs_for_a_rule != 0) continue;
      due.push_back(all[(first + program / programs_for_a_rule) % all.size()]);
      program_of.emplace(due.back().rule, program);
    }
    std::map<uint64_t, GoRule> refuted;
    for (const GoRule& rule : rules_of_tree->refuted_among(due)) refuted.emplace(program_of[rule.rule], rule);
    return refuted;
  }

  const GoPlatform& platform_of(const Finding& finding) const {
    for (const GoPlatform& platform : platforms) {
      if (platform.arch.name == finding.target) return platform;
    }
    throw InputError(fmt::format("a finding is for {}, which is not among the targets", finding.target));
  }

  const FuzzSettings settings;
  const GoToolchain toolchain;
  std::deque<GoPlatform> platforms;
  GoCauses causes;
  SourceStore store;
  std::optional<GoTree> tree;
  std::optional<GoRules> rules_of_tree;
  std::optional<RuleDirection> own_direction;  // By Assay's rules, if the tree's cannot be read.

 private:
  void read_rules() {
    try {
      rules_of_tree.emplace(tree.emplace(settings.goroot, store));
      for (const GoPlatform& platform : platforms) rules_of_tree->add(platform.arch);
    } catch (const InputError& error) {
      fmt::print(stderr, "fuzzing without the tree's rules: {}\n", error.what());
      rules_of_tree.reset();
      own_direction.emplace();
    }
  }

  void add_every_platform() {
    fmt::print(stderr, "preparing {} for every GOARCH, which takes minutes the first time; --targets names fewer\n",
               toolchain.version());
    for (const GoArch& arch : go_arches()) {
      try {
        if (toolchain.compiles_for(arch)) platforms.emplace_back(toolchain, arch);
      } catch (const InputError& error) {
        fmt::print(stderr, "{} is left out: {}\n", arch.name, error.what());
      }
    }
    if (platforms.empty()) throw InputError(fmt::format("{} runs no program for any GOARCH", settings.goroot));
  }
};

class GoTester : public Tester {
 public:
  explicit GoTester(GoBench& bench) : bench_(bench) {}

  BatchResult test(std::span<const uint64_t> programs) override {
    BatchResult result;
    result.counts.functions = programs.size();
    specimens_.clear();
    std::multimap<uint64_t, GoSuspect> found;
    for (const GoPlatform& platform : bench_.platforms) test_on(platform, programs, result.counts, found);
    suspects_.clear();
    for (auto& [program, suspect] : found) {
      result.failures.emplace_back([this, program, number = suspects_.size()] { return accuse(number, program); });
      suspects_.push_back(std::move(suspect));
    }
    return result;
  }

  bool still_fails(const Finding& finding) override {
    return find_symptom(bench_.platform_of(finding), finding.case_text, flags_of_case(finding.case_text)).has_value();
  }

 private:
  void test_on(const GoPlatform& platform, std::span<const uint64_t> programs, CheckReport& counts,
               std::multimap<uint64_t, GoSuspect>& found) {
    const FuzzSettings& settings = bench_.settings;
    Generator generator({.size = settings.size, .direction = bench_.direction(platform.arch)});
    SpecimenMaker maker(platform);
    std::deque<Specimen> specimens;
    std::vector<Trial> trials;
    std::vector<uint64_t> tried;  // The program of each trial.
    // The interpreter is the judge, so nothing is gained by giving each GOARCH the same functions.
    const uint64_t seed = Random(settings.seed, 1 + (&platform.arch - go_arches().data())).next();
    for (const uint64_t program : programs) {
      auto module = std::make_unique<Module>();
      generator.generate(seed, program, *module);
      if (specimens.emplace_back(maker.make(std::move(module), &counts.runs)).lines.empty()) continue;
      trials.push_back({&specimens.back(), {}});
      trials.push_back({&specimens.back(), unoptimised_flags()});
      tried.resize(trials.size(), program);
      ++counts.checks_by_target[std::string(platform.arch.name)];
    }
    const size_t first_attempt = trials.size();
    for (const auto& [program, rule] : bench_.refuted_with(programs, platform.arch)) {
      for (Specimen& attempt : bench_.rules_of_tree->attempts(platform.arch, rule, seed + program, maker))
        trials.push_back({&specimens.emplace_back(std::move(attempt)), {}});
      tried.resize(trials.size(), program);
    }
    const auto failures = run_trials(platform, trials);

    // One that fails both ways is examined as it is usually built, and of the attempts on a rule, the smallest.
    std::set<std::pair<uint64_t, bool>> accused;
    for (size_t i = 0; i < trials.size(); ++i) {
      if (failures[i] && accused.emplace(tried[i], i >= first_attempt).second)
        found.emplace(tried[i], GoSuspect{&platform, trials[i], *failures[i]});
    }
    specimens_.push_back(std::move(specimens));
  }

  Suspect accuse(size_t number, uint64_t program) {
    const GoSuspect& suspect = suspects_[number];
    Finding finding{.kind = suspect.failure.kind, .target = std::string(suspect.platform->arch.name)};
    finding.origin = fmt::format("seed {}, program {}", bench_.settings.seed, program);
    // Any but a crash's is known only after some builds, so until then it is like no other.
    finding.cause =
        finding.kind == Finding::Kind::Crash ? GoCauses::cause_of_crash(suspect) : finding.target + finding.origin;
    return {program, std::move(finding), [this, number](Finding& examined) {
              bench_.causes.examine(std::span(suspects_).subspan(number), examined);
            }};
  }

  GoBench& bench_;
  std::deque<std::deque<Specimen>> specimens_;
  std::vector<GoSuspect> suspects_;
};

std::unique_ptr<Tester> GoBench::make_tester() { return std::make_unique<GoTester>(*this); }

}  // namespace

std::unique_ptr<TestBench> make_go_bench(const FuzzSettings& settings) {
  if (!settings.rule_paths.empty())
    throw InputError("--rules is for Assay's own compiler: with --go, change the tree's rules and rebuild it");
  if (settings.measure_coverage) throw InputError("--coverage is for Assay's own compiler, not for --go");
  return std::make_unique<GoBench>(settings);
}

}  // namespace assay
