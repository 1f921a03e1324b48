// The mutator library that afl-fuzz loads. Code built with sanitizers cannot be loaded there, so this only passes each
// request to the program `afl` that is beside it.
#include <dlfcn.h>
#include <fcntl.h>

#include <csignal>

#include "backend/source/child_process.h"
#include "fuzz/engines/afl_messages.h"
#include "fuzz/engines/supervision.h"

namespace assay {
namespace {

constexpr uint32_t mutations_per_visit = 64;  // By default AFL++ stays with one input for seconds.
constexpr int trim_steps = 4;                 // Each costs a run, for every input that is kept.

[[noreturn]] void give_up(const char* cause) {
  std::fprintf(stderr, "assay: %s\n", cause);
  std::exit(2);
}

std::string_view as_text(const uint8_t* data, size_t size) { return {reinterpret_cast<const char*>(data), size}; }

class MutatorProcess {
 public:
  explicit MutatorProcess(unsigned seed) : next_seed_(uint64_t{seed} << 32) {
    Dl_info library{};
    int requests[2], answers[2];
    if (dladdr(reinterpret_cast<void*>(&give_up), &library) == 0 || pipe2(requests, O_CLOEXEC) != 0 ||
        pipe2(answers, O_CLOEXEC) != 0) {
      give_up("cannot start the mutator");
    }
    std::string program = library.dli_fname;
    program.replace(program.rfind('/') + 1, std::string::npos, "afl");
    sigset_t no_signals;
    sigemptyset(&no_signals);
    // It leads a group of its own, since an interrupt from the terminal is for afl-fuzz.
    const std::optional<pid_t> child = start_child({.words = {program, serve_mutations_option},
                                                    .input = requests[0],
                                                    .output = answers[1],
                                                    .own_group_mask = &no_signals});
    if (!child) give_up("cannot start the mutator");
    id_ = *child;
    close(requests[0]);
    close(answers[1]);
    requests_ = fdopen(requests[1], "w");
    answers_ = fdopen(answers[0], "r");
  }
  MutatorProcess(const MutatorProcess&) = delete;
  MutatorProcess& operator=(const MutatorProcess&) = delete;

  ~MutatorProcess() {
    std::fclose(requests_);
    std::fclose(answers_);
    child_succeeds(id_);
  }

  size_t ask(bool trims, std::string_view input, std::string_view other, size_t limit, uint8_t** out) {
    const MutationRequest request{trims, next_seed_++, limit};
    sigset_t all, before;  // afl-fuzz's handlers would cut a message short.
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    if (std::fwrite(&request, sizeof request, 1, requests_) != 1 || !send_text(requests_, input) ||
        !send_text(requests_, other) || std::fflush(requests_) != 0 || !receive_text(answers_, answer)) {
      give_up("the mutator died");
    }
    sigprocmask(SIG_SETMASK, &before, nullptr);
    *out = reinterpret_cast<uint8_t*>(answer.data());
    return answer.size();
  }

  std::string answer;
  std::string trimmed;  // The shortest so far that has the input's coverage.
  int trim_step = 0;

 private:
  uint64_t next_seed_;
  pid_t id_ = 0;
  std::FILE *requests_, *answers_;
};

}  // namespace
}  // namespace assay

using assay::MutatorProcess;

extern "C" {

MutatorProcess* afl_custom_init(void* /*afl*/, unsigned seed) {
  assay::end_with_supervisor(SIGTERM);  // Which lets afl-fuzz release its shared memory.
  return new MutatorProcess(seed);
}

void afl_custom_deinit(MutatorProcess* process) { delete process; }

uint32_t afl_custom_fuzz_count(MutatorProcess* /*process*/, const uint8_t* /*data*/, size_t /*size*/) {
  return assay::mutations_per_visit;
}

size_t afl_custom_fuzz(MutatorProcess* process, const uint8_t* data, size_t size, uint8_t** out, const uint8_t* other,
                       size_t other_size, size_t limit) {
  return process->ask(false, assay::as_text(data, size), assay::as_text(other, other_size), limit, out);
}

int32_t afl_custom_init_trim(MutatorProcess* process, const uint8_t* data, size_t size) {
  process->trimmed = assay::as_text(data, size);
  process->trim_step = 0;
  return assay::trim_steps;
}

size_t afl_custom_trim(MutatorProcess* process, uint8_t** out) {
  return process->ask(true, process->trimmed, "", process->trimmed.size(), out);
}

int32_t afl_custom_post_trim(MutatorProcess* process, uint8_t kept) {
  if (kept != 0) process->trimmed = process->answer;
  return ++process->trim_step;
}
}
