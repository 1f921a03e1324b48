// The path is a table and not a diagram, so that an exclusion costs its own size, however long the path has grown.
#include "oracle/validate/judge/path_finder.h"

#include <algorithm>

namespace assay::validation {

void PathFinder::start() {
  for (const uint32_t level : fixed_) settings_[level] = Setting::Free;
  fixed_.clear();
  settings_.resize(guards_.atom_count() + 1);
  start_time_ = ++time_;
}

void PathFinder::take_first(Paths paths) {
  ++time_;
  for (uint32_t top = guards_.level(paths); top != 0; top = guards_.level(paths)) {
    const bool value = guards_.given(paths, top, true) != no_paths;
    settings_[top] = value ? Setting::True : Setting::False;
    fixed_.push_back(top);
    paths = guards_.given(paths, top, value);
  }
}

// A constant stays so as more conditions are fixed.
Paths PathFinder::remainder(Paths paths) {
  const uint32_t top = guards_.level(paths);
  if (top == 0) return paths;
  const auto index = static_cast<size_t>(paths);
  if (index >= remainders_.size()) remainders_.resize(2 * index);
  const Remainder known = remainders_[index];
  if (known.time == time_ || (known.time >= start_time_ && guards_.level(known.paths) == 0)) return known.paths;
  const Paths yes = guards_.given(paths, top, true), no = guards_.given(paths, top, false);
  Paths left = paths;
  if (settings_[top] != Setting::Free) {
    left = remainder(settings_[top] == Setting::True ? yes : no);
  } else if (const Paths if_so = remainder(yes), if_not = remainder(no); if_so != yes || if_not != no) {
    left = guards_.choose(guards_.variable(top), if_so, if_not);
  }
  remainders_[index] = {time_, left};
  return left;
}

bool PathFinder::find(Paths& paths, std::span<const Paths> exclusions) {
  const auto avoids = [&](Paths excluded) {
    const Paths left = remainder(excluded);
    if (left != no_paths) take_first(~left);
    return left != all_paths;
  };
  while (paths != no_paths) {
    start();
    take_first(paths);
    graph_.spend(exclusions.size());
    const auto obstacle = std::ranges::find_if_not(exclusions, avoids);
    if (obstacle == exclusions.end()) return true;
    paths = guards_.both(paths, ~*obstacle);
  }
  return false;
}

Cube PathFinder::conditions(size_t most) {
  std::ranges::sort(fixed_, std::greater());
  Cube cube;
  for (const uint32_t level : std::span(fixed_).first(std::min(most, fixed_.size()))) {
    const Term atom = guards_.atom(level);
    cube.push_back(settings_[level] == Setting::True ? atom : graph_.negation(atom));
  }
  return cube;
}

}  // namespace assay::validation
