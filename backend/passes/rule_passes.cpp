// The passes that only run a rule set, and the check that lowering left nothing generic.
#include "backend/passes/rule_passes.h"

#include "backend/ir/text.h"
#include "backend/passes/pass.h"

namespace assay {
namespace {

void rewrite_machine_ops(Function& f, PassContext& context, RuleSet set) {
  context.rewriter.rewrite(f, set, context.pass);
  // No later pass removes the dead edge of a First.
  if (std::ranges::count(f.blocks, Op::First, &Block::kind) != 0) eliminate_dead_code(f);
}

}  // namespace

std::string_view first_pass_of(RuleSet set) {
  switch (set) {
#define ASSAY_PASS(name, function, stage, need)
#define ASSAY_ORDER(first, second)
#define ASSAY_RULES(set, pass) \
  case RuleSet::set: return pass;
#include "backend/passes/pass_list.inc"
  }
  return {};
}

void fix_word_size(Function& f, PassContext& context) { context.rewriter.rewrite(f, RuleSet::WordSize, context.pass); }

void optimize(Function& f, PassContext& context) { context.rewriter.rewrite(f, RuleSet::Generic, context.pass); }

void expand_division(Function& f, PassContext& context) {
  context.rewriter.rewrite(f, RuleSet::Division, context.pass);
}

void lower(Function& f, PassContext& context) { rewrite_machine_ops(f, context, RuleSet::Lower); }
void late_lower(Function& f, PassContext& context) { rewrite_machine_ops(f, context, RuleSet::Late); }

void check_lower(Function& f, PassContext& /*context*/) {
  f.for_each_value([&](const Value* v) {
    if (is_generic(v->op) && !f.info(v).pseudo) {
      throw CompilerFault("no rule lowers " + f.info(v).name + ": " + to_string(*v), v);
    }
  });
  f.stage = Stage::Lowered;
}

}  // namespace assay
