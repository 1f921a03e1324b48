// Reads a large .ssa file on several threads.
#pragma once

#include "backend/ir/module.h"

namespace assay {

// As parse_module. Neither the module nor the place of an error depends on `jobs`.
std::unique_ptr<Module> parse_module_on_threads(const SourceFile& file, std::span<const Target* const> targets,
                                                unsigned jobs);

// Is given each function as it is read, while it is still in the processor's cache.
class ModuleVisitor {
 public:
  virtual ~ModuleVisitor() = default;
  // The module has its symbols and their initial values, but no string constants yet.
  virtual void before_bodies(const Module& module, unsigned thread_count) = 0;
  // On several threads at once. `body` is the verified text of module.functions()[index], and lasts only for the call.
  virtual void visit_body(size_t index, Function& body, unsigned thread) = 0;
  // Meanwhile, other threads read the run lines.
  virtual void after_bodies(const Module& module) = 0;

  bool wants_runs = false;  // If not, they are checked and dropped.
};

// The module's own functions get parameters, but no blocks. An error in the text comes before any InputError of the
// visitor's, and of those, that of the earliest function.
std::unique_ptr<Module> stream_module(const SourceFile& file, std::span<const Target* const> targets, unsigned jobs,
                                      ModuleVisitor& visitor);

}  // namespace assay
