// Concrete search for a model.
#include "oracle/smt/sampling.h"

#include <algorithm>
#include <limits>

#include "backend/lang/term_arithmetic.h"

namespace assay {
namespace {

uint64_t special_float(unsigned width, uint64_t choice) {
  constexpr double values[] = {0.0,
                               1.0,
                               0.5,
                               1.5,
                               2.5,
                               0x1p31,
                               0x1p32,
                               0x1p63,
                               0x1p64,
                               0x1p24,
                               0x1p53,
                               0x1p-149,
                               0x1p127,
                               0.1,
                               0x1p1023,
                               std::numeric_limits<double>::infinity(),
                               std::numeric_limits<double>::quiet_NaN()};
  const double value = (choice % 2 == 0 ? 1 : -1) * values[choice / 2 % std::size(values)];
  return width == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : std::bit_cast<uint64_t>(value);
}

}  // namespace

Sampler::Sampler(Logic& logic, std::span<const Term> conjuncts)
    : logic_(logic), program_(logic, conjuncts), constants_{0}, outputs_(conjuncts.size()) {
  for (const Term term : logic.reachable(conjuncts)) {
    const TermNode& node = logic[term];
    ++size_;
    if (node.kind == TermKind::Constant) constants_.push_back(node.immediate);
    if (node.kind != TermKind::Input) continue;
    inputs_.push_back(term);
    values_.resize(std::max<size_t>(values_.size(), node.immediate + 1));
  }
}

unsigned Sampler::input_bits() const {
  unsigned bits = 0;
  for (const Term input : inputs_) bits += logic_.width(input);
  return bits;
}

size_t Sampler::count_true() {
  program_.run(values_.data(), outputs_.data(), environment_);
  return std::ranges::count(outputs_, 1);
}

Model Sampler::model() const {
  Model model;
  for (const Term input : inputs_)
    model.values[input] = values_[logic_[input].immediate] & low_bits(logic_.width(input));
  return model;
}

// SplitMix64. A standard engine takes longer to seed than most formulas take to decide.
uint64_t Sampler::random() {
  uint64_t z = state_ += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

uint64_t Sampler::pick(unsigned width) {
  const uint64_t nudge = random() % 2 == 0 ? 0 : random() % 3 - 1;
  const uint64_t sign = random() % 4 == 0 ? ~uint64_t{0} : 1;
  switch (random() % 9) {
    case 0: return sign * (random() % 4);
    case 1: return sign * (random() % 72);
    case 2: return (uint64_t{1} << (width - 1)) + nudge;
    case 3: return sign * (uint64_t{1} << random() % width) + nudge;
    case 4: return sign * constants_[random() % constants_.size()] + nudge;
    case 5: return sign * values_[random() % values_.size()] + nudge;
    case 6: return sign * (random() >> random() % 64);
    case 7: return special_float(width, random()) + nudge;
    default: return random();
  }
}

// Changes a few inputs at a time and keeps what satisfies no fewer conjuncts, so side conditions, once met, stay met.
std::optional<Model> Sampler::sample(size_t runs) {
  size_t best = count_true();
  std::vector<uint64_t> kept;
  for (size_t run = 1; best != outputs_.size(); ++run) {
    if (run > runs || inputs_.empty()) return std::nullopt;
    if (run % 256 == 0) best = 0;
    kept = values_;
    for (uint64_t changes = 1 + random() % 3; changes != 0; --changes) {
      const TermNode& input = logic_[inputs_[random() % inputs_.size()]];
      values_[input.immediate] = pick(input.width);
    }
    if (const size_t score = count_true(); score >= best) {
      best = score;
    } else {
      values_ = kept;
    }
  }
  return model();
}

void Sampler::start_from(const Model& model) {
  for (const Term input : inputs_) {
    if (model.values.contains(input)) values_[logic_[input].immediate] = model.values.at(input);
  }
}

std::optional<Model> Sampler::try_everything() {
  const uint64_t count = uint64_t{1} << input_bits();
  for (uint64_t all = 0; all < count; ++all) {
    uint64_t rest = all;
    for (const Term input : inputs_) {
      values_[logic_[input].immediate] = rest;
      rest >>= logic_.width(input);
    }
    if (count_true() == outputs_.size()) return model();
  }
  return std::nullopt;
}

}  // namespace assay
