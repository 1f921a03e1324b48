// Makes fewer and larger blocks: joins chains of Plain blocks, removes branches whose two ways do the same, and makes
// one test of two that hold a value between constants.
#include "backend/passes/builder.h"
#include "backend/passes/control_edits.h"
#include "backend/passes/diamond.h"
#include "backend/passes/integer_ops.h"
#include "backend/passes/pass.h"
#include "backend/passes/speculation.h"

namespace assay {
namespace {

constexpr int max_second_test_cost = 2;

// `subject` is one of first, first + 1, ..., first + span, which may wrap. Numbers are cut to `mask`.
struct RangeTest {
  Value* subject;
  uint64_t first, span, mask;
};

// What holds when the branch goes to that successor; nothing if that is always or never.
std::optional<RangeTest> test_on_edge(const Block* b, size_t successor) {
  if (b->kind() != Op::If) return std::nullopt;
  const Value* condition = b->control();
  const IntegerOp family = family_of(condition);
  if (!is_comparison(family)) return std::nullopt;
  const bool constant_first = is_integer_constant(condition->arg(0));
  const Value* constant = condition->arg(constant_first ? 0 : 1);
  const auto [subject, offset] = split_constant(condition->arg(constant_first ? 1 : 0));
  if (!is_integer_constant(constant) || !subject->type->is_integer()) return std::nullopt;

  const uint64_t mask = ~uint64_t{0} >> (64 - 8 * subject->type->size(b->function->word_size()));
  uint64_t first = constant->aux_int, span = 0;
  bool negated = (successor == 1) != (family == IntegerOp::Neq);
  if (family != IntegerOp::Eq && family != IntegerOp::Neq) {
    // c < x is the opposite of x <= c, and c <= x of x < c.
    const bool strict = (family == IntegerOp::Less || family == IntegerOp::LessU) != constant_first;
    negated ^= constant_first;
    first = family >= IntegerOp::LessU ? 0 : mask / 2 + 1;
    span = (constant->aux_int - first - strict) & mask;
    if (span == mask) return std::nullopt;
  }
  if (negated) {
    first += span + 1;
    span = mask - span - 1;
  }
  return RangeTest{subject, (first - offset) & mask, span, mask};
}

// Nothing unless the numbers that pass both tests are one run.
std::optional<RangeTest> both(const RangeTest& a, const RangeTest& b) {
  const uint64_t b_in_a = (b.first - a.first) & a.mask, a_in_b = (a.first - b.first) & a.mask;
  if (a.subject != b.subject || (b_in_a <= a.span) == (a_in_b <= b.span)) return std::nullopt;
  if (b_in_a <= a.span) return RangeTest{a.subject, b.first, std::min(b.span, a.span - b_in_a), a.mask};
  return RangeTest{a.subject, a.first, std::min(a.span, b.span - a_in_b), a.mask};
}

Value* make_test(const Builder& builder, const RangeTest& test) {
  Function& f = builder.function();
  const Type type = test.subject->type;
  const int64_t size = type->size(f.word_size());
  const auto constant = [&](uint64_t value) { return f.integer_constant(type, static_cast<int64_t>(value)); };
  Value* distance = builder.add(sized_op(IntegerOp::Add, size), type, {test.subject, constant(-test.first)});
  return builder.add(sized_op(IntegerOp::LeqU, size), types::bool_, {distance, constant(test.span)});
}

// The head goes on to a second test by edge `onward`, and both leave for the same place when they fail.
bool fuse_range_test(Block* head, size_t onward) {
  Block* second = head->successor(onward);
  const Edge out = head->successors[1 - onward];
  if (second->kind() != Op::If || second->predecessors.size() != 1 || second == head) return false;
  const size_t stay = second->successor(0) == out.block ? 1 : 0;
  if (second->successor(1 - stay) != out.block || !is_cheap_to_edit(out.block)) return false;
  const std::optional<RangeTest> a = test_on_edge(head, onward), b = test_on_edge(second, stay);
  const std::optional<RangeTest> test = a && b ? both(*a, *b) : std::nullopt;
  if (!test || !speculation_cost(second, max_second_test_cost) || !carry_the_same(out, second->successors[1 - stay])) {
    return false;
  }
  if (stay == 1) second->swap_successors();
  if (onward == 1) head->swap_successors();
  if (head->likelihood == Likelihood::Unlikely || second->likelihood == Likelihood::Unknown) {
    second->likelihood = head->likelihood;
  }
  second->terminator->set_arg(0, make_test(Builder(second->control()).in(second), *test));
  head->remove_successor(1);
  head->terminator->reset(Op::Plain);
  absorb_successor(head);
  return true;
}

bool fuse_range_tests(Function& f) {
  bool changed = false;
  for (Block* b : f.blocks) {
    while (b->kind() == Op::If && (fuse_range_test(b, 0) || fuse_range_test(b, 1))) changed = true;
  }
  return changed;
}

bool does_nothing(const Diamond& diamond) {
  return diamond.can_speculate(0) && carry_the_same(diamond.ends[0], diamond.ends[1]);
}

}  // namespace

void fuse_blocks(Function& f, PassContext& /*context*/) {
  const size_t block_count = f.blocks.size();
  if (block_count == 1) return;
  fuse_chains(f);
  const bool fused_tests = fuse_range_tests(f);
  if (flatten_diamonds(f, does_nothing) || fused_tests) {
    fuse_chains(f);
    eliminate_dead_code(f);  // The conditions that are no longer tested.
  } else if (f.blocks.size() != block_count) {
    eliminate_copies(f);
  }
}

}  // namespace assay
