// A pass is at work if the function's digest differs after it.
#include "fuzz/campaign/coverage.h"

#include <fmt/core.h>

#include "backend/ir/module.h"

namespace assay {

Coverage::Coverage(const Subjects& subjects)
    : generic_ops_(static_cast<size_t>(Op::GenericEnd)), passes_(pipeline().size()) {
  for (const Subject& subject : subjects) targets_.emplace_back(subject);
  // These never outlive a pass.
  for (const Op op : {Op::Invalid, Op::Hold}) generic_ops_[static_cast<size_t>(op)] = true;
}

void Coverage::note_encoded(const Function& f) {
  const std::scoped_lock lock(mutex_);
  for (Watched& watched : targets_) {
    if (&watched.compiler.target() != f.target()) continue;
    f.for_each_value([&](const Value* v) { watched.ops[static_cast<size_t>(v->op)] = true; });
  }
}

// Returns the function's digest.
uint64_t Coverage::note_generic_ops(const Function& f) {
  auto digest = static_cast<uint64_t>(f.stage);
  const auto mix = [&](uint64_t part) { digest = (digest ^ part) * 0x100000001b3; };
  f.for_each_value([&](const Value* v) {
    if (is_generic(v->op)) generic_ops_[static_cast<size_t>(v->op)] = true;
    mix(v->id);
    mix(static_cast<uint64_t>(v->op));
    mix(v->aux_int);
    for (const Value* arg : v->args()) mix(arg->id);
    if (v != v->block->terminator) return;
    mix(static_cast<uint64_t>(v->block->likelihood));
    for (const Edge& edge : v->block->successors) mix(edge.block->id);
  });
  return digest;
}

void Coverage::watch_passes(const Module& module) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(passes_, false) + std::ranges::count(generic_ops_, false) == 0) return;
  uint64_t digest = 0;
  CompileOptions options;
  options.after_pass = [&](const PassInfo& pass, const Function& f) {
    const uint64_t after = note_generic_ops(f);
    if (after != digest) passes_[&pass - pipeline().data()] = true;
    digest = after;
  };
  for (Watched& watched : targets_) {
    for (const Function* f : module.functions()) {
      digest = note_generic_ops(*f);
      try {
        watched.compiler.run_passes(*f, options);
      } catch (const PassFault&) {
        break;  // The checker reports it.
      }
    }
  }
}

CoverageReport Coverage::report() const {
  const std::scoped_lock lock(mutex_);
  CoverageReport report{.passes = passes_.size(), .ops = generic_ops_.size()};
  for (size_t pass = 0; pass < passes_.size(); ++pass) {
    if (!passes_[pass]) report.idle_passes.emplace_back(pipeline()[pass].name);
  }
  for (size_t op = 0; op < generic_ops_.size(); ++op) {
    if (!generic_ops_[op]) report.idle_ops.push_back(generic_ops()[static_cast<Op>(op)].name);
  }
  for (const Watched& watched : targets_) {
    const Target& target = watched.compiler.target();
    for (size_t op = generic_ops_.size(); op < watched.ops.size(); ++op, ++report.ops) {
      if (!watched.ops[op])
        report.idle_ops.push_back(fmt::format("{}.{}", target.name(), (*target.ops)[static_cast<Op>(op)].name));
    }
  }
  return report;
}

}  // namespace assay
