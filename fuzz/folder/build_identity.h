// Tells this build of Assay from every other.
#pragma once

#include <string>

namespace assay {

std::string assay_version();  // "0.1.0 (build 3fa2c1d07b)"

}  // namespace assay
