// The backend's front door: runs the pipeline on a function and encodes the result.
#pragma once

#include <functional>

#include "backend/bisect/gates.h"
#include "backend/object/machine_code.h"
#include "backend/rewrite/rule_book.h"

namespace assay {

struct PassInfo {
  std::string_view name;
  Stage stage;  // The stage that the function is at when the pass starts.
  bool optional;
};

std::span<const PassInfo> pipeline();
size_t find_pass(std::string_view name);  // Raises InputError, listing the passes.

struct CompileOptions {
  bool verify_each_pass = false;
  bool is_glue = false;  // The function is the compiler's own, so bisection leaves it alone, as it does the runtime.
  std::optional<size_t> stop_after;
  std::vector<size_t> disabled_passes;  // Optional ones only.
  std::function<void(const PassInfo& pass)> before_pass;
  std::function<void(const PassInfo& pass, const Function& f)> after_pass;  // May raise CompilerFault.
};

// A CompilerFault, with the pass that it came from.
class PassFault : public std::runtime_error {
 public:
  PassFault(std::string_view pass_name, const std::string& message) : std::runtime_error(message), pass(pass_name) {}
  std::string_view pass;
};

// One for each thread and target. It reuses its storage from one function to the next.
class Compiler {
 public:
  // Reads ASSAYHASH and ASSAYBISECT, and raises InputError if one is malformed.
  Compiler(const Target& target, const RuleBook& rules);

  // Copies `source` and runs the passes from its stage on. The result is valid until the next call.
  const Function& run_passes(const Function& source, const CompileOptions& options = {});
  // Encodes what run_passes gave, if it ran to the end.
  void encode(MachineCode& code);
  // Does both. All three raise PassFault.
  void compile(const Function& source, MachineCode& code, const CompileOptions& options = {});

  const Target& target() const { return target_; }
  const Function& function() const { return function_; }  // As the last pass left it, even a failed one.
  Rewriter& rewriter() { return rewriter_; }
  Gates& gates() { return gates_; }

 private:
  void set_gates(const Function& source, const CompileOptions& options);
  bool runs(size_t pass, const CompileOptions& options);

  const Target& target_;
  Gates gates_;
  Rewriter rewriter_;
  Function function_;
};

}  // namespace assay
