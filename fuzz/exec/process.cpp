// Starts and ends guests' processes.
#include "fuzz/exec/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <system_error>

#include "backend/source/child_process.h"
#include "fuzz/exec/guest.h"
#include "fuzz/exec/protocol.h"
#include "fuzz/exec/sandbox.h"

namespace assay {

std::span<const SourceFile> guest_programs();  // From guest/guests.cmake, named after their targets.

namespace {

#if defined(__x86_64__)
constexpr std::string_view host_name = "amd64";
#elif defined(__aarch64__)
constexpr std::string_view host_name = "arm64";
#else
constexpr std::string_view host_name = "riscv64";
#endif

[[noreturn]] void fail(std::string_view call) {
  throw InputError(fmt::format("cannot start a guest: {}: {}", call, std::generic_category().message(errno)));
}

std::array<int, 2> make_sockets() {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) fail("socketpair");
  return sockets;
}

// It shares the parent's memory until the exec, so it makes system calls and nothing else.
[[noreturn]] void become_guest(pid_t parent, std::array<int, protocol::program_descriptor + 1> descriptors,
                               const char* emulator, Sandbox& sandbox, volatile int& error) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  setsid();  // An interrupt from the terminal is for the host.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  const int count = descriptors.size();
  for (int& descriptor : descriptors) descriptor = fcntl(descriptor, F_DUPFD, count);
  for (int i = 0; i < count; ++i) dup2(descriptors[i], i);
  closefrom(count);
  sandbox.enter();
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);

  static_assert(protocol::program_descriptor == 4);
  const char* arguments[] = {emulator != nullptr ? emulator : "assay-guest", "/proc/self/fd/4", nullptr};
  auto* const* list = const_cast<char* const*>(arguments);
  if (emulator != nullptr) {
    execve(emulator, list, list + 2);
  } else {
    fexecve(protocol::program_descriptor, list, list + 2);
  }
  error = errno;
  _exit(1);
}

}  // namespace

std::string find_emulator(const Target& target) {
  if (target.name() == host_name) return "";
  for (const char* suffix : {"", "-static"}) {
    std::string path = find_program(std::string(target.emulator) + suffix);
    if (!path.empty()) return path;
  }
  throw InputError(fmt::format("running {} code needs {}, which is not on the PATH: install the package qemu-user",
                               target.name(), target.emulator));
}

std::string_view host_target_name() { return host_name; }

Descriptor::Descriptor(int number, std::string_view source) : number_(number) {
  if (number < 0) fail(source);
}

Descriptor::~Descriptor() { close(number_); }

GuestImage::GuestImage(const Target& target)
    : name_(target.name()),
      emulator_(find_emulator(target)),
      program_(memfd_create("assay-guest", MFD_CLOEXEC | MFD_ALLOW_SEALING), "memfd_create"),
      memory_(memfd_create("assay-batch", MFD_CLOEXEC), "memfd_create") {
  const auto program = std::ranges::find(guest_programs(), name_, &SourceFile::name);
  if (program == guest_programs().end()) throw InputError(fmt::format("there is no guest for {}", name_));
  if (write(program_.number(), program->text.data(), program->text.size()) != std::ssize(program->text)) fail("write");
  fcntl(program_.number(), F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK);
  if (ftruncate(memory_.number(), 2 * protocol::half_bytes) != 0) fail("ftruncate");
  void* shared = mmap(nullptr, 2 * protocol::half_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory_.number(), 0);
  if (shared == MAP_FAILED) fail("mmap");
  shared_ = static_cast<uint8_t*>(shared);
}

GuestImage::~GuestImage() { munmap(shared_, 2 * protocol::half_bytes); }

uint8_t* GuestImage::reports() const { return shared_ + protocol::half_bytes; }

GuestProcess::GuestProcess(const GuestImage& image) : GuestProcess(image, make_sockets()) {
  Event event = Event::Timeout;
  // An emulator may print a warning first.
  for (int patience = 600; patience > 0 && event != Event::Done && !closed_; --patience) {
    event = wait(std::chrono::milliseconds(100));
  }
  if (event != Event::Done) throw InputError(fmt::format("the {} guest does not start: it {}", image.name_, end()));
  output_.clear();
}

GuestProcess::GuestProcess(const GuestImage& image, std::array<int, 2> sockets) : socket_(sockets[0], "socketpair") {
  const Descriptor far_end(sockets[1], "socketpair");
  const char* volatile emulator = image.emulator_.empty() ? nullptr : image.emulator_.c_str();
  const pid_t parent = getpid();
  Sandbox sandbox;
  volatile int error = 0;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t child = vfork();  // NOLINT(bugprone-unsafe-functions): posix_spawn can set no death signal or filter.
  if (child == 0) {
    const int socket = far_end.number();
    become_guest(parent, {socket, socket, socket, image.memory_.number(), image.program_.number()}, emulator, sandbox,
                 error);
  }
  if (child < 0) error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  id_ = std::max(child, 0);
  if (error == 0) return;
  end();
  errno = error;
  fail(child < 0 ? "vfork" : emulator != nullptr ? emulator : "fexecve");
}

void GuestProcess::wake() const { send(socket_.number(), &protocol::done, 1, MSG_NOSIGNAL); }

GuestProcess::Event GuestProcess::wait(std::chrono::milliseconds timeout) {
  pollfd watched{.fd = socket_.number(), .events = POLLIN};
  if (poll(&watched, 1, static_cast<int>(timeout.count())) <= 0) return Event::Timeout;
  char bytes[512];
  const ssize_t count = recv(socket_.number(), bytes, sizeof bytes, 0);
  if (count > 0 && bytes[count - 1] == protocol::done) return Event::Done;
  closed_ = count <= 0;
  if (!closed_) output_.append(bytes, count);
  return Event::Broken;
}

std::chrono::nanoseconds GuestProcess::cpu_time() const {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(id_, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::string GuestProcess::end() {
  if (id_ == 0) return "";
  kill(id_, SIGKILL);
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  std::erase_if(output_, [](char c) { return c < ' ' || c > '~'; });
  const std::string how = WIFEXITED(status) ? fmt::format("exited with status {}", WEXITSTATUS(status))
                          : closed_         ? fmt::format("died of SIG{}", sigabbrev_np(WTERMSIG(status)))
                                            : "had to be killed";
  return output_.empty() ? how : fmt::format("{}, after printing \"{}\"", how, output_);
}

}  // namespace assay
