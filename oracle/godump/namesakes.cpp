// As a function is built, each mention of a variable makes a LocalAddr, and labels grow. So the copies of an inlined
// body mention theirs one after another, and all in the same way. A LocalAddr then keeps its label until lowering.
#include "oracle/godump/namesakes.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace assay::godump {
namespace {

using Names = std::map<uint32_t, std::string>;  // By the label of a LocalAddr.

// The place of an inlined variable is a list of the calls that lead to it, and of its own.
bool are_copies(std::span<const std::string> places) {
  const auto parts = [](const std::string& place) -> std::vector<std::string> {
    return absl::StrSplit(place, absl::ByAnyChar(" ,"));
  };
  return std::ranges::any_of(parts(places[0]), [&](const std::string& part) {
    return std::ranges::all_of(places, [&](const std::string& place) {
      return parts(place).size() > 1 && std::ranges::count(parts(place), part) != 0;
    });
  });
}

// Empty if they cannot be told apart.
Names names_as_built(std::span<const PackageFacts::Declared> namesakes, const Dump& built) {
  const std::string& name = namesakes[0].name;
  ByName<std::map<uint32_t, std::string>> mentions;  // By type and label: the accesses that use it.
  std::map<uint32_t, std::string*> uses;
  built.for_each_value([&](const DumpValue& v) {
    if (v.op == "LocalAddr" && v.symbol == name) uses[v.label] = &mentions[v.type][v.label];
  });
  built.for_each_value([&](const DumpValue& v) {
    const bool is_access = v.op == "Load" || v.op == "Store" || v.op == "Zero" || v.op == "Move";
    if (is_access && !v.arguments.empty() && uses.contains(v.arguments[0])) *uses[v.arguments[0]] += v.op;
  });

  Names names;
  size_t earlier = 0;
  for (const auto& [type, by_label] : mentions) {
    std::vector<std::string> places;
    for (const PackageFacts::Declared& variable : namesakes) {
      if ("*" + variable.type == type) places.push_back(variable.place);
    }
    const std::vector<std::pair<uint32_t, std::string>> all(by_label.begin(), by_label.end());
    if (places.empty() || all.size() % places.size() != 0 || (places.size() > 1 && !are_copies(places))) return {};
    const size_t each = all.size() / places.size();
    for (size_t i = 0; i < all.size(); ++i) {
      if (all[i].second != all[i % each].second) return {};
      names[all[i].first] = fmt::format("{}#{}", name, earlier + i / each + 1);
    }
    earlier += places.size();
  }
  return names;
}

}  // namespace

void separate_namesakes(std::span<const PackageFacts::Declared> namesakes, std::span<Dump> dumps) {
  Names names = names_as_built(namesakes, dumps[0]);
  for (Dump& dump : dumps) {
    std::set<std::string> left;
    for (const auto& [label, name] : names) left.insert(name);
    Names next;
    bool is_lost = dump.blocks.empty();
    for (DumpBlock& block : dump.blocks) {
      for (DumpValue& v : block.values) {
        if (v.symbol != namesakes[0].name || v.op.starts_with("Var") || v.op.starts_with("Arg")) continue;
        const bool is_known = v.op == "LocalAddr" && names.contains(v.label);
        if (is_known || left.size() == 1) {
          v.symbol = next[v.label] = is_known ? names[v.label] : *left.begin();
        } else {
          is_lost = true;
        }
      }
    }
    if (is_lost) return;
    names = std::move(next);
  }
}

}  // namespace assay::godump
