// The guests' seccomp filter. A call that is not on its list fails with ENOSYS.
#include "fuzz/exec/sandbox.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>

namespace assay {
namespace {

#if defined(__x86_64__)
constexpr uint32_t host_architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr uint32_t host_architecture = AUDIT_ARCH_AARCH64;
#elif defined(__riscv)
constexpr uint32_t host_architecture = AUDIT_ARCH_RISCV64;
#else
#error "Assay runs on amd64, arm64 and riscv64"
#endif

// clang-format off
constexpr uint32_t harmless_calls[] = {
    SYS_read, SYS_write, SYS_mmap, SYS_mprotect, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_munmap, SYS_mremap,
    SYS_madvise, SYS_brk, SYS_futex, SYS_pread64, SYS_writev, SYS_lseek, SYS_close, SYS_fstat, SYS_newfstatat,
    SYS_statx, SYS_statfs, SYS_faccessat, SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_execve, SYS_execveat,
    SYS_exit, SYS_exit_group, SYS_rt_sigaction, SYS_rt_sigsuspend, SYS_sigaltstack, SYS_getpid, SYS_gettid,
    SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getrandom, SYS_uname, SYS_sysinfo, SYS_clock_gettime,
    SYS_gettimeofday, SYS_clock_nanosleep, SYS_sched_yield, SYS_sched_getaffinity, SYS_set_tid_address,
    SYS_set_robust_list, SYS_rseq, SYS_membarrier, SYS_memfd_create,
#if defined(__x86_64__)
    SYS_arch_prctl, SYS_access, SYS_readlink,
#elif defined(__riscv)
    SYS_riscv_flush_icache,
#endif
};
// clang-format on

constexpr sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
constexpr sock_filter refuse = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS);

sock_filter load(uint32_t offset) { return BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset); }
sock_filter test(uint16_t relation, uint32_t operand, uint8_t skip_if_true, uint8_t skip_if_false) {
  return {static_cast<uint16_t>(BPF_JMP | relation | BPF_K), skip_if_true, skip_if_false, operand};
}

}  // namespace

Sandbox::Sandbox() {
  filter_ = {load(offsetof(seccomp_data, arch)), test(BPF_JEQ, host_architecture, 1, 0), refuse,
             load(offsetof(seccomp_data, nr))};
  for (const uint32_t call : harmless_calls) filter_.insert(filter_.end(), {test(BPF_JEQ, call, 0, 1), allow});
  // The condition is on the low half of an argument, and skips one instruction to refuse.
  const auto allow_if = [&](uint32_t call, uint32_t argument, sock_filter condition) {
    filter_.insert(filter_.end(), {test(BPF_JEQ, call, 0, 4), load(offsetof(seccomp_data, args) + 8 * argument),
                                   condition, allow, refuse});
  };
  allow_if(SYS_openat, 2, test(BPF_JSET, O_WRONLY | O_RDWR | O_CREAT | O_TRUNC, 1, 0));
  allow_if(SYS_clone, 0, test(BPF_JSET, CLONE_THREAD, 0, 1));
  allow_if(SYS_prlimit64, 0, test(BPF_JEQ, 0, 0, 1));
  for (const uint32_t call : {SYS_kill, SYS_tgkill}) {
    allow_if(call, 0, test(BPF_JEQ, 0, 0, 1));
    own_process_tests_.push_back(filter_.size() - 3);
  }
  filter_.push_back(refuse);
}

void Sandbox::enter() {
  for (const size_t index : own_process_tests_) filter_[index].k = getpid();
  const sock_fprog program{static_cast<uint16_t>(filter_.size()), filter_.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  // The flag keeps the kernel from slowing the process down with defences that protect no secret here.
  syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program);
}

}  // namespace assay
