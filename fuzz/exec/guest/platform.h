// What differs between the guests: the numbers of Linux, and the routines that each target's assembly provides.
#pragma once

#include "fuzz/exec/protocol.h"

namespace assay::guest {

using Word = unsigned long;

struct Platform {
  Word read, write, close, mmap, mprotect, sigaction, sigaltstack, exit;
  unsigned pc_offset;  // In a signal's context.
  unsigned stack_pointer;
  int link_register;  // Or -1 if a call pushes its return address.
};

#if defined(__x86_64__)
constexpr Platform platform{0, 1, 3, 9, 10, 13, 131, 231, 168, 4, -1};
#elif defined(__aarch64__)
constexpr Platform platform{63, 64, 57, 222, 226, 134, 132, 94, 440, 31, 30};
#elif defined(__riscv)
constexpr Platform platform{63, 64, 57, 222, 226, 134, 132, 94, 176, 2, 1};
#elif defined(__s390x__)
constexpr Platform platform{3, 4, 6, 90, 125, 174, 186, 248, 48, 15, 14};
#elif defined(__arm__)
constexpr Platform platform{3, 4, 6, 192, 125, 174, 186, 248, 92, 13, 14};
#elif defined(__mips__)
constexpr Platform platform{4003, 4004, 4006, 4210, 4125, 4194, 4206, 4246, 36, 29, 31};
#endif

using SignalHandler = void (*)(int signal, const Word* information, const char* context);

#if defined(__mips__)
constexpr Word map_anonymous = 0x800, map_no_reserve = 0x400, with_information = 8, signal_set_bytes = 16;
constexpr int signal_bus = 10;
struct SignalAction {
  Word flags;
  SignalHandler handler;
  Word mask[4];
};
struct SignalStack {
  void* base;
  Word size;
  int flags;
};
#else
constexpr Word map_anonymous = 0x20, map_no_reserve = 0x4000, with_information = 4, signal_set_bytes = 8;
constexpr int signal_bus = 7;
struct SignalAction {
  SignalHandler handler;
  Word flags;
  Word restorer_and_mask[3];
};
struct SignalStack {
  void* base;
  int flags;
  Word size;
};
#endif

constexpr Word readable = 1, writable = 2, executable = 4, map_shared = 1, map_private = 2, map_fixed = 0x10;
// amd64 insists on a restorer, though a handler that never returns has no use for one.
constexpr Word on_signal_stack = 0x08000000, not_deferred = 0x40000000,
               with_restorer = platform.link_register < 0 ? 0x04000000 : 0;
constexpr int signal_illegal = 4, signal_trap = 5, signal_arithmetic = 8, signal_segment = 11;
constexpr unsigned fault_address_word = sizeof(Word) == 8 ? 2 : 3;  // In a signal's information.
constexpr uint32_t abandoned = 0xffffffff;

extern "C" {
extern uint64_t guest_registers[2 * protocol::bank_slots];
extern const char guest_stubs[];

// Returns a negative error number on failure.
long guest_system_call(Word number, const Word arguments[6]);
// Resets the floating-point mode, loads guest_registers and jumps. When the code reaches a stub, it stores them again
// and returns the stub's number. On the way it loses the scratch registers that the assembly names, in which no
// calling convention passes or keeps anything.
uint32_t guest_resume(Word pc);
// Makes guest_resume return `abandoned`.
[[noreturn]] void guest_abandon();
[[noreturn]] void guest_main();
}

}  // namespace assay::guest
