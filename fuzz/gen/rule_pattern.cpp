// Works out what each node of a match is, and what type it has.
#include "fuzz/gen/rule_pattern.h"

#include <utility>

#include "backend/ir/signature.h"

namespace assay {
namespace {

using Kind = PatternNode::Kind;

Kind kind_of(const MatchNode& node, const OpInfo& info) {
  if (node.more_args || node.args.size() != info.parameters.size()) return Kind::Number;
  switch (node.op) {
    case Op::Select0:
    case Op::Select1: return Kind::Member;
    case Op::CondSelect: return Kind::Choice;
    case Op::If: return Kind::Branch;
    case Op::OffPtr: return Kind::Offset;
    case Op::Load: return Kind::Load;
    case Op::Store: return Kind::Store;
    case Op::Zero: return Kind::Zero;
    case Op::Move: return Kind::Move;
    default: break;
  }
  if (op_catalog().find(node.op) != nullptr) return Kind::Scalar;
  const bool constant = info.name.starts_with("Const") && info.aux_int.has_value();
  return constant ? Kind::Constant : Kind::Number;
}

// Whether a node of that kind can be such an operand. Only numbers go in the memory that patterns are planted in.
bool can_be(Kind kind, const OpInfo& info, Operand wanted) {
  const bool gives_memory = kind == Kind::Store || kind == Kind::Zero || kind == Kind::Move;
  if (wanted == Operand::Mem || gives_memory) return wanted == Operand::Mem && gives_memory;
  if (wanted == Operand::Ptr || kind == Kind::Offset) return wanted == Operand::Ptr && kind == Kind::Offset;
  if (wanted == Operand::Tuple || info.results.size() == 2) return wanted == Operand::Tuple && info.results.size() == 2;
  return kind != Kind::Load || wanted != Operand::Bool;
}

}  // namespace

RulePattern::RulePattern(Rule rule) : rule_(std::move(rule)), nodes_(rule_.match.size()) {
  for (size_t i = 0; i < nodes_.size(); ++i) nodes_[i].type_owner = i;
  const OpInfo& root = generic_ops()[rule_.match[0].op];
  resolve(0, root.results.size() == 1 ? root.results[0] : root.is_block ? Operand::Any : Operand::Tuple);
}

void RulePattern::resolve(size_t node, Operand wanted) {
  const MatchNode& match = rule_.match[node];
  const OpInfo& info = generic_ops()[match.op];
  PatternNode& self = nodes_[node];
  self.kind = kind_of(match, info);
  if (self.kind == Kind::Member) {
    const ScalarOp* pair = op_catalog().find(rule_.match[match.args[0]].op);
    const bool plantable = pair != nullptr && pair->results.size() == 2 && !rule_.match[match.args[0]].more_args;
    if (!plantable) self.kind = Kind::Number;
  }
  if (self.kind == Kind::Number || !can_be(self.kind, info, wanted)) {
    self.kind = wanted == Operand::Mem ? Kind::Memory : wanted == Operand::Ptr ? Kind::Pointer : Kind::Number;
  }
  self.op = match.op;

  Type& type = nodes_[self.type_owner].type;
  if (type == nullptr && (self.kind == Kind::Constant || self.kind == Kind::Scalar))
    type = default_type(info.results[0]);
  if (type == nullptr && wanted <= Operand::Float64)
    type = wanted == Operand::Integer ? types::int64 : default_type(wanted);
  if (self.kind <= Kind::Constant) return;

  self.args = match.args;
  for (size_t i = 0; i < match.args.size(); ++i) {
    const Operand operand = info.parameters[i].operand;
    PatternNode& arg = nodes_[match.args[i]];
    if (std::exchange(arg.resolved, true)) {
      if (operand == Operand::Any && type == nullptr) self.type_owner = arg.type_owner;
      continue;
    }
    if (operand == Operand::Any) arg.type_owner = self.type_owner;
    resolve(match.args[i], operand);
  }
}

}  // namespace assay
