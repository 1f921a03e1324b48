// Runs an op's meaning on constant arguments.
#include "backend/rewrite/constant_folder.h"

#include <algorithm>

#include "backend/lang/term_arithmetic.h"

namespace assay {
namespace {

bool is_float(Operand operand) { return operand == Operand::Float32 || operand == Operand::Float64; }

bool is_foldable(const OpInfo& op) {
  const auto is_number = [](Operand operand) { return operand < Operand::Ptr; };
  return op.structure == Structure::None && op.aux == AuxKind::None && !op.is_block && !op.has_effect &&
         !op.results.empty() && op.parameters.size() <= ConstantFolder::max_arguments &&
         std::ranges::all_of(op.results, is_number) &&
         std::ranges::all_of(op.parameters, is_number, &Parameter::operand);
}

ConstantFolder::Constant make_constant(Operand operand, uint64_t bits, unsigned word_size) {
  if (operand == Operand::Bool) return {Op::ConstBool, static_cast<int64_t>(bits)};
  const unsigned bytes = operand_bits(operand, word_size) / 8;
  constexpr Op integers[] = {Op::Const8, Op::Const16, Op::Const32, Op::Const64};
  const Op op = is_float(operand) ? (bytes == 4 ? Op::Const32F : Op::Const64F) : integers[std::countr_zero(bytes)];
  return {op, sign_extend(static_cast<int64_t>(bits), bytes)};
}

// The outputs are whether the results may be used, and then the results.
Program compile_folding(const OpInfo& op, const Meaning& meaning) {
  std::vector<Term> roots{meaning.precondition, meaning.specified};
  roots.insert(roots.end(), meaning.results.begin(), meaning.results.end());
  TermGraph graph;
  roots = graph.import(meaning.graph, roots, nullptr);
  roots[1] = graph.binary(TermKind::And, roots[0], roots[1]);
  if (meaning.makes_nan && is_float(op.results[0])) {
    roots[1] = graph.binary(TermKind::And, roots[1], graph.binary(TermKind::FloatEqual, roots[2], roots[2]));
  }
  return {graph, std::span(roots).subspan(1)};
}

}  // namespace

struct ConstantFolder::Folding {
  std::optional<Program> program;  // None if the op cannot be folded.
};

ConstantFolder::ConstantFolder(const Machine& machine)
    : machine_(machine), foldings_(static_cast<size_t>(Op::GenericEnd)) {}
ConstantFolder::~ConstantFolder() = default;

bool ConstantFolder::fold(const Value* v, Results& results, Environment& environment) const {
  if (v->arg_count() > max_arguments || !std::ranges::all_of(v->args(), is_constant, &Value::op)) return false;
  std::array<int64_t, max_arguments> arguments{};
  std::ranges::transform(v->args(), arguments.begin(), &Value::aux_int);
  return fold(v, arguments, results, environment);
}

bool ConstantFolder::fold(const Value* v, std::span<const int64_t> arguments, Results& results,
                          Environment& environment) const {
  if (!is_generic(v->op)) return false;
  const OpInfo& op = generic_ops()[v->op];
  const Folding& folding = foldings_[static_cast<size_t>(v->op)].get([&] {
    auto made = std::make_unique<Folding>();
    if (!is_foldable(op)) return made;
    const Meanings& meanings = meanings_.get([&] { return std::make_unique<Meanings>(generic_ops(), machine_); });
    made->program = compile_folding(op, meanings.of(v->op));
    return made;
  });
  if (!folding.program) return false;

  std::array<uint64_t, Meaning::first_argument + max_arguments> inputs{};
  inputs[Meaning::aux_int_input] = v->aux_int;
  inputs[Meaning::type_input] = reinterpret_cast<uint64_t>(v->type);
  for (size_t i = 0; i < v->arg_count(); ++i) {
    inputs[Meaning::first_argument + i] = arguments[i] & low_bits(8 * v->arg(i)->type->size(machine_.word_size));
  }
  std::array<uint64_t, 3> outputs{};
  folding.program->run(inputs.data(), outputs.data(), environment);
  results = {};
  for (size_t i = 0; i < op.results.size(); ++i)
    results[i] = make_constant(op.results[i], outputs[i + 1], machine_.word_size);
  return outputs[0] != 0;
}

}  // namespace assay
