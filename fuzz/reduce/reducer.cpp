// The search. Each edit lists its steps; they are tried all at once, then in halves, quarters and so on, with every
// edit taking its turn at one grain before any goes finer, so that a large case loses most of its size in a few tests.
// A candidate is always printed and read back, so what is tested is exactly what is saved.
#include "fuzz/reduce/reducer.h"

#include <absl/container/flat_hash_set.h>

#include "backend/ir/text.h"
#include "fuzz/reduce/edits.h"

namespace assay {
namespace {

constexpr uint64_t effort_of_a_candidate = 20;  // Besides its values.

class Reducer {
 public:
  Reducer(std::string text, const Target& target, const ReductionTest& test)
      : target_(target), test_(test), tracer_(target), text_(std::move(text)) {
    const std::unique_ptr<Module> module = parse(text_);
    // A file that starts with an invalid run or an unmet expectation may be interesting for just that reason.
    keeps_valid_ = tracer_.are_runs_valid(*module, Tracer::max_fuel);
    fuel_ = 2 * tracer_.most_fuel_used() + 10'000;
    adopt(*module);
    effort_limit_ = max_effort(values_);
  }

  std::string run() {
    while (std::ranges::any_of(edit_tiers(), [&](std::span<const Edit> edits) { return sweep(edits); })) continue;
    return std::move(text_);
  }

 private:
  bool is_spent() const { return effort_ >= effort_limit_; }

  std::unique_ptr<Module> parse(const std::string& text) const {
    return parse_module({"case.ssa", text}, std::array{&target_});
  }

  void adopt(const Module& module) {
    weight_ = weigh(module);
    values_ = count_values(module);
    trace_ = tracer_.trace(*parse(text_), fuel_);
  }

  // Returns whether the case shrank.
  bool sweep(std::span<const Edit> edits) {
    const uint64_t first_weight = weight_;
    const uint64_t first_accepted = accepted_;
    std::vector<const Edit*> unfinished;
    for (const Edit& edit : edits) unfinished.push_back(&edit);
    for (size_t parts = 1; !unfinished.empty() && 2 * weight_ > first_weight; parts *= 2) {
      std::vector<const Edit*> coarse;
      for (const Edit* edit : unfinished) {
        if (try_in_parts(*edit, parts) > 1) coarse.push_back(edit);
      }
      unfinished = std::move(coarse);
    }
    return accepted_ != first_accepted;
  }

  // Returns how many steps a part had.
  size_t try_in_parts(const Edit& edit, size_t parts) {
    size_t stride = 0;
    for (size_t first = 0; !is_spent();) {
      effort_ += values_ + effort_of_a_candidate;
      CaseDraft draft(parse(text_), target_, trace_);
      Steps steps;
      edit.list(draft, steps);
      if (first >= steps.size()) return stride;
      if (stride == 0) stride = (steps.size() + parts - 1) / parts;
      std::span<const Step> part = std::span(steps).subspan(first, std::min(stride, steps.size() - first));
      if (!edit.combines) part = part.subspan(part.size() / 2, 1);
      for (const Step& step : part) step();
      if (accept(draft.finish())) continue;
      first += stride;
      if (first >= steps.size()) return stride;
    }
    return 0;
  }

  bool accept(std::string text) {
    if (!seen_.insert(std::hash<std::string>()(text)).second) return false;
    std::unique_ptr<Module> module;
    try {
      module = parse(text);
      const uint64_t weight = weigh(*module);
      if (module->functions().empty() || std::tuple(weight, text.size(), std::string_view(text)) >=
                                             std::tuple(weight_, text_.size(), std::string_view(text_))) {
        return false;
      }
      const bool valid = !keeps_valid_ || tracer_.are_runs_valid(*module, fuel_);
      effort_ += tracer_.most_fuel_used() / fuel_for_one_effort;
      if (!valid) return false;
    } catch (const InputError&) {
      return false;  // Edits leave it to the verifier to say whether they made sense.
    }
    const TestAnswer answer = test_(*module, text);
    effort_ += answer.effort;
    if (!answer.interesting) return false;
    text_ = std::move(text);
    ++accepted_;
    adopt(*module);
    return true;
  }

  const Target& target_;
  const ReductionTest& test_;
  Tracer tracer_;
  bool keeps_valid_ = true;
  uint64_t fuel_ = 0;
  uint64_t effort_ = 0, effort_limit_ = 0, accepted_ = 0;
  absl::flat_hash_set<size_t> seen_;

  // The smallest interesting case so far.
  std::string text_;
  uint64_t weight_ = 0, values_ = 0;
  Trace trace_;
};

}  // namespace

std::string reduce(std::string text, const Target& target, const ReductionTest& test) {
  return Reducer(std::move(text), target, test).run();
}

uint64_t weigh(const Module& module) {
  uint64_t weight = module.symbols().size();
  for (const Function* f : module.functions()) {
    weight += f->signature()->fields.size() + f->signature()->results.size();
    for (const Block* block : f->blocks) {
      weight += 3 + block->successors.size();
      for (const Edge& edge : block->successors) weight += f->dominators().dominates(edge.block, block) ? 60 : 0;
      for (const Value* v : block->values) weight += v->arg_count() != 0 ? 5 : 2;
    }
  }
  return weight;
}

size_t count_values(const Module& module) {
  size_t count = 0;
  for (const Function* f : module.functions()) {
    for (const Block* block : f->blocks) count += block->values.size();
  }
  return count;
}

}  // namespace assay
