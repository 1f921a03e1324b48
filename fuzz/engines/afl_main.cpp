// The program that AFL++ runs, in persistent mode. It is made of the same objects as libFuzzer's, so their counters are
// copied to AFL++'s map after each input. With an option, it instead serves AFL++'s mutator library.
#include <sys/prctl.h>

#include <csignal>
#include <cstring>

#include "fuzz/engines/afl_messages.h"
#include "fuzz/engines/feedback.h"
#include "fuzz/engines/harness.h"

// AFL++'s runtime, and the hooks of the instrumentation that it has no use for.
extern "C" {
extern uint8_t *__afl_area_ptr, *__afl_fuzz_ptr;
extern uint32_t* __afl_fuzz_len;
int __afl_sharedmem_fuzzing = 1;
void __afl_manual_init();
int __afl_persistent_loop(unsigned count);
void __sanitizer_cov_trace_pc_guard_init(uint32_t* first, uint32_t* last);
void __sanitizer_cov_8bit_counters_init(char* /*first*/, char* /*last*/) {}
void __sanitizer_cov_pcs_init(const uintptr_t* /*first*/, const uintptr_t* /*last*/) {}
}

namespace assay {
namespace {

// afl-fuzz looks for these in the file.
[[gnu::used, gnu::retain]] constexpr char persistent[] = "##SIG_AFL_PERSISTENT##";
[[gnu::used, gnu::retain]] constexpr char deferred[] = "##SIG_AFL_DEFER_FORKSRV##";

constexpr unsigned inputs_per_process = 1'000'000;

// Has the runtime set aside that many bytes of the map, one after another, and returns the first one's place.
size_t reserve_in_map(size_t count) {
  std::vector<uint32_t> places(count);
  __sanitizer_cov_trace_pc_guard_init(places.data(), places.data() + count);
  if (places.back() - places.front() + 1 != count) throw InputError("AFL++ must map every edge: unset AFL_INST_RATIO");
  return places.front();
}

void fuzz(const EngineSettings& settings) {
  Harness harness(settings);
  const std::span<uint8_t> edges = edge_counters(), rules = rule_counters();
  const size_t place = reserve_in_map(edges.size() + rules.size());
  __afl_manual_init();
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // Between inputs this process is stopped, and would not notice.
  if (__afl_fuzz_ptr == nullptr)
    throw InputError("this program is for afl-fuzz to run; `libfuzzer FILE` runs one input");
  while (__afl_persistent_loop(inputs_per_process) != 0) {
    forget_edges();
    std::memset(rules.data(), 0, rules.size());
    harness.run({reinterpret_cast<const char*>(__afl_fuzz_ptr), *__afl_fuzz_len});
    std::memcpy(__afl_area_ptr + place, edges.data(), edges.size());
    std::memcpy(__afl_area_ptr + place + edges.size(), rules.data(), rules.size());
  }
}

void serve_mutations(const EngineSettings& settings) {
  const std::unique_ptr<Mutator> mutator = make_mutator(settings);
  MutationRequest request{};
  std::string input, other;
  while (std::fread(&request, sizeof request, 1, stdin) == 1 && receive_text(stdin, input) &&
         receive_text(stdin, other)) {
    const size_t limit = std::min<size_t>(request.limit, settings.max_input_bytes());
    send_text(stdout, request.trims != 0 ? mutator->trim(input, request.seed)
                                         : mutator->mutate(input, other, request.seed, limit));
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace assay

int main(int argc, char** argv) try {
  const assay::EngineSettings settings = assay::EngineSettings::from_environment(argv[0]);
  const bool serves = argc == 2 && std::strcmp(argv[1], assay::serve_mutations_option) == 0;
  serves ? assay::serve_mutations(settings) : assay::fuzz(settings);
} catch (const assay::InputError& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
