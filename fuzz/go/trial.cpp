// Trials with the same flags share a package, and all packages share one link and one process.
#include "fuzz/go/trial.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <set>

#include "backend/ir/text.h"
#include "fuzz/go/export.h"

namespace assay {
namespace {

using Kind = Finding::Kind;
using Numbers = std::vector<size_t>;  // Of trials.

constexpr uint64_t fuel = 100'000'000;
constexpr size_t max_message_bytes = 300;

std::vector<std::string> lines_of(const std::string& text) { return absl::StrSplit(text, '\n', absl::SkipEmpty()); }

// A line that ends in a colon is continued by the next.
std::string message_at(std::span<const std::string> lines, std::string_view otherwise) {
  if (lines.empty()) return std::string(otherwise);
  std::string message = lines[0].ends_with(':') && lines.size() > 1 ? lines[0] + " " + lines[1] : lines[0];
  std::ranges::replace_if(message, [](char c) { return !absl::ascii_isprint(c); }, ' ');
  return message.substr(0, max_message_bytes);
}

class Session {
 public:
  Session(const GoPlatform& platform, std::span<const Trial> trials, const TrialOptions& options)
      : platform_(platform), trials_(trials), options_(options), failures_(trials.size()) {}

  std::vector<std::optional<GoFailure>> finish() {
    Numbers all(trials_.size());
    std::iota(all.begin(), all.end(), 0);
    build_and_run(all);
    return std::move(failures_);
  }

 private:
  struct Compiled {
    std::string name;
    GoPackage package;
    Numbers group;
  };

  void fail(size_t trial, GoFailure failure) {
    is_done_ |= options_.is_enough && options_.is_enough(failure);
    failures_[trial] = std::move(failure);
  }

  void build_and_run(const Numbers& numbers) {
    GoBuild build(platform_);
    std::map<GoFlags, Numbers> groups;
    for (const size_t number : numbers) groups[trials_[number].flags].push_back(number);
    packages_.clear();
    linked_.clear();
    for (const auto& [flags, group] : groups) compile(build, group, flags);
    if (is_done_ || options_.only_compile || linked_.empty()) return;

    std::string imports, tables;
    for (const Compiled& compiled : packages_) {
      imports += fmt::format("import {0} \"{0}\"\n", compiled.name);
      tables += compiled.name + ".Modules, ";
    }
    CommandResult result = build.compile(
        "main",
        fmt::format("package main\nimport \"harness\"\n{}func main() {{ harness.Main({}) }}\n", imports, tables), {});
    if (result.succeeded) result = build.link();
    if (result.succeeded) {
      for (size_t first = 0; first < linked_.size() && !is_done_;) first = run(build, first, linked_.size());
      return;
    }
    const std::vector<std::string> lines = lines_of(result.output);
    if (linked_.size() == 1) return fail(linked_[0], {Kind::Crash, 0, message_at(lines, "the linker died"), true});
    blame_by_function(lines);
    Numbers all = linked_;
    if (drop_failed(all)) return build_and_run(all);
    const auto middle = all.begin() + std::ssize(all) / 2;
    build_and_run({all.begin(), middle});
    build_and_run({middle, all.end()});
  }

  void compile(GoBuild& build, Numbers group, const GoFlags& flags) {
    while (!group.empty() && !is_done_) {
      std::vector<const Module*> modules;
      for (const size_t number : group) modules.push_back(trials_[number].specimen->module.get());
      if (modules != exported_) package_ = export_package(modules);
      exported_ = modules;
      const std::string name = fmt::format("p{}", packages_.size());
      const CommandResult result = build.compile(name, package_.text, flags);
      if (result.succeeded) {
        packages_.push_back({name, package_, group});
        linked_.insert(linked_.end(), group.begin(), group.end());
        return;
      }
      if (group.size() == 1) return fail(group[0], refusal(result));
      // Only a trial that is refused alone is blamed: an assembler's error may come with another function's position.
      for (const size_t number : named_in(result.output, name + ".go:", group)) {
        if (is_done_) return;
        const Module* module = trials_[number].specimen->module.get();
        const CommandResult alone = GoBuild(platform_).compile(name, export_package({&module, 1}).text, flags);
        if (!alone.succeeded) fail(number, refusal(alone));
      }
      if (drop_failed(group)) continue;
      const auto middle = group.begin() + std::ssize(group) / 2;
      compile(build, {group.begin(), middle}, flags);
      group.erase(group.begin(), middle);
    }
  }

  static GoFailure refusal(const CommandResult& result) {
    return {Kind::Crash, 0, message_at(lines_of(result.output), "the compiler does not finish")};
  }

  // The trials that have a position among the compiler's errors.
  std::set<size_t> named_in(const std::string& errors, const std::string& file, const Numbers& group) const {
    std::set<size_t> named;
    for (size_t at = errors.find(file); at != std::string::npos; at = errors.find(file, at + 1)) {
      size_t line = 0;
      std::from_chars(errors.data() + at + file.size(), errors.data() + errors.size(), line);
      if (const std::optional<size_t> number = trial_at(package_, group, line)) named.insert(*number);
    }
    return named;
  }

  // The linker starts a line with the function that it cannot link: "p0.f7_3: ...".
  void blame_by_function(std::span<const std::string> lines) {
    for (size_t i = 0; i < lines.size(); ++i) {
      for (const auto& [name, package, group] : packages_) {
        if (!lines[i].starts_with(name + ".")) continue;
        const std::string function = lines[i].substr(name.size() + 1, lines[i].find(':') - name.size() - 1);
        const std::string_view before =
            std::string_view(package.text).substr(0, package.text.find("\nfunc " + function + "("));
        const std::optional<size_t> number = trial_at(package, group, 1 + std::ranges::count(before, '\n'));
        if (number && !failures_[*number]) fail(*number, {Kind::Crash, 0, message_at(lines.subspan(i), ""), true});
      }
    }
  }

