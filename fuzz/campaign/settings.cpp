// Turns settings into the things that they name.
#include "fuzz/campaign/settings.h"

#include <algorithm>

#include "backend/target/target.h"
#include "fuzz/campaign/backend_bench.h"
#include "fuzz/go/go_bench.h"

namespace assay {

std::vector<SourceFile> read_all(SourceStore& store, const std::vector<std::string>& paths) {
  std::vector<SourceFile> files;
  for (const std::string& path : paths) files.push_back(store.read(path));
  return files;
}

std::vector<const Target*> find_targets(const std::vector<std::string>& names) {
  std::vector<std::string_view> wanted(names.begin(), names.end());
  if (wanted.empty()) wanted.assign(target_names().begin(), target_names().end());
  std::vector<const Target*> targets;
  for (const std::string_view name : wanted) {
    if (std::ranges::count(targets, &find_target(name)) == 0) targets.push_back(&find_target(name));
  }
  return targets;
}

std::unique_ptr<TestBench> make_bench(const FuzzSettings& settings, std::span<const SourceFile> rules) {
  return settings.goroot.empty() ? make_backend_bench(settings, rules) : make_go_bench(settings);
}

}  // namespace assay
