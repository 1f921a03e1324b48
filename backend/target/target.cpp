// Finds targets by name.
#include "backend/target/target.h"

#include <fmt/core.h>

#include "backend/source/embedded.h"

namespace assay {

#define ASSAY_TARGET(name) \
  namespace name {         \
  const Target& target();  \
  }
#include "backend/target/target_list.inc"
#undef ASSAY_TARGET

std::span<const std::string_view> target_names() {
  static constexpr std::string_view names[] = {
#define ASSAY_TARGET(name) #name,
#include "backend/target/target_list.inc"
#undef ASSAY_TARGET
  };
  return names;
}

const Target& find_target(std::string_view name) {
#define ASSAY_TARGET(candidate) \
  if (name == #candidate) return candidate::target();
#include "backend/target/target_list.inc"
#undef ASSAY_TARGET
  std::string list;
  for (const std::string_view known : target_names()) list.append(list.empty() ? "" : ", ").append(known);
  throw InputError(fmt::format("there is no target '{}'; the targets are {}", name, list));
}

OpTable read_target_ops(std::string_view name) {
  return {&generic_ops(), backend_files(fmt::format("backend/target/{}/", name), ".ops")};
}

}  // namespace assay
