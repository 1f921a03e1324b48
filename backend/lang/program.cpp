// Compiles terms to straight-line steps over a file of registers, and runs them.
#include "backend/lang/program.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/lang/term_arithmetic.h"
#include "backend/source/source.h"

namespace assay {
namespace {

// Registers hold the inputs, then the constants, then the result of each step.
struct Step {
  Operation operation;
  std::array<uint32_t, 4> operands{};  // Those that the kind does not have are register 0.
  uint64_t mask = 0;
  QueryFunction query = nullptr;
  uint64_t number = 0;  // Of an Arbitrary; for a Store, its width in bits.
};

struct MaskedInput {
  uint64_t number = 0;
  uint64_t mask = 0;
};

bool writes_memory(TermKind kind) { return kind > TermKind::Load; }

// The terms in an order that has inputs first, then constants, and the loads from each memory before stores to it.
std::vector<Term> in_running_order(const TermGraph& graph, std::span<const Term> outputs) {
  std::vector<Term> terms = graph.reachable(outputs);
  std::vector<uint32_t> ranks(terms.empty() ? 0 : static_cast<size_t>(terms.back()) + 1);
  const auto rank = [&](Term term) -> uint32_t& { return ranks[static_cast<size_t>(term)]; };
  for (const Term term : terms) {
    const TermNode& node = graph[term];
    if (node.kind == TermKind::Input || node.kind == TermKind::Constant) {
      rank(term) = node.kind == TermKind::Constant;
      continue;
    }
    // Stores have odd ranks, and what reads their memory has the next even one.
    uint32_t latest = 1;
    for (const Term operand : node.operands()) latest = std::max(latest, rank(operand));
    rank(term) = latest + latest % 2 + writes_memory(node.kind);
  }
  std::ranges::sort(terms, {}, [&](Term term) { return uint64_t{rank(term)} << 32 | static_cast<uint32_t>(term); });
  return terms;
}

template <class Word>
uint64_t ask_environment(const Step& step, const Word* registers, Environment& environment) {
  std::array<uint64_t, 4> x;
  for (size_t i = 0; i < x.size(); ++i) x[i] = static_cast<uint64_t>(registers[step.operands[i]]);
  switch (step.operation.kind) {
    case TermKind::Query: return step.query(environment.queries, x.data());
    case TermKind::Load: return environment.load(x[0], x[1], step.operation.width / 8);
    case TermKind::Store: return environment.store(x[0], x[1], step.number / 8, x[2]);
    case TermKind::ZeroBytes: return environment.zero_bytes(x[0], x[1], x[2]);
    case TermKind::MoveBytes: return environment.move_bytes(x[0], x[1], x[2], x[3]);
    default: return environment.arbitrary(step.number);
  }
}

[[noreturn]] void no_memory() { throw std::logic_error("a program touches memory, but its environment has none"); }

}  // namespace

uint64_t Environment::load(uint64_t, uint64_t, unsigned) { no_memory(); }
uint64_t Environment::store(uint64_t, uint64_t, unsigned, uint64_t) { no_memory(); }
uint64_t Environment::zero_bytes(uint64_t, uint64_t, uint64_t) { no_memory(); }
uint64_t Environment::move_bytes(uint64_t, uint64_t, uint64_t, uint64_t) { no_memory(); }
uint64_t Environment::arbitrary(uint64_t) { return 0; }

struct Program::Code {
  static constexpr size_t stack_registers = 256;

  // The one step of most ops' meanings: arithmetic straight on the inputs.
  Operation only_operation;
  uint64_t only_mask = 0;
  std::array<MaskedInput, 2> only_inputs;

  std::vector<MaskedInput> inputs;
  std::vector<uint64_t> constants;
  std::vector<Step> steps;
  std::vector<uint32_t> outputs;

  size_t register_count() const { return inputs.size() + constants.size() + steps.size(); }

