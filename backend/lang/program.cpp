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
  union {
    uint64_t number = 0;  // Of an Arbitrary; for a Store, its width in bits.
    QueryFunction query;
  };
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

uint64_t mask_of(const TermNode& node) { return low_bits(node.width == 0 ? 64 : node.width); }

Step make_step(const TermGraph& graph, const TermNode& node, std::span<const uint32_t> registers) {
  Step step{.operation = Operation::of(graph, node), .mask = mask_of(node)};
  for (size_t i = 0; i < node.operand_count; ++i) step.operands[i] = registers[static_cast<size_t>(node.operands()[i])];
  step.number = node.kind == TermKind::Store ? graph.width(node.operands()[2]) : node.immediate;
  if (node.kind == TermKind::Query) {
    step.query = find_query(graph.query_name(node));
    if (step.query == nullptr) throw InputError(fmt::format("the compiler cannot answer {}", graph.query_name(node)));
  }
  return step;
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

// One allocation, since a program's time goes mostly to cache misses: the inputs, constants, steps and outputs follow.
struct alignas(8) Program::Code {
  static constexpr size_t stack_registers = 256;

  uint32_t input_count = 0, constant_count = 0, step_count = 0, output_count = 0;

  template <class T>
  static std::span<T> array_at(const void* start, size_t count) {
    return {static_cast<T*>(const_cast<void*>(start)), count};
  }
  std::span<MaskedInput> inputs() const { return array_at<MaskedInput>(this + 1, input_count); }
  std::span<uint64_t> constants() const { return array_at<uint64_t>(inputs().data() + input_count, constant_count); }
  std::span<Step> steps() const { return array_at<Step>(constants().data() + constant_count, step_count); }
  std::span<uint32_t> outputs() const { return array_at<uint32_t>(steps().data() + step_count, output_count); }
  size_t register_count() const { return input_count + constant_count + step_count; }
  size_t bytes() const {
    return sizeof(Code) + input_count * sizeof(MaskedInput) + constant_count * sizeof(uint64_t) +
           step_count * sizeof(Step) + output_count * sizeof(uint32_t);
  }

  template <class Word>
  [[gnu::always_inline]] void run(Word* registers, const uint64_t* in, uint64_t* out, Environment& environment) const {
    Word* next = registers;
    *next = 0;
#pragma GCC unroll 1
    for (const MaskedInput& input : inputs()) *next++ = in[input.number] & input.mask;
#pragma GCC unroll 1
    for (const uint64_t constant : constants()) *next++ = constant;
    for (const Step& step : steps()) {
      const Word x = registers[step.operands[0]], y = registers[step.operands[1]], z = registers[step.operands[2]];
      const auto ask = [&] { return ask_environment(step, registers, environment); };
      if constexpr (std::is_same_v<Word, uint64_t>) {
        *next++ = compute(step.operation, x, y, z, ask) & step.mask;
      } else {
        *next++ = is_arithmetic(step.operation.kind) ? compute_wide(step.operation, x, y, z) : Word(ask() & step.mask);
      }
    }
#pragma GCC unroll 1
    for (const uint32_t output : outputs()) *out++ = static_cast<uint64_t>(registers[output]);
  }

  // Most ops' meanings are an input, or one step of arithmetic straight on the inputs.
  static void run_input(const Code& code, const uint64_t* in, uint64_t* out, Environment&) {
    *out = in[code.inputs()[0].number] & code.inputs()[0].mask;
  }
  template <size_t count>
  static void run_one_step(const Code& code, const uint64_t* in, uint64_t* out, Environment&) {
    const MaskedInput* inputs = code.inputs().data();
    const Step& step = array_at<Step>(inputs + count, 1)[0];
    const auto read = [&](size_t i) {
      const MaskedInput& input = inputs[count == 1 ? 0 : step.operands[i]];
      return in[input.number] & input.mask;
    };
    *out = compute<uint64_t>(step.operation, read(0), read(1), 0, [] { return 0; }) & step.mask;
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

Program::Program(const TermGraph& graph, std::span<const Term> outputs) {
  const std::vector<Term> terms = in_running_order(graph, outputs);
  Code counts{.output_count = static_cast<uint32_t>(outputs.size())};
  bool is_wide = false;
  for (const Term term : terms) {
    const TermKind kind = graph[term].kind;
    ++(kind == TermKind::Input      ? counts.input_count
       : kind == TermKind::Constant ? counts.constant_count
                                    : counts.step_count);
    is_wide |= graph.width(term) > 64;
  }
  code_.reset(new (::operator new(counts.bytes())) Code(counts));

  std::vector<uint32_t> registers(terms.empty() ? 0 : static_cast<size_t>(std::ranges::max(terms)) + 1);
  for (size_t i = 0; i < terms.size(); ++i) {
    const TermNode& node = graph[terms[i]];
    registers[static_cast<size_t>(terms[i])] = i;
    if (node.kind == TermKind::Input) {
      code_->inputs()[i] = {node.immediate, mask_of(node)};
    } else if (node.kind == TermKind::Constant) {
      code_->constants()[i - counts.input_count] = node.immediate;
    } else {
      code_->steps()[i - counts.input_count - counts.constant_count] = make_step(graph, node, registers);
    }
  }
  for (size_t i = 0; i < outputs.size(); ++i) code_->outputs()[i] = registers[static_cast<size_t>(outputs[i])];

  const bool is_simple = outputs.size() == 1 && counts.constant_count == 0 && counts.step_count <= 1;
  if (is_wide) {
    run_ = Code::run_large<WideInteger>;
  } else if (is_simple && counts.step_count == 0) {
    run_ = Code::run_input;
  } else if (is_simple && is_arithmetic(graph[outputs[0]].kind) && graph[outputs[0]].operand_count <= 2) {
    run_ = counts.input_count == 1 ? Code::run_one_step<1> : Code::run_one_step<2>;
  } else {
    run_ = counts.register_count() <= Code::stack_registers ? Code::run_narrow : Code::run_large<uint64_t>;
  }
}

}  // namespace assay
