// Which release of Go a tree is.
#pragma once

#include <string>

namespace assay {

struct GoVersion {
  std::string file;  // That says so: VERSION, or in a checkout that has been built, VERSION.cache.
  std::string name;  // Such as "go1.26.3".
  int release = 0;   // 26 for that.
};

GoVersion read_go_version(const std::string& goroot);  // Raises InputError if the folder does not say.

}  // namespace assay
