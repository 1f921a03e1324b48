// Confines a guest, and the emulator around it, to the system calls that they need.
#pragma once

#include <linux/filter.h>

#include <cstddef>
#include <vector>

namespace assay {

// Code gone wild can make any system call, and QEMU passes it on. Inside the sandbox a process can read files but not
// change them, and can neither signal another process, nor start one, nor open a socket.
class Sandbox {
 public:
  Sandbox();
  // Allocates nothing, so a child may call it between vfork and exec. It has no effect on a kernel without seccomp.
  void enter();

 private:
  std::vector<sock_filter> filter_;
  std::vector<size_t> own_process_tests_;  // Instructions that compare with the process's id.
};

}  // namespace assay
