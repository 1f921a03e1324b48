// The file is generated, so its lines have few forms. Its table of ops is in the order of its constants.
#include "oracle/godump/register_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "oracle/godump/brackets.h"

namespace assay::godump {
namespace {

// From just after `start` to `end`; empty if there is no such start.
std::string_view between(std::string_view text, std::string_view start, std::string_view end) {
  const size_t at = text.find(start);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + start.size());
  return text.substr(0, text.find(end));
}

std::string_view trimmed(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

uint64_t leading_number(std::string_view text) {
  uint64_t number = 0;
  for (text = trimmed(text); !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1)) {
    number = 10 * number + (text[0] - '0');
  }
  return number;
}

RegisterRules::Demands read_demands(std::string_view entry) {
  RegisterRules::Demands demands;
  auto* operands = &demands.inputs;
  while (!entry.empty()) {
    std::string_view line = trimmed(take_until(entry, '\n'));
    if (skip_prefix(line, "{")) {
      const size_t index = leading_number(take_until(line, ','));
      if (!line.empty()) (*operands)[index] = leading_number(line);
      continue;
    }
    std::string_view key = take_until(line, ':');
    if (key == "outputs") operands = &demands.outputs;
    if (key == "clobbers") demands.clobbers = leading_number(line);
    demands.clobbers_flags |= key == "clobberFlags";
    demands.result_in_arg0 |= key == "resultInArg0";
    demands.result_not_in_args |= key == "resultNotInArgs";
    demands.is_fixed |= key == "fixedReg";
    if (skip_prefix(key, "clobbersArg")) demands.clobbered_arguments.push_back(leading_number(key));
  }
  return demands;
}

}  // namespace

RegisterRules::RegisterRules(std::string_view op_gen, std::string_view machine) {
  std::string_view lines = between(op_gen, fmt::format("\nvar registers{} = [...]Register{{\n", machine), "\n}");
  while (!lines.empty()) names.emplace_back(between(take_until(lines, '\n'), "\"", "\""));
  for (auto [bank, list] : {std::pair("Int", &integers), {"Float", &floats}}) {
    const std::string_view numbers = between(op_gen, fmt::format("\nvar param{}Reg{} = []int8{{", bank, machine), "}");
    for (const std::string_view number : split_outside_brackets(numbers, ',')) {
      if (leading_number(number) < names.size()) list->push_back(names[leading_number(number)]);
    }
  }

  std::string_view constants = between(op_gen, "\tOpInvalid Op = iota\n", "\n)");
  std::string_view table = between(op_gen, "{name: \"OpInvalid\"},\n", "\n}");
  while (!constants.empty()) {
    const std::string_view constant = trimmed(take_until(constants, '\n'));
    if (constant.empty()) continue;
    const std::string_view entry = table.substr(0, table.find("\n\t},"));
    table.remove_prefix(std::min(entry.size() + 1, table.size()));
    const std::string_view name = between(entry, "\"", "\"");
    if (constant == fmt::format("Op{}{}", machine, name)) ops.emplace(name, read_demands(entry));
  }
}

}  // namespace assay::godump