  template <class Word>
  [[gnu::always_inline]] void run(Word* registers, const uint64_t* in, uint64_t* out, Environment& environment) const {
    Word* next = registers;
    *next = 0;
#pragma GCC unroll 1
    for (const MaskedInput& input : inputs) *next++ = in[input.number] & input.mask;
#pragma GCC unroll 1
    for (const uint64_t constant : constants) *next++ = constant;
    for (const Step& step : steps) {
      const Word x = registers[step.operands[0]], y = registers[step.operands[1]], z = registers[step.operands[2]];
      const auto ask = [&] { return ask_environment(step, registers, environment); };
      if constexpr (std::is_same_v<Word, uint64_t>) {
        *next++ = compute(step.operation, x, y, z, ask) & step.mask;
      } else {
        *next++ = is_arithmetic(step.operation.kind) ? compute_wide(step.operation, x, y, z) : Word(ask() & step.mask);
      }
    }
#pragma GCC unroll 1
    for (const uint32_t output : outputs) *out++ = static_cast<uint64_t>(registers[output]);
  }

  static void run_single(const Code& code, const uint64_t* in, uint64_t* out, Environment&) {
    const auto read = [&](size_t i) { return in[code.only_inputs[i].number] & code.only_inputs[i].mask; };
    *out = compute<uint64_t>(code.only_operation, read(0), read(1), 0, [] { return 0; }) & code.only_mask;
  }
  static void run_narrow(const Code& code, const uint64_t* in, uint64_t* out, Environment& environment) {
    uint64_t registers[stack_registers];
    code.run(registers, in, out, environment);
  }
  template <class Word>
  static void run_large(const Code& code, const uint64_t* in, uint64_t* out, Environment& environment) {
    std::vector<Word> registers(code.register_count());
    code.run(registers.data(), in, out, environment);
  }
};

Program::Program(const TermGraph& graph, std::span<const Term> outputs) : code_(std::make_unique<Code>()) {
  Code& code = *code_;
  const std::vector<Term> terms = in_running_order(graph, outputs);
  std::vector<uint32_t> registers(terms.empty() ? 0 : static_cast<size_t>(std::ranges::max(terms)) + 1);
  bool is_wide = false;
  for (const Term term : terms) {
    const TermNode& node = graph[term];
    const uint64_t mask = low_bits(node.width == 0 ? 64 : node.width);
    registers[static_cast<size_t>(term)] = code.register_count();
    is_wide |= node.width > 64;
    if (node.kind == TermKind::Input) {
      code.inputs.push_back({node.immediate, mask});
    } else if (node.kind == TermKind::Constant) {
      code.constants.push_back(node.immediate);
    } else {
      if (code.steps.empty()) code.steps.reserve(terms.size() - code.register_count());
      Step step{.operation = Operation::of(graph, node), .mask = mask, .number = node.immediate};
      for (size_t i = 0; i < node.operand_count; ++i)
        step.operands[i] = registers[static_cast<size_t>(node.operands()[i])];
      if (node.kind == TermKind::Store) step.number = graph.width(node.operands()[2]);
      if (node.kind == TermKind::Query) {
        step.query = find_query(graph.query_name(node));
        if (step.query == nullptr)
          throw InputError(fmt::format("the compiler cannot answer {}", graph.query_name(node)));
      }
      code.steps.push_back(step);
    }
  }
  for (const Term output : outputs) code.outputs.push_back(registers[static_cast<size_t>(output)]);

  if (is_wide) {
    run_ = Code::run_large<WideInteger>;
    return;
  }
  run_ = code.register_count() <= Code::stack_registers ? Code::run_narrow : Code::run_large<uint64_t>;
  if (outputs.size() != 1 || !code.constants.empty() || code.inputs.empty() || code.steps.size() > 1) return;
  const TermNode& root = graph[outputs[0]];
  if (code.steps.empty()) {
    code.steps.push_back({.operation = {TermKind::ZeroExtend}, .mask = low_bits(64)});
  } else if (!is_arithmetic(root.kind) || root.operand_count > 2) {
    return;
  }
  const Step& step = code.steps[0];
  code.only_operation = step.operation;
  code.only_mask = step.mask;
  code.only_inputs = {code.inputs[step.operands[0]], code.inputs[step.operands[1]]};
  run_ = Code::run_single;
}

Program::Program(Program&&) noexcept = default;
Program& Program::operator=(Program&&) noexcept = default;
Program::~Program() = default;

}  // namespace assay
