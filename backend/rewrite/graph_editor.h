// The edits that rewriting makes to a function. Each deletes at once whatever it leaves unused, so that the use counts
// that conditions read are exact.
#pragma once

#include "backend/rewrite/constant_folder.h"
#include "backend/rewrite/match.h"

namespace assay {

class GraphEditor {
 public:
  void start(Function& f);
  // Moves namings from copies to what they copied, and takes deleted values out of their blocks.
  void finish();

  // Replaces the root of a successful match by the rule's result.
  void apply(const CompiledRule& rule, const Match& match);
  void replace_by_constants(Value* v, const ConstantFolder::Results& constants);
  // Argument i of the user is a Copy.
  void bypass_copy(Value* user, size_t i);

  // Returns whether it deleted the value.
  bool delete_if_unused(Value* v) {
    if (!is_unused(v)) return false;
    suspects_.push_back(v);
    delete_unused(nullptr);
    return true;
  }

 private:
  bool is_unused(const Value* v) const {
    return v->uses == 0 && v->op != Op::Invalid && !f_->info(v).has_effect && !f_->info(v).is_block;
  }
  Type type_of(const BuildStep& step, const CompiledRule& rule, const Match& match) const;
  Value* build(const BuildStep& step, const CompiledRule& rule, const Match& match, Block* block);
  void become(const CompiledRule& rule, const Match& match);  // All but the arguments.
  void reset(Value* v, Op op);
  void delete_unused(Value* heir);

  Function* f_ = nullptr;
  bool has_deleted_ = false;
  std::vector<Value*> suspects_;  // Values that have lost a use.
  std::array<Value*, max_rule_nodes> built_{};
};

}  // namespace assay
