// Replaces a short branch by conditional moves, where the target has them and the branch may be hard to predict.
#include <utility>

#include "backend/passes/diamond.h"
#include "backend/passes/integer_ops.h"
#include "backend/passes/pass.h"
#include "backend/target/target.h"

namespace assay {
namespace {

class BranchJudge {
 public:
  BranchJudge(const Function& f, Shuffle& shuffle) : f_(f), shuffle_(shuffle) {}

  bool pays_to_flatten(const Diamond& diamond) {
    const bool at_any_cost = shuffle_.overrules();
    if (diamond.head->likelihood != Likelihood::Unknown && !at_any_cost) return false;
    if (!diamond.can_speculate(at_any_cost ? INT16_MAX : max_speculated_cost)) return false;
    int choices = 0;
    for (const Value* v : diamond.join()->values) {
      if (diamond.chooses(v) && ((++choices > max_choices && !at_any_cost) || !fits_register(v->type))) return false;
    }
    if (at_any_cost) return true;
    return std::ranges::none_of(diamond.join()->values,
                                [&](const Value* v) { return diamond.chooses(v) && feeds_address(v); });
  }

 private:
  static constexpr int max_speculated_cost = 4;
  static constexpr int max_choices = 2;

  bool fits_register(Type type) const {
    return type->is_scalar() && !type->is_float() && type->size(f_.word_size()) <= f_.word_size();
  }

  // Behind a predicted branch a load starts at once, but behind a conditional move it waits for the condition.
  bool feeds_address(const Value* phi) {
    if (in_address_.empty()) find_addresses();
    return in_address_[phi->id];
  }

  static bool passes_address_on(const Value* v) {
    const IntegerOp family = family_of(v);
    return family == IntegerOp::Add || family == IntegerOp::Sub || family == IntegerOp::Mul || is_shift(family) ||
           family >= IntegerOp::SignExt || v->op == Op::OffPtr || v->op == Op::AddPtr || v->op == Op::NilCheck ||
           v->op == Op::Phi || v->op == Op::Copy;
  }

  void find_addresses() {
    in_address_ = f_.value_table<bool>();
    ArenaVector<const Value*> work(&f_.scratch);
    const auto mark = [&](const Value* v) {
      if (!v->type->is_memory() && !std::exchange(in_address_[v->id], true) && passes_address_on(v)) work.push_back(v);
    };
    f_.for_each_value([&](const Value* v) {
      if (v->op == Op::Load) mark(v->arg(0));
    });
    while (!work.empty()) {
      const Value* v = work.back();
      work.pop_back();
      for (const Value* argument : v->args()) mark(argument);
    }
  }

  const Function& f_;
  Shuffle& shuffle_;
  std::span<bool> in_address_;
};

}  // namespace

void eliminate_branches(Function& f, PassContext& context) {
  if (!f.target()->has_conditional_move) return;
  BranchJudge judge(f, context.shuffle);
  if (flatten_diamonds(f, [&](const Diamond& diamond) { return judge.pays_to_flatten(diamond); })) eliminate_copies(f);
}

}  // namespace assay
