// Successor i is left by the i-th block of the chain, and the last successor by the block before that.
#include "oracle/godump/jump_tables.h"

#include <algorithm>

namespace assay::godump {

Dump without_jump_tables(Dump dump, unsigned word_size) {
  const std::string bits = std::to_string(8 * word_size);
  uint32_t next_label = 4 * Dump::label_limit;
  for (size_t at = 0, count = dump.blocks.size(); at < count; ++at) {
    const DumpValue table = dump.blocks[at].end;
    const std::vector<uint32_t> targets = dump.blocks[at].successors;
    if ((table.op != "JumpTable" && table.op != "JUMPTABLE") || table.arguments.empty() || targets.size() < 2) continue;
    const uint32_t start = dump.blocks[at].label, index = table.arguments[0];
    dump.blocks[at].values.push_back(
        {next_label++, "RequireIndex", "bool", std::to_string(targets.size()), "", {index}});
    for (size_t i = 0, link = at; i < targets.size(); ++i) {
      const auto target = std::ranges::find(dump.blocks, targets[i], &DumpBlock::label);
      if (target == dump.blocks.end() || std::ranges::count(target->predecessors, start) == 0) {
        throw Objection{"a jump table goes to a block that does not list it"};
      }
      DumpBlock& block = dump.blocks[link];
      *std::ranges::find(target->predecessors, start) = block.label;
      if (i + 1 == targets.size()) break;
      const uint32_t constant = next_label++, test = next_label++, following = next_label++;
      block.values.push_back({constant, "Const" + bits, "int", std::to_string(i)});
      block.values.push_back({test, "Eq" + bits, "bool", "", "", {index, constant}});
      block.end = {.op = "If", .arguments = {test}};
      block.successors = {targets[i], i + 2 == targets.size() ? targets.back() : following};
      if (i + 2 == targets.size()) continue;
      link = dump.blocks.size();
      dump.blocks.push_back({following, {block.label}});
    }
  }
  return dump;
}

}  // namespace assay::godump
