// What both functions start from.
#include "oracle/validate/walk/attempt.h"

namespace assay::validation {

Attempt::Attempt(Setting& step_setting, const Strategy& chosen, Guesses& wrong)
    : setting(step_setting),
      strategy(chosen),
      wrong_guesses(wrong),
      graph(setting.platform.machine, setting.limits.work),
      guards(graph, setting.limits.work),
      judge(graph, guards, memories, samples, setting.book, setting.limits.open_lemmas),
      frame(graph, setting.platform, setting.before, setting.after, setting.escaped),
      closure(graph.fresh(graph.word_bits)) {
  judge.study_work = setting.limits.study_work;
  const unsigned word_size = graph.machine.word_size;
  graph.multiplies_by_halves = word_size == 4 && !setting.after.has_wide_integers;
  for (const Field& parameter : setting.step.before.signature()->fields) {
    for_each_leaf(parameter.type, word_size, [&](Type leaf, int64_t) {
      graph.spend(16);
      arguments.push_back(graph.fresh(leaf->is_bool() ? 1 : 8 * leaf->size(word_size)));
      if (leaf->is_pointer()) graph.mark_pointer_argument(arguments.back());
    });
  }
  for (uint32_t region = 0; region < frame.regions; ++region) entry_memory.push_back(graph.fresh(0));
}

Term Attempt::is_valid(const Access& access) {
  const Term address = graph.term_of(access.address);
  const Term is_aligned = graph.equal(graph.both(address, graph.word(access.alignment - 1)), 0);
  if (access.address.object < 0) return is_aligned;
  const Object object = graph.objects[access.address.object];
  const int64_t places = std::max<int64_t>(object.size - access.size + 1, 0);
  return graph.both(is_aligned, graph.below(graph.subtract(address, object.address), places));
}

}  // namespace assay::validation
