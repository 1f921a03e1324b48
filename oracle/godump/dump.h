// One of the files that Go's compiler writes for -d=ssa/all/dump=NAME, cut into its parts. Nothing has a meaning yet.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace assay::godump {

// Something in a dump has no model. It makes a step `unsupported`.
struct Unmodelled {
  std::string reason;
};

// A dump breaks a rule that all of Go's code keeps. Unless a run shows the harm, it makes a step `unknown`.
struct Objection {
  std::string reason;
};

struct DumpValue {
  uint32_t label = 0;  // 0 for the end of a block, whose op is the block's kind.
  std::string op, type;
  std::string number, symbol;  // What is between square brackets, and between braces.
  std::vector<uint32_t> arguments;
  std::string location, temporary;  // After register allocation.

  bool operator==(const DumpValue&) const = default;
};

struct DumpBlock {
  uint32_t label = 0;
  std::vector<uint32_t> predecessors, successors;
  std::vector<DumpValue> values;
  DumpValue end;

  bool operator==(const DumpBlock&) const = default;
};

// Only what can run is kept: a `First` is a `Plain`, and phis have no arguments for edges that are never taken.
struct Dump {
  static constexpr uint32_t label_limit = 1 << 20;  // Values that are added to a dump have labels from here on.

  std::string signature;
  std::vector<DumpBlock> blocks;  // The entry is first.

  template <class Visit>
  void for_each_value(Visit&& visit) const {
    for (const DumpBlock& block : blocks) {
      for (const DumpValue& value : block.values) visit(value);
    }
  }
};

// Raises Unmodelled, with the line, for text that is no dump of the function.
Dump read_dump(std::string_view function, std::string_view text);

// Whether they have the same values and edges under the same labels. The order of blocks does not count.
bool is_same_code(Dump before, Dump after, bool has_order);

}  // namespace assay::godump
