// Compares cases by their ops, and cuts a shape out of a program.
#include "fuzz/go/shape.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "backend/ir/text.h"
#include "backend/target/target.h"
#include "fuzz/go/op_spelling.h"
#include "fuzz/reduce/draft.h"

namespace assay {
namespace {

bool computes(const Value* v) {
  return v->op == Op::CondSelect || !go_pattern(v->block->function->info(v).name).empty();
}

// Ops that differ only in the width of a shift's count, or of what they extend to, are lowered alike.
std::string family(const Value* v, unsigned word_size) {
  std::string name = v->block->function->info(v).name;
  if (computes(v)) name = absl::StrReplaceAll(name, {{"W", word_size == 4 ? "32" : "64"}});
  if (name.starts_with("Lsh") || name.starts_with("Rsh")) return name.substr(0, name.find('x'));
  return name.find("Ext") != std::string::npos ? name.substr(0, name.find("to")) : name;
}

// Reading a member of a tuple is part of the op that made it.
const Value* maker_of(const Value* v) {
  while (v->op == Op::Copy || (v->arg_count() == 1 && v->arg(0)->type->is_tuple())) v = v->arg(0);
  return v;
}

}  // namespace

Shape::Shape(const Module& reduced, unsigned word_size) {
  std::set<std::string> others;
  for (const Function* f : reduced.functions()) {
    f->for_each_value([&](const Value* v) {
      if (!computes(v)) {
        if (v->arg_count() != 0 && !f->info(v).pseudo) others.insert(family(v, word_size));
        return;
      }
      ops_.insert(family(v, word_size));
      for (const Value* operand : v->args()) {
        if (computes(maker_of(operand))) links_.emplace(family(v, word_size), family(maker_of(operand), word_size));
      }
    });
  }
  computes_ = !ops_.empty();
  if (!computes_) ops_ = std::move(others);
}

std::string Shape::describe() const { return absl::StrJoin(ops_, " "); }

bool Shape::matches(const Value* v, unsigned word_size) const {
  if (!computes(v) || !ops_.contains(family(v, word_size))) return false;
  return links_.empty() || std::ranges::any_of(v->args(), [&](const Value* operand) {
           return links_.contains({family(v, word_size), family(maker_of(operand), word_size)});
         });
}

bool Shape::is_in(const Module& other, unsigned word_size) const {
  const Shape shape(other, word_size);
  if (links_.empty()) return computes_ == shape.computes_ && std::ranges::includes(shape.ops_, ops_);
  return std::ranges::any_of(links_, [&](const auto& link) { return shape.links_.contains(link); });
}

std::string Shape::cut_from(const std::string& text, const Target& target) const {
  const auto parse = [&] { return parse_module({"case.ssa", text}, std::array{&target}); };
  std::unique_ptr<Module> module = parse();
  if (!computes_ || !is_in(*module, target.machine.word_size)) return "";
  const Trace trace = Tracer(target).trace(*parse(), Tracer::max_fuel);
  CaseDraft draft(std::move(module), target, trace);
  std::vector<Value*> matched;
  for (Value* v : draft.values()) {
    if (v->type->is_scalar() && matches(maker_of(v), draft.word_size()) && !trace[v].samples.empty())
      matched.push_back(v);
  }
  for (Value* v : matched) {
    if (Value* stand_in = draft.stand_in(*v->block->function, v->type, trace[v].samples.back()))
      draft.replace(v, stand_in);
  }
  return matched.empty() ? "" : draft.finish();
}

}  // namespace assay
