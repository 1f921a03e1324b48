// Few values either vary in few bits, which can all be tried, or are found one by one.
#include "oracle/smt/few_values.h"

#include <algorithm>

#include "backend/lang/term_arithmetic.h"

namespace assay {

std::optional<std::vector<uint64_t>> few_values(Z3Context& context, Logic& logic, std::span<const Term> conjuncts,
                                                Term input, const Budget& budget) {
  constexpr size_t most_found = 260;
  std::vector<Term> own;
  bool has_floats = false;
  for (const Term conjunct : conjuncts) {
    const std::vector<Term> parts = logic.reachable({&conjunct, 1});
    if (std::ranges::any_of(parts, [&](Term part) { return logic[part].kind == TermKind::Input && part != input; }))
      continue;
    own.push_back(conjunct);
    has_floats |= std::ranges::any_of(parts, [&](Term part) { return is_float_arithmetic(logic[part].kind); });
  }
  const auto allows = [&](uint64_t value) {
    const Model model{.values = {{input, value}}};
    return Replay(logic, model, false).holds(own);
  };
  // A run fixes what floats leave free, so it cannot rule a value out.
  const auto try_bits = [&](uint64_t base, uint64_t varying) {
    std::vector<uint64_t> values;
    uint64_t bits = 0;
    do {
      if (has_floats || allows((base & ~varying) | bits)) values.push_back((base & ~varying) | bits);
      bits = (bits - varying) & varying;
    } while (bits != 0);
    return values;
  };
  const unsigned width = logic.width(input);
  if (width <= 8) return try_bits(0, low_bits(width));
  // Any one of these would be a surprise among few values, and saves asking for hundreds.
  if (std::ranges::any_of(std::array{0x5851f42d4c957f2dULL, 0xd1342543de82ef96ULL, 0x2545f4914f6c4d1cULL, 0x12345ULL},
                          allows))
    return std::nullopt;

  constexpr int most_varying_bits = 12;  // A float64's sign and exponent.
  Z3Formula formula(context, logic, own);
  std::vector<uint64_t> found;
  uint64_t varying = 0;
  const auto is_narrow = [&] { return std::popcount(varying) <= most_varying_bits; };
  while (found.size() < most_found) {
    // While few bits vary, only a value that varies in another is of interest.
    const bool narrow = is_narrow() && !found.empty();
    Decision decision =
        narrow ? formula.check_with_other_bits(input, found[0], ~varying, budget) : formula.check(budget);
    if (decision.answer == Answer::Unsatisfiable) return narrow ? try_bits(found[0], varying) : found;
    if (decision.answer == Answer::Unknown || !decision.model.values.contains(input)) break;
    formula.exclude(input, found.emplace_back(decision.model.values[input]));
    varying |= found.back() ^ found[0];
  }
  return std::nullopt;
}

}  // namespace assay
