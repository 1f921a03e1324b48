// Reduced, ordered diagrams with negated edges.
#include "oracle/validate/lemmas/diagram.h"

#include <algorithm>

namespace assay::validation {
namespace {

using enum Proposition;

bool is_negation(Proposition p) { return static_cast<uint32_t>(p) % 2 != 0; }
uint64_t pack(Proposition p, Proposition q) { return static_cast<uint64_t>(p) << 32 | static_cast<uint64_t>(q); }
size_t hash(Proposition p, Proposition q, uint64_t third) {
  return (pack(p, q) * 0x9e3779b97f4a7c15 + third) * 0xd6e8feb86659fd93 >> 32;
}

}  // namespace

Diagram::Diagram(uint64_t steps)
    : steps_left_(steps), nodes_{{0, False, False}}, recent_(256), unique_(2 * recent_.size()) {}

uint32_t& Diagram::place_of(const Node& wanted) {
  for (size_t at = hash(wanted.low, wanted.high, wanted.level);; ++at) {
    uint32_t& place = unique_[at & (unique_.size() - 1)];
    if (place == 0 || nodes_[place] == wanted) return place;
  }
}

void Diagram::grow() {
  recent_.assign(4 * recent_.size(), {});
  unique_.assign(2 * recent_.size(), 0);
  for (uint32_t index = 1; index < nodes_.size(); ++index) place_of(nodes_[index]) = index;
}

Proposition Diagram::node(uint32_t level, Proposition low, Proposition high) {
  if (low == high) return low;
  if (is_negation(low)) return ~node(level, ~low, ~high);
  uint32_t& place = place_of({level, low, high});
  if (place != 0) return static_cast<Proposition>(2 * place);
  const uint32_t index = place = nodes_.size();
  nodes_.push_back({level, low, high});
  if (nodes_.size() > recent_.size()) grow();
  return static_cast<Proposition>(2 * index);
}

Proposition Diagram::given(Proposition p, uint32_t level, bool value) const {
  const Node& root = nodes_[static_cast<uint32_t>(p) / 2];
  if (root.level != level) return p;
  const Proposition branch = value ? root.high : root.low;
  return is_negation(p) ? ~branch : branch;
}

Diagram::Choice& Diagram::recent(Proposition condition, Proposition yes, Proposition no) {
  return recent_[hash(condition, yes, static_cast<uint64_t>(no)) & (recent_.size() - 1)];
}

Proposition Diagram::choose(Proposition condition, Proposition yes, Proposition no) {
  if (is_negation(condition)) return choose(~condition, no, yes);
  if (condition == False) return no;
  if (yes == condition || yes == ~condition) yes = yes == condition ? True : False;
  if (no == condition || no == ~condition) no = no == condition ? False : True;
  if (yes == no) return yes;
  if (is_negation(no)) return ~choose(condition, ~yes, ~no);
  if (yes == True && no == False) return condition;

  if (const Choice& known = recent(condition, yes, no);
      known.condition == condition && known.yes == yes && known.no == no) {
    return known.result;
  }
  if (steps_left_ == 0) throw TooLarge();
  --steps_left_;
  const uint32_t top = std::max({level(condition), level(yes), level(no)});
  const auto branch = [&](bool value) {
    return choose(given(condition, top, value), given(yes, top, value), given(no, top, value));
  };
  const Proposition low = branch(false), high = branch(true), result = node(top, low, high);
  recent(condition, yes, no) = {condition, yes, no, result};
  return result;
}

Proposition Diagram::simplified(Proposition p, Proposition care) {
  if (level(p) == 0 || level(care) == 0) return p;
  if (p == care || p == ~care) return p == care ? True : False;
  if (const auto known = simplified_.find({p, care}); known != simplified_.end()) return known->second;
  const uint32_t top = std::max(level(p), level(care));
  const Proposition care_low = given(care, top, false), care_high = given(care, top, true);
  Proposition result = False;
  if (level(p) != top) {
    result = simplified(p, either(care_low, care_high));
  } else if (care_low == False || care_high == False) {
    result = simplified(given(p, top, care_low == False), either(care_low, care_high));
  } else {
    const Proposition low = simplified(given(p, top, false), care_low);
    result = node(top, low, simplified(given(p, top, true), care_high));
  }
  return simplified_[{p, care}] = result;
}

}  // namespace assay::validation
