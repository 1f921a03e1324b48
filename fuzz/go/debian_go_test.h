// The toolchain that the tests of this folder share.
#pragma once

#include <algorithm>
#include <map>

#include "fuzz/go/trial.h"

namespace assay {

inline const GoPlatform& debian_go(std::string_view arch) {
  static const GoToolchain toolchain("/usr/lib/go-1.19");
  static std::map<std::string_view, GoPlatform> platforms;
  return platforms.try_emplace(arch, toolchain, *std::ranges::find(go_arches(), arch, &GoArch::name)).first->second;
}

}  // namespace assay
