// Assay's own targets, as platforms.
#include "oracle/validate/step.h"

#include <algorithm>
#include <cctype>

namespace assay {

Platform platform_of(const Target& target) {
  const auto routine_op = [&target](const Symbol* routine) {
    const auto is_named = [&](Op op) {
      return std::ranges::equal("runtime." + generic_ops()[op].name, routine->name,
                                [](unsigned char x, char y) { return std::tolower(x) == y; });
    };
    const auto found = std::ranges::find_if(target.runtime_ops, is_named);
    return routine->in_runtime && found != target.runtime_ops.end() ? *found : Op::Invalid;
  };
  return {.ops = target.ops,
          .machine = target.machine,
          .marshal = [&target](Type signature, Marshalling& marshalling) { marshalling.compute(target, signature); },
          .routine_op = routine_op,
          .barrier_flag = runtime_module().find("runtime.writeBarrier"),
          .barrier_room = runtime_module().find("runtime.gcWriteBarrier")};
}

}  // namespace assay
