// Reads a dump line by line, and then drops the edges from blocks that it leaves out.
#include "oracle/godump/dump.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "oracle/godump/brackets.h"

namespace assay::godump {
namespace {

class LineReader {
 public:
  explicit LineReader(std::string_view line) : line_(line), rest_(line) {}

  bool accept(std::string_view word) {
    skip_spaces();
    return skip_prefix(rest_, word);
  }
  bool is_at_label(char letter) {
    skip_spaces();
    return rest_.size() > 1 && rest_[0] == letter && rest_[1] >= '0' && rest_[1] <= '9';
  }

  uint32_t label(char letter) {
    if (!is_at_label(letter)) fail();
    const std::optional<int64_t> number = to_integer(up_to(" :").substr(1));
    if (!number) fail();
    if (*number >= Dump::label_limit) throw Unmodelled{"a function of over a million values"};
    return *number;
  }

  std::vector<uint32_t> labels(char letter) {
    std::vector<uint32_t> all;
    while (is_at_label(letter)) all.push_back(label(letter));
    return all;
  }

  DumpValue value() {
    DumpValue value{.label = label('v')};
    if (!accept("= ")) fail();
    value.op = up_to(" ");
    if (!accept("<")) fail();
    value.type = enclosed(">");
    operands(value);
    if (accept(": ")) value.location = up_to(" ");
    if (accept("tmp=")) value.temporary = up_to(" ");
    return value;
  }

  void end_of(DumpBlock& block) {
    skip_spaces();
    block.end.op = up_to(" ");
    if (block.end.op.empty()) fail();
    operands(block.end);
    if (accept("->")) block.successors = labels('b');
  }

  std::string_view enclosed(std::string_view closing) {
    const std::string_view inside = up_to(closing);
    if (!skip_prefix(rest_, closing)) fail();
    return inside;
  }

  [[noreturn]] void fail() const { throw Unmodelled{fmt::format("the line `{}` of a dump", line_.substr(0, 100))}; }

 private:
  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  std::string_view up_to(std::string_view marks) {
    const std::string_view part = rest_.substr(0, find_outside_brackets(rest_, marks));
    rest_.remove_prefix(part.size());
    return part;
  }

  void operands(DumpValue& value) {
    for (int i = 0; i < 2; ++i) {
      if (accept("{")) value.symbol = enclosed("}");
      if (accept("[")) value.number = enclosed("]");
    }
    value.arguments = labels('v');
  }

  const std::string_view line_;
  std::string_view rest_;
};

// The text does not say which of several edges between two blocks is which, so their phis must not care.
void keep_live_edges(DumpBlock& block, const std::map<uint32_t, const DumpBlock*>& blocks) {
  const std::vector<uint32_t> listed = std::exchange(block.predecessors, {});
  std::vector<size_t> kept;
  for (size_t i = 0; i < listed.size(); ++i) {
    const auto from = blocks.find(listed[i]);
    const auto edges = from == blocks.end() ? 0 : std::ranges::count(from->second->successors, block.label);
    if (std::ranges::count(block.predecessors, listed[i]) == edges) continue;
    block.predecessors.push_back(listed[i]);
    kept.push_back(i);
  }
  for (DumpValue& phi : block.values) {
    if (phi.op != "Phi") continue;
    if (phi.arguments.size() != listed.size()) throw Unmodelled{"a phi without one argument for each edge"};
    const std::vector<uint32_t> all = std::exchange(phi.arguments, {});
    for (const size_t i : kept) {
      for (size_t other = 0; other < listed.size(); ++other) {
        if (listed[other] == listed[i] && all[other] != all[i]) {
          throw Unmodelled{"two edges between two blocks, which a dump does not tell apart"};
        }
      }
      phi.arguments.push_back(all[i]);
    }
  }
}

}  // namespace

Dump read_dump(std::string_view function, std::string_view text) {
  Dump dump;
  std::string_view heading = take_until(text, '\n');
  if (!skip_prefix(heading, function) || !skip_prefix(heading, " ")) LineReader(heading).fail();
  dump.signature = heading;
  bool is_open = false;  // A live value of a dead block is printed, but the block is not.
  while (!text.empty() && !text.starts_with("name ")) {
    const std::string_view line = take_until(text, '\n');
    const bool is_dead = line.ends_with(" DEAD");
    LineReader in(line);
    if (in.accept("(")) in.enclosed(")");
    if (in.is_at_label('b')) {
      is_open = !is_dead;
      if (is_dead) continue;
      DumpBlock& block = dump.blocks.emplace_back(DumpBlock{in.label('b')});
      if (in.accept(": <-")) block.predecessors = in.labels('b');
    } else if (in.is_at_label('v')) {
      if (is_open && !is_dead) dump.blocks.back().values.push_back(in.value());
    } else if (!line.starts_with(' ')) {
      in.fail();
    } else if (std::exchange(is_open, false)) {
      in.end_of(dump.blocks.back());
    }
  }
  if (dump.blocks.empty() || is_open) throw Unmodelled{"a dump that ends early"};

  std::map<uint32_t, const DumpBlock*> blocks;
  for (DumpBlock& block : dump.blocks) {
    blocks[block.label] = &block;
    if (block.end.op != "First") continue;
    block.end.op = "Plain";
    block.successors.resize(1);
  }
  for (DumpBlock& block : dump.blocks) keep_live_edges(block, blocks);
  const auto entry = std::ranges::find_if(dump.blocks, [](const DumpBlock& b) { return b.predecessors.empty(); });
  if (entry == dump.blocks.end()) throw Unmodelled{"a function with no entry"};
  std::rotate(dump.blocks.begin(), entry, entry + 1);
  return dump;
}

bool is_same_code(Dump before, Dump after, bool has_order) {
  for (Dump* dump : {&before, &after}) {
    std::ranges::sort(dump->blocks.begin() + 1, dump->blocks.end(), {}, &DumpBlock::label);
    for (DumpBlock& block : dump->blocks) {
      if (!has_order) std::ranges::sort(block.values, {}, &DumpValue::label);
    }
  }
  return before.blocks == after.blocks;
}

}  // namespace assay::godump
