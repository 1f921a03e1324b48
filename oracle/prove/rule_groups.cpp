// Which conventions each file of rules is held to.
#include "oracle/prove/rule_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>

#include "backend/target/target.h"
#include "oracle/gotree/go_tree.h"

namespace assay {
namespace {

bool is_in_set(std::string_view path, const std::string& set) {
  return path.find("/" + set + "/") != std::string_view::npos || path.ends_with("/" + set + ".rules");
}

bool uses_machine_op(const Rule& rule) {
  const auto is_machine_op = [](const auto& node) { return !is_generic(node.op); };
  return rule.unsupported.empty() &&
         (std::ranges::any_of(rule.match, is_machine_op) || std::ranges::any_of(rule.result, is_machine_op));
}

// Gives the set's name alone.
std::string_view take_lines(std::string_view set, RuleGroup& group) {
  const size_t colon = set.find(':');
  if (colon == std::string_view::npos) return set;
  const char* end = set.data() + set.size();
  std::from_chars_result read = std::from_chars(set.data() + colon + 1, end, group.first_line);
  group.last_line = group.first_line;
  if (read.ec == std::errc() && read.ptr != end && *read.ptr == '-')
    read = std::from_chars(read.ptr + 1, end, group.last_line);
  if (read.ec != std::errc() || read.ptr != end) {
    throw InputError(fmt::format("`{}` is not a set with a line or a range of lines, such as AMD64:900-920", set));
  }
  return set.substr(0, colon);
}

}  // namespace

std::vector<RuleFile> builtin_files_in(const Target* target, std::span<const std::string> sets) {
  std::vector<RuleFile> files = builtin_rule_files();
  std::erase_if(files, [&](const RuleFile& file) {
    return target != nullptr && file.target != nullptr && file.target != target;
  });
  for (const std::string& set : sets) {
    if (std::ranges::none_of(files, [&](const RuleFile& file) { return is_in_set(file.source.name, set); })) {
      throw InputError(fmt::format("no built-in rules are in a folder or file named `{}`", set));
    }
  }
  std::erase_if(files, [&](const RuleFile& file) {
    return !sets.empty() &&
           std::ranges::none_of(sets, [&](const std::string& set) { return is_in_set(file.source.name, set); });
  });
  return files;
}

std::vector<RuleGroup> builtin_groups(const Target* target, std::span<const std::string> sets) {
  std::map<std::pair<RuleSet, const Target*>, std::shared_ptr<const Theory>> theories;
  std::vector<RuleGroup> groups;
  for (const RuleFile& file : builtin_files_in(target, sets)) {
    std::shared_ptr<const Theory>& theory = theories[{file.set, file.target}];
    if (!theory) theory = make_theory(file.set, file.target);
    groups.push_back({theory, make_rule_reader(file.target).read(file.source)});
  }
  return groups;
}

RuleGroup user_group(const SourceFile& file, const Target* target) {
  const std::filesystem::path path = std::filesystem::absolute(file.name).lexically_normal();
  for (const RuleFile& builtin : builtin_rule_files()) {
    if (path.native().ends_with("/" + std::string(builtin.source.name))) {
      return {make_theory(builtin.set, builtin.target), make_rule_reader(builtin.target).read(file)};
    }
  }
  std::vector<Rule> rules = make_rule_reader(target).read(file);
  const RuleSet machine_set = path.filename().native().starts_with("late") ? RuleSet::Late : RuleSet::Lower;
  return {make_theory(std::ranges::any_of(rules, uses_machine_op) ? machine_set : RuleSet::Generic, target),
          std::move(rules)};
}

RuleGroup go_group(GoTree& tree, std::string_view set, const SourceFile* draft) {
  RuleGroup group;
  set = take_lines(set, group);
  group.rules = draft == nullptr ? tree.read(set) : tree.read(set, *draft);
  const GoMachine& machine = tree.machine(set);
  if (tree.is_generic(set)) {
    const bool splits_integers = set == "dec64";
    group.theory = std::make_shared<Theory>(tree.ops(set), every_machine(splits_integers ? 4 : 0),
                                            Conventions{.decomposed = splits_integers, .go = true});
  } else {
    using enum Conventions::Values;
    group.theory =
        std::make_shared<Theory>(tree.ops(set), machine.variants,
                                 Conventions{.values = set.ends_with("latelower") ? WholeRegisters : Registers,
                                             .decomposed = true,
                                             .go = true,
                                             .whole_bools = machine.whole_bools,
                                             .reloads_with_zeros = machine.reloads_with_zeros,
                                             .wide_floats = machine.wide_floats});
  }
  if (set.starts_with("simd") || group.theory->machines.empty()) {
    for (Rule& rule : group.rules) rule.unsupported = fmt::format("the ops of {}, which have no meanings", set);
  }
  const Assumptions assumptions(tree, set);
  for (size_t i = 0; i < group.rules.size(); ++i) {
    std::vector<Premise> premises = assumptions.premises(group.rules[i]);
    if (!premises.empty()) group.premises[i] = std::move(premises);
  }
  return group;
}

}  // namespace assay
