// Reads lines such as `rewriting v8 = Lsh64x64 <int> v6 v7  ->  v8 = SHLQ <int> v6 v7`, and those for blocks.
#include "fuzz/go/rewrite_log.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "fuzz/go/export.h"

namespace assay {
namespace {

constexpr const char* log_flag = "-d=ssa/~^(.*opt|.*lower|decompose.builtin|divmod|divisible)$/debug=2";

struct Printed {
  std::string name, op;  // A block has no name.
  std::vector<std::string> arguments;
};

Printed read_printed(const std::string& text) {
  const std::vector<std::string> words = absl::StrSplit(text, ' ', absl::SkipEmpty());
  Printed printed;
  const size_t op = words.size() > 2 && words[1] == "=" ? 2 : 0;
  if (op != 0) printed.name = words[0];
  if (!words.empty()) printed.op = words[op];
  for (size_t i = op + 1; i < words.size(); ++i) {
    if (words[i].size() > 1 && words[i][0] == 'v' && absl::ascii_isdigit(words[i].back()))
      printed.arguments.push_back(words[i]);
  }
  return printed;
}

}  // namespace

RewriteLog::RewriteLog(const GoPlatform& platform, const Trial& trial) {
  GoFlags flags = trial.flags;
  flags.emplace_back(log_flag);
  const Module* module = trial.specimen->module.get();
  const std::string log = GoBuild(platform).compile("traced", export_package({&module, 1}).text, flags).output;
  std::map<std::string, std::string> ops;  // By name of value.
  const std::vector<std::string> lines = absl::StrSplit(log, '\n');
  for (const std::string& line : lines) {
    constexpr std::string_view opening = "rewriting ", arrow = "  ->  ", looking = ": consider ";
    if (const size_t at = line.find(looking); at != std::string::npos) {
      const Printed value = read_printed(line.substr(at + looking.size()));
      ops[value.name] = value.op;
    }
    const size_t middle = line.find(arrow);
    if (!line.starts_with(opening) || middle == std::string::npos) continue;
    const Printed before = read_printed(line.substr(opening.size(), middle - opening.size()));
    const Printed after = read_printed(line.substr(middle + arrow.size()));
    Rewrite& rewrite = rewrites_.emplace_back(Rewrite{before.op, after.op});
    for (const std::string& argument : before.arguments) rewrite.arguments.push_back(ops[argument]);
    ops[after.name] = after.op;
    // An argument that it did not have may be a new value, with the name of a dead one.
    for (const std::string& argument : after.arguments) {
      if (std::ranges::count(before.arguments, argument) == 0) ops.erase(argument);
    }
  }
}

bool RewriteLog::may_have_fired(const GoRule& go_rule) const {
  const Rule& rule = *go_rule.rule;
  const OpTable& ops = go_rule.group->theory->ops;
  const ResultNode& root = rule.result.back();
  const std::string result = root.kind == ResultNode::Kind::New && !rule.result_block ? ops[root.op].name : "Copy";
  return std::ranges::any_of(rewrites_, [&](const Rewrite& rewrite) {
    if (rewrite.from != ops[rule.match[0].op].name || rewrite.to != result) return false;
    const auto unknown = [](const std::string& op) { return op.empty() || op == "Copy"; };
    std::ptrdiff_t spare = std::ranges::count_if(rewrite.arguments, unknown);
    for (const uint16_t argument : rule.match[0].args) {
      const Op op = rule.match[argument].op;
      spare -= op != Op::Invalid && std::ranges::count(rewrite.arguments, ops[op].name) == 0;
    }
    return spare >= 0;
  });
}

}  // namespace assay
