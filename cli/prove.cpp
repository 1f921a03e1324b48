// assay prove
#include <fmt/core.h>

#include <algorithm>

#include "backend/source/threads.h"
#include "backend/target/target.h"
#include "cli/command.h"
#include "cli/report_files.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "fuzz/go/confirmation.h"
#include "oracle/gotree/go_tree.h"
#include "oracle/prove/cache.h"
#include "oracle/prove/report.h"
#include "oracle/smt/cvc5.h"

namespace assay {
namespace {

class ProveCommand : public Command {
 public:
  void declare(Options& options) override {
    options.texts("FILE", paths_, "Rule files; without any, the built-in rules or the Go tree's");
    options.text("--target", target_, "The target whose ops the files use, or whose built-in rules to prove");
    options.text("--goroot", goroot_, "Prove this Go tree's rules, or the files against its ops and helpers");
    options.list("--set", sets_, "Only these rule files or folders, such as generic,AMD64:900-920");
    options.duration("--timeout", timeout_, "CPU time for each query (10s)");
    options.number("--memory", megabytes_, 16, uint64_t{1} << 20, "Megabytes for each query (2048)");
    options.flag("--no-cache", no_cache_, "Neither read nor write the cache of verdicts");
    options.flag("--no-confirm", no_confirm_, "Do not try a Go tree's counterexamples as Go programs");
    options.path("--baseline", baseline_path_, PathUse::Input,
                 "The JSON of an earlier run: fail only on faults that are not in it");
    options.path("--dump-smt", dump_directory_, PathUse::Folder, "Write each query to this folder, as SMT-LIB");
    options.path("--out", out_, PathUse::Folder, "Where counterexamples go (assay-out)");
    options.flag("-v,--verbose", verbose_, "List the proved rules too, with the contracts that they lean on");
    options.flag("--json", json_, "Print one JSON object");
    files_.declare(options);
    declare_shard(options, shard_, "rules");
    declare_jobs(options, jobs_);
  }

  Status run() override {
    const Baseline baseline = baseline_path_.empty() ? Baseline() : Baseline(store_.read(baseline_path_));
    const std::vector<RuleGroup> groups = goroot_.empty() ? own_groups() : go_groups();
    const BatchOptions options = batch_options();
    std::vector<RuleReport> reports = prove_all(groups, options);
    const std::filesystem::path folder = std::filesystem::path(out_) / "counterexamples";
    const std::vector<std::string> cases = write_cases(reports, folder);
    // A draft's rules are not in the tree's compiler.
    if (tree_ && paths_.empty() && !no_confirm_) {
      GoRules rules(*tree_);
      confirm_refutations(goroot_, rules, reports, folder, options.jobs);
    }
    files_.write([&] { return reports_to_job(reports, cases, baseline); });
    if (reports.empty()) throw InputError("there are no rules to prove");
    fmt::print("{}", json_ ? reports_to_json(reports, cases) : reports_to_text(reports, cases, baseline, verbose_));

    if (std::ranges::any_of(reports, [&](const RuleReport& report) { return baseline.has_new_fault(report); }))
      return Status::Finding;
    const auto is_open = [](const RuleReport& report) { return is_undecided(report.proof.verdict); };
    return baseline_path_.empty() && std::ranges::any_of(reports, is_open) ? Status::Undecided : Status::Ok;
  }

 private:
  std::vector<RuleGroup> own_groups() {
    const Target* target = target_.empty() ? nullptr : &find_target(target_);
    if (paths_.empty()) return builtin_groups(target, sets_);
    if (!sets_.empty()) throw InputError("--set chooses among the built-in rules or a Go tree's, not among files");
    std::vector<RuleGroup> groups;
    for (const SourceFile& file : read_all(store_, paths_)) {
      if (groups.emplace_back(user_group(file, target)).rules.empty())
        fmt::print(stderr, "warning: {}: the file has no rule\n", file.name);
    }
    return groups;
  }

  std::vector<RuleGroup> go_groups() {
    if (!target_.empty()) throw InputError("with --goroot, --set names the machine, not --target");
    if (!paths_.empty() && sets_.size() > 1) throw InputError("a draft belongs to one set");
    GoTree& tree = tree_.emplace(goroot_, store_);
    std::vector<RuleGroup> groups;
    for (const SourceFile& draft : read_all(store_, paths_)) {
      const std::string stem = std::filesystem::path(draft.name).stem();
      groups.push_back(go_group(tree,
                                !sets_.empty()                               ? sets_[0]
                                : std::ranges::count(tree.sets(), stem) != 0 ? stem
                                                                             : "generic",
                                &draft));
    }
    if (!paths_.empty()) return groups;
    for (const std::string& set : sets_.empty() ? tree.sets() : sets_) {
      // So that one command serves every release.
      const bool is_in_generic = (set == "divmod" || set == "divisible") && std::ranges::count(tree.sets(), set) == 0;
      if (!is_in_generic || std::ranges::count(sets_, "generic") == 0) groups.push_back(go_group(tree, set));
    }
    return groups;
  }

  BatchOptions batch_options() const {
    const Shard shard = read_shard(shard_);
    BatchOptions options{
        .jobs = static_cast<unsigned>(jobs_.value_or(default_jobs())), .shard = shard.part, .shards = shard.parts};
    options.prover.timeout = timeout_.value_or(options.prover.timeout);
    options.prover.megabytes = megabytes_.value_or(options.prover.megabytes);
    options.prover.solver = {.dump_directory = dump_directory_, .cvc5 = find_cvc5()};
    // A verdict from the cache would have no queries to dump.
    if (!no_cache_ && dump_directory_.empty()) options.cache_folder = default_cache_folder();
    if (std::error_code ignored; !dump_directory_.empty())
      std::filesystem::create_directories(dump_directory_, ignored);
    options.progress = [](size_t done, size_t total) {
      show_progress_line(done == total ? "" : fmt::format("{} of {} rules", done, total));
    };
    return options;
  }

  SourceStore store_;
  ReportFiles files_;
  std::optional<GoTree> tree_;
  std::vector<std::string> paths_, sets_;
  std::string target_, goroot_, baseline_path_, dump_directory_, shard_, out_ = "assay-out";
  std::optional<double> timeout_;
  std::optional<uint64_t> jobs_, megabytes_;
  bool no_cache_ = false, no_confirm_ = false, verbose_ = false, json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_prove_command() { return std::make_unique<ProveCommand>(); }

}  // namespace assay
