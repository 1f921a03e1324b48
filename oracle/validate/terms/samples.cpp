// An input is a boundary value or random. A byte of memory depends on its address alone.
#include "oracle/validate/terms/samples.h"

#include "backend/lang/term_arithmetic.h"
#include "oracle/interp/leaves.h"

namespace assay::validation {
namespace {

using enum TermKind;

uint64_t pick(uint64_t name, size_t sample, unsigned width) {
  Junk junk(name * Samples::count + sample);
  const uint64_t kind = junk.next(), bits = junk.next(), sign = uint64_t{1} << (width - 1);
  switch (sample % 4 == 3 || width == 1 ? 0 : kind % 8) {
    case 1: return bits % 2;
    case 2: return bits % 8;
    case 3: return bits % 70;
    case 4: return -(bits % 4);
    case 5: return sign - 2 + bits % 4;
    case 6: return bits >> (kind >> 58);
    default: return bits;
  }
}

}  // namespace

const Samples::Row& Samples::of(Term term) {
  places_.resize(graph_.size());
  const auto is_known = [&](Term part) { return graph_.width(part) == 0 || places_[static_cast<size_t>(part)] != 0; };
  if (!is_known(term)) pending_.assign(1, term);
  while (!pending_.empty()) {
    const Term next = pending_.back();
    for (const Term operand : graph_[next].operands()) {
      if (!is_known(operand)) pending_.push_back(operand);
    }
    if (pending_.back() != next) continue;
    pending_.pop_back();
    if (!is_known(next)) compute(next);
  }
  return row(term);
}

WideInteger Samples::wide_value(Term term, size_t sample) const {
  const TermNode& node = graph_[term];
  if (node.width <= 64 && places_[static_cast<size_t>(term)] != 0) return row(term)[sample];
  if (node.operand_count == 0) return node.immediate;
  std::array<WideInteger, 3> operands{};
  for (size_t i = 0; i < node.operand_count; ++i) operands[i] = wide_value(node.operands()[i], sample);
  return compute_wide(Operation::of(graph_, node), operands[0], operands[1], operands[2]);
}

void Samples::compute(Term term) {
  const TermNode& node = graph_[term];
  const Operation operation = Operation::of(graph_, node);
  const auto operand = [&](size_t i) -> const Row& {
    return i < node.operand_count ? row(node.operands()[i]) : rows_[0];
  };
  const Row &x = operand(0), &y = operand(1), &z = operand(2);
  const uint64_t mask = low_bits(node.width);
  Row values;
  const auto fill = [&](auto value) {
    for (size_t i = 0; i < count; ++i) values[i] = value(i) & mask;
  };
  if (node.kind == Constant) {
    values.fill(node.immediate);
  } else if (const int32_t object = graph_.object_at(term); object >= 0) {
    fill([&](size_t i) { return 0x40000000 + (uint64_t(object) << 20) + 0x1010 * i; });
  } else if (node.kind == Input) {
    fill([&](size_t i) { return pick(node.immediate, i, node.width); });
  } else if (node.kind == Load) {
    const unsigned flip = graph_.machine.big_endian ? 7 : 0;
    fill([&](size_t i) { return pick(y[i] / 8, i, 64) >> 8 * (y[i] % 8 ^ flip); });
  } else if (node.kind == Query) {
    fill([&](size_t i) { return pick(x[i], 3, node.width); });
  } else if (operation.is_wide()) {
    fill([&](size_t i) { return static_cast<uint64_t>(wide_value(term, i)); });
  } else {
    fill([&](size_t i) { return assay::compute<uint64_t>(operation, x[i], y[i], z[i], [] { return uint64_t{0}; }); });
  }
  graph_.spend(1);
  places_[static_cast<size_t>(term)] = rows_.size();
  rows_.push_back(values);
}

SampleSet Samples::on(Paths paths) {
  const uint32_t top = guards_.level(paths);
  if (top == 0) return paths == all_paths ? all : 0;
  if (const auto known = sets_.find(paths); known != sets_.end()) return known->second;
  const SampleSet holds = agreeing(guards_.atom(top), graph_.boolean(true));
  const SampleSet yes = on(guards_.given(paths, top, true)), no = on(guards_.given(paths, top, false));
  return sets_[paths] = (holds & yes) | (~holds & no);
}

SampleSet Samples::agreeing(Term x, Term y) {
  of(x);
  const Row &second = of(y), &first = row(x);
  SampleSet same = 0;
  for (size_t i = 0; i < count; ++i) same |= SampleSet{first[i] == second[i]} << i;
  return same;
}

}  // namespace assay::validation
