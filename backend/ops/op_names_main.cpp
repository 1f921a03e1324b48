// A build step: prints the names in an op table as the enumerators of Op.
#include <fmt/core.h>

#include "backend/ops/families.h"

int main(int argc, char** argv) try {
  if (argc != 2) throw assay::InputError("usage: assay_op_names FILE.ops");
  assay::SourceStore store;
  for (const assay::SourceText& entry : assay::expand_families(store.read(argv[1]))) {
    if (!entry.text.starts_with("op ") && !entry.text.starts_with("block ")) continue;
    const size_t start = entry.text.find(' ') + 1;
    fmt::print("{},\n", entry.text.substr(start, entry.text.find_first_of(" ([{", start) - start));
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
