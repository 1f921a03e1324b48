// Shares out the mutants, and writes the report.
#include "fuzz/mutate/score.h"

#include <fmt/core.h>

#include <atomic>
#include <mutex>
#include <nlohmann/json.hpp>

#include "backend/source/threads.h"

namespace assay {
namespace {

using Json = nlohmann::ordered_json;

// Of the mutants that were killed.
struct Spread {
  double median = 0, ninetieth = 0, most = 0;
};

template <class Field>
Spread spread_of(const Score& score, Field field) {
  std::vector<double> values;
  for (const Hunt& hunt : score.hunts) {
    if (hunt.killed) values.push_back(static_cast<double>(hunt.*field));
  }
  if (values.empty()) return {};
  std::ranges::sort(values);
  return {values[values.size() / 2], values[values.size() * 9 / 10], values.back()};
}

Json as_json(const Spread& spread) {
  return {{"median", spread.median}, {"p90", spread.ninetieth}, {"max", spread.most}};
}

size_t kills(const Score& score) { return std::ranges::count(score.hunts, true, &Hunt::killed); }

std::string_view name_of(Mutation mutation) { return mutation_names[static_cast<size_t>(mutation)]; }

}  // namespace

Score hunt_all(Sample sample, const HuntOptions& options, unsigned jobs,
               const std::function<void(size_t hunted, size_t killed)>& on_progress) {
  const size_t count = sample.mutants.size();
  Score score{options, std::move(sample), std::vector<Hunt>(count)};
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  size_t hunted = 0;
  const auto work = [&](unsigned) {
    for (size_t i = next++; i < count; i = next++) {
      Hunt result = hunt(score.sample.mutants[i], options);
      const std::scoped_lock lock(mutex);
      score.hunts[i] = std::move(result);
      on_progress(++hunted, kills(score));
    }
  };
  run_threads(std::min<size_t>(jobs, count), work, [&] { next = count; });
  return score;
}

std::string to_text(const Score& score) {
  const Sample& sample = score.sample;
  std::string text;
  for (size_t i = 0; i < score.hunts.size(); ++i) {
    const Mutant& mutant = sample.mutants[i];
    if (score.hunts[i].killed) continue;
    const std::optional<uint64_t> firings = score.hunts[i].firings;
    text += fmt::format(
        "{}:{}: a mutant survived {} programs{}\n    {}\n  became ({})\n    {}\n  in which {}\n  go on: {}\n",
        mutant.original.file, mutant.original.line, score.hunts[i].programs,
        firings ? fmt::format(" and {} firings", *firings) : "", mutant.original.text, name_of(mutant.mutation),
        mutant.text, mutant.fault, score.hunts[i].replay);
  }
  const size_t killed = kills(score);
  text +=
      fmt::format("{} of {} wrong mutants killed ({:.1f}%) within {:g} s of CPU each\n", killed, score.hunts.size(),
                  100.0 * static_cast<double>(killed) / static_cast<double>(score.hunts.size()), score.options.seconds);
  if (killed != 0) {
    const Spread seconds = spread_of(score, &Hunt::seconds), programs = spread_of(score, &Hunt::programs);
    text += fmt::format("seconds to kill: median {:.2f}, 90% within {:.2f}, at most {:.2f}\n", seconds.median,
                        seconds.ninetieth, seconds.most);
    text += fmt::format("programs to kill: median {}, 90% within {}, at most {}\n", programs.median, programs.ninetieth,
                        programs.most);
  }
  return text + fmt::format("dropped: {} harmless, {} ill-typed, {} that the prover could not decide\n",
                            sample.harmless, sample.ill_typed, sample.undecided);
}

std::string to_json(const Score& score) {
  const HuntOptions& options = score.options;
  const Sample& sample = score.sample;
  Json json = {{"seed", options.seed},
               {"seconds_each", options.seconds},
               {"rule_direction", options.directed},
               {"solver_inputs", options.directed && options.asks_solver && options.engine.empty()},
               {"engine", options.engine.empty() ? Json() : Json(options.engine)},
               {"counts",
                {{"wrong", score.hunts.size()},
                 {"killed", kills(score)},
                 {"survived", score.hunts.size() - kills(score)},
                 {"harmless", sample.harmless},
                 {"ill_typed", sample.ill_typed},
                 {"undecided", sample.undecided}}},
               {"seconds_to_kill", as_json(spread_of(score, &Hunt::seconds))},
               {"programs_to_kill", as_json(spread_of(score, &Hunt::programs))},
               {"mutants", Json::array()}};
  for (size_t i = 0; i < score.hunts.size(); ++i) {
    const Mutant& mutant = sample.mutants[i];
    const Hunt& hunt = score.hunts[i];
    json["mutants"].push_back({{"file", mutant.original.file},
                               {"line", mutant.original.line},
                               {"rule", mutant.original.text},
                               {"mutation", name_of(mutant.mutation)},
                               {"mutant", mutant.text},
                               {"fault", mutant.fault},
                               {"killed", hunt.killed},
                               {"programs", hunt.programs},
                               {"seconds", hunt.seconds},
                               {"firings", hunt.firings ? Json(*hunt.firings) : Json()},
                               {"replay", hunt.killed ? Json() : Json(hunt.replay)}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace assay
