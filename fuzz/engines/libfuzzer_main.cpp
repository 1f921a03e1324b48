// The entry points of libFuzzer, which are also those of OSS-Fuzz's other engines.
#include <csignal>
#include <cstdio>

#include "fuzz/engines/harness.h"
#include "fuzz/engines/supervision.h"

extern "C" [[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t limit);

namespace {

struct Parts {
  explicit Parts(const assay::EngineSettings& settings)
      : harness(settings), mutator(assay::make_mutator(settings)), takes_bytes(is_parser(settings.fuzz_target)) {}

  assay::Harness harness;
  std::unique_ptr<assay::Mutator> mutator;
  bool takes_bytes;
};

Parts* parts;  // The entry points can reach nothing else. It outlives the engine's own exit handlers.

std::string_view as_text(const uint8_t* data, size_t size) { return {reinterpret_cast<const char*>(data), size}; }
size_t put(const std::string& text, uint8_t* out) { return text.copy(reinterpret_cast<char*>(out), text.size()); }

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** argv) try {
  assay::end_with_supervisor(SIGKILL);
  parts = new Parts(assay::EngineSettings::from_environment((*argv)[0]));
  return 0;
} catch (const assay::InputError& error) {
  std::fprintf(stderr, "%s\n", error.what());
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  parts->harness.run(as_text(data, size));
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t limit, unsigned seed) {
  if (parts->takes_bytes && seed % 2 == 0 && LLVMFuzzerMutate != nullptr) return LLVMFuzzerMutate(data, size, limit);
  return put(parts->mutator->mutate(as_text(data, size), "", seed, limit), data);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* other, size_t other_size,
                                            uint8_t* out, size_t limit, unsigned seed) {
  return put(parts->mutator->mutate(as_text(data, size), as_text(other, other_size), seed, limit), out);
}
