// Named variables. A value that names a new part of a variable must have those bytes of a value that named the whole.
#include <fmt/core.h>

#include <algorithm>

#include "oracle/validate/sides/follower.h"

namespace assay::validation {
namespace {

// The variable that the program declared, and where in it this one starts.
std::pair<std::string_view, int64_t> origin_of(const Function& f, uint32_t variable) {
  int64_t offset = 0;
  for (; f.variables[variable].whole >= 0; variable = f.variables[variable].whole)
    offset += f.variables[variable].offset;
  return {f.variables[variable].name, offset};
}

}  // namespace

bool Follower::holds_part(const Naming& part, const Naming& whole) {
  const Step& step = attempt_.setting.step;
  const auto [name, offset] = origin_of(step.after, part.variable);
  const auto [whole_name, whole_offset] = origin_of(step.before, whole.variable);
  if (name != whole_name) return false;
  const auto own = definitions_.find(part.value->label, 0), other = reference_.definitions.find(whole.value->label, 0);
  if (!own || !other) return !own;  // No run reaches it.

  const unsigned word_size = graph_.machine.word_size;
  const Paths paths = guards_.both(own->paths, other->paths);
  size_t own_leaf = 0, matched = 0;
  for_each_leaf(part.value->type, word_size, [&](Type type, int64_t own_offset) {
    const Term value = graph_.as_byte(own->leaves[own_leaf++]);
    const int64_t size = type->size(word_size);
    size_t other_leaf = 0;
    for_each_leaf(whole.value->type, word_size, [&](Type other_type, int64_t other_offset) {
      const Term bits = graph_.as_byte(other->leaves[other_leaf++]);
      const int64_t skipped = offset + own_offset - whole_offset - other_offset;
      const int64_t rest = other_type->size(word_size) - skipped - size;
      if (skipped < 0 || rest < 0) return;
      const Term wanted = graph_.slice(bits, 8 * (graph_.machine.big_endian ? rest : skipped), 8 * size);
      matched += value == wanted || (paths != no_paths && judge_.refines(value, wanted, paths, effort_));
    });
  });
  return matched == own_leaf;
}

void Follower::check_names() {
  const Step& step = attempt_.setting.step;
  absl::flat_hash_set<std::string_view> old_names;
  for (const Variable& variable : step.before.variables) old_names.insert(variable.name);
  for (const Naming& part : step.after.namings) {
    const Variable& variable = step.after.variables[part.variable];
    if (variable.whole < 0 || old_names.contains(variable.name)) continue;
    graph_.spend(step.before.namings.size());
    if (std::ranges::none_of(step.before.namings, [&](const Naming& whole) { return holds_part(part, whole); })) {
      throw Unproved{fmt::format("v{} holds the variable {}", part.value->label, variable.name)};
    }
  }
}

}  // namespace assay::validation
