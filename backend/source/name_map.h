// Hash tables whose keys are short views of text.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <string_view>

namespace assay {

// An Abseil with a string_view of its own gives std::string_view the standard library's hash, which is far slower.
struct NameHash {
  size_t operator()(std::string_view name) const { return absl::HashOf(absl::string_view(name.data(), name.size())); }
};

template <class T>
using NameMap = absl::flat_hash_map<std::string_view, T, NameHash, std::equal_to<>>;
using NameSet = absl::flat_hash_set<std::string_view, NameHash, std::equal_to<>>;

}  // namespace assay
