// Machines that hold a float32 as the float64 of the same value, and so have one op for both.
#include "oracle/prove/semantics.h"

namespace assay::proving {
namespace {

// A NaN keeps its sign and the top of its fraction.
Term widened(Logic& logic, Term x) {
  const Term top = logic.binary(TermKind::Concat, logic.bits_at(x, 31, 1), logic.constant(3, 7));
  const Term nan =
      logic.binary(TermKind::Concat, logic.binary(TermKind::Concat, top, logic.fit(x, 31)), logic.constant(29, 0));
  return logic.select(logic.is_nan(x), nan, logic.make(TermKind::FloatToFloat, 64, {x}));
}

Term narrowed(Logic& logic, Term x) {
  const Term nan = logic.binary(TermKind::Concat, logic.bits_at(x, 63, 1), logic.bits_at(x, 29, 31));
  return logic.select(logic.is_nan(x), nan, logic.make(TermKind::FloatToFloat, 32, {x}));
}

}  // namespace

Datum Semantics::apply_to_wide_floats(const Application& value, std::span<const Datum> arguments, Effects& effects) {
  const OpInfo& info = scene_.theory.ops[value.op];
  const bool copies = info.structure == Structure::Copy;
  // A value whose type is open stands for any register, which is a float64.
  const auto is_narrow = [&](Cell type) { return types_.is_within(type, only(Sort::Float32)); };
  const bool changes_width =
      copies && is_narrow(arguments[0].type) && types_.is_within(value.type, only(Sort::Float64));
  std::vector<Datum> held(arguments.begin(), arguments.end());
  for (size_t i = 0; i < held.size(); ++i) {
    if ((changes_width || info.parameters[i].operand == Operand::Float64) && is_narrow(held[i].type)) {
      held[i].term = widened(logic_, data_.bits(held[i], 32));
    }
  }
  Datum result = copies ? held[0] : apply_meaning(value, held, effects);
  result.type = value.type;
  if (info.results == std::vector{Operand::Float64} && is_narrow(value.type)) {
    const Term whole = data_.bits(result, 64);
    result.term = result.free_nan ? logic_.make(TermKind::FloatToFloat, 32, {whole}) : narrowed(logic_, whole);
    const Term is_exact = logic_.either(logic_.is_nan(whole), logic_.equal(widened(logic_, result.term), whole));
    effects.preconditions.push_back({value.op, "may give what its type cannot hold", is_exact});
  }
  return result;
}

}  // namespace assay::proving