  static std::optional<size_t> trial_at(const GoPackage& package, const Numbers& group, size_t line) {
    const size_t after = std::ranges::upper_bound(package.first_lines, line) - package.first_lines.begin();
    return after != 0 && after <= group.size() ? std::optional(group[after - 1]) : std::nullopt;
  }

  bool drop_failed(Numbers& numbers) const {
    return std::erase_if(numbers, [&](size_t number) { return failures_[number].has_value(); }) != 0;
  }

  // Takes the specimen's lines from the front of the output.
  static std::optional<GoFailure> compare(const Specimen& specimen, std::span<const std::string>& output) {
    std::optional<GoFailure> failure;
    for (size_t run = 0; run < specimen.lines.size(); ++run, output = output.subspan(1)) {
      const std::string& wanted = specimen.lines[run];
      if (output.empty() || !output[0].starts_with(wanted.substr(0, wanted.find(':') + 1))) {
        const bool hung = !output.empty() && output[0] == "hung";
        if (!failure) failure = {hung ? Kind::Hang : Kind::Fault, run, message_at(output, "it died without a word")};
        output = {};
        break;
      }
      if (!failure && output[0] != wanted) failure = {Kind::Miscompile, run, output[0]};
    }
    return failure;
  }

  // Runs the linked modules of that range in one process, and returns the first that is still to be run.
  size_t run(const GoBuild& build, size_t first, size_t end) {
    uint64_t most_fuel = 0;
    for (size_t i = first; i < end; ++i) most_fuel = std::max(most_fuel, trials_[linked_[i]].specimen->most_fuel);
    const std::vector<std::string> lines =
        lines_of(build
                     .run({fmt::format("ASSAY_FIRST={}", first), fmt::format("ASSAY_END={}", end),
                           fmt::format("ASSAY_MILLISECONDS={}", 500 + most_fuel / 10)},
                          3600)
                     .output);
    std::span<const std::string> output = lines;
    bool is_tainted = false;  // Wrong code may have written anywhere.
    for (size_t i = first; i < end && !is_done_; ++i) {
      if (std::optional<GoFailure> failure = compare(*trials_[linked_[i]].specimen, output)) {
        if (i != first && (is_tainted || failure->kind != Kind::Miscompile)) {
          run(build, i, i + 1);
        } else {
          fail(linked_[i], std::move(*failure));
        }
        is_tainted = true;
      }
      if (output.empty()) return i + 1;
    }
    return end;
  }

  const GoPlatform& platform_;
  std::span<const Trial> trials_;
  const TrialOptions& options_;
  std::vector<std::optional<GoFailure>> failures_;
  bool is_done_ = false;
  std::vector<const Module*> exported_;  // Into package_.
  GoPackage package_;
  std::vector<Compiled> packages_;
  Numbers linked_;  // Their trials, in order.
};

}  // namespace

Specimen SpecimenMaker::make(std::unique_ptr<Module> module, RunCounts* counts) {
  Specimen specimen;
  RunCounts uncounted;
  if (counts == nullptr) counts = &uncounted;
  interpreter_.load(*module);
  std::vector<Run> valid;
  for (const Run& run : module->runs) {
    lay_out_run(*module, run, target_.machine, invocation_);
    interpreter_.run(invocation_, outcome_, fuel);
    if (!may_fault_ && outcome_.ending == Ending::Panicked && outcome_.panic == PanicKind::Nil)
      outcome_.ending = Ending::Invalid;
    std::optional<std::string> line;
    if (outcome_.finished()) line = expected_go_line(invocation_, valid.size(), target_.machine, outcome_);
    if (outcome_.finished() && !line) outcome_.ending = Ending::Invalid;
    ++(outcome_.finished()                  ? counts->compared
       : outcome_.ending == Ending::Invalid ? counts->invalid
                                            : counts->out_of_fuel);
    if (!outcome_.finished()) continue;
    counts->panicked += outcome_.ending == Ending::Panicked;
    specimen.lines.push_back(std::move(*line));
    // The harness takes time for each byte that it sets up and observes.
    specimen.most_fuel = std::max(specimen.most_fuel, outcome_.fuel_used + invocation_.memory.size());
    valid.push_back(run);
  }
  module->runs = std::move(valid);
  specimen.module = std::move(module);
  return specimen;
}

Specimen SpecimenMaker::parse(const std::string& text) {
  return make(parse_module({"case.ssa", text}, std::array{&target_}));
}

std::vector<std::optional<GoFailure>> run_trials(const GoPlatform& platform, std::span<const Trial> trials,
                                                 const TrialOptions& options) {
  return Session(platform, trials, options).finish();
}

std::string crash_signature(std::string_view message) {
  // A value that it quotes differs from one case to the next.
  const std::string kept(message.substr(0, message.find(" = ")));
  std::string signature;
  size_t words = 0, capitals = 0;
  for (const absl::string_view word : absl::StrSplit(kept, ' ', absl::SkipEmpty())) {
    const bool is_plain =
        std::ranges::all_of(word, [](char c) { return absl::ascii_islower(c) || c == ':' || c == '-'; });
    // An assembler names an instruction, which may come in several widths, and then the kinds of its operands.
    const bool is_kind = std::ranges::all_of(word, absl::ascii_isupper) && capitals++ != 0;
    if ((is_plain || is_kind) && ++words <= 16) signature += (signature.empty() ? "" : " ") + std::string(word);
  }
  return signature;
}

}  // namespace assay
