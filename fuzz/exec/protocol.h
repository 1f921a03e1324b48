// What the host and a guest say to each other through the memory they share. The guest, which has no library,
// includes this too.
//
// The host writes a batch in the first half, which the guest cannot write, and sends a byte. The guest makes each run,
// leaves its report in the second half, and sends `done`. Every structure is 32-bit words in the guest's byte order;
// every offset is from the start of its half; every size is a multiple of 16.
#pragma once

#include <stdint.h>  // NOLINT(modernize-deprecated-headers)

namespace assay::protocol {

constexpr int socket_descriptor = 0, memory_descriptor = 3, program_descriptor = 4;
constexpr char done = 1;
constexpr uint32_t half_bytes = 64 << 20;

// The guest itself is linked just below the code, so that a direct call reaches its stubs on every target.
constexpr uint32_t code_address = 0x10100000, max_code_bytes = 30 << 20, code_page_bytes = 64 << 10;
constexpr uint32_t data_address = 0x20000000, data_bytes = 16 << 20;
constexpr uint32_t stack_bytes = 32 << 20;

// Code leaves for the guest by jumping to a stub: the one it returns to, a panic's, or an external function's.
constexpr uint32_t stub_count = 2048, stub_bytes = 16;
constexpr uint32_t return_stub = 0, first_panic_stub = 1, first_external_stub = 16;

// By hardware number, as a store of the whole register at the start of its slot writes them. An image of a call is
// these, then the stack from the caller's stack pointer up.
constexpr uint32_t bank_slots = 32, register_bytes = 2 * bank_slots * 8;

struct Address {
  uint32_t high, low;
};

// The guest's first report.
struct Greeting {
  Address stack_top;
  uint32_t stubs;
  uint32_t unused;
};

struct Batch {
  uint32_t serial;  // Never zero.
  uint32_t code, code_bytes, code_address;
  uint32_t runs, run_count;
  uint32_t stack_alignment;
  uint32_t trashed[2];  // For each bank, the registers that an external function overwrites.
  uint32_t unused[3];
};

struct External {
  uint32_t owned_bytes;  // Of its caller's stack; a multiple of 4.
  uint32_t stack_bytes;  // In its images.
  uint32_t replies;      // Images, one for each call of the run in turn, round and round.
  uint32_t reply_count;  // A power of two.
};

struct Run {
  uint32_t entry;
  uint32_t image, image_bytes;  // The stack pointer is in it.
  uint32_t memory, memory_bytes;
  uint32_t externals, external_count;
  uint32_t call_limit;      // One more call is recorded, and ends the run.
  uint32_t recorded_calls;  // How many calls have the memory recorded.
  uint32_t report;
  uint32_t unused[2];
};

enum Stop : uint32_t {
  at_stub,  // Of a return or a panic.
  bad_stack_pointer,
  too_many_calls,
  bad_access,
  misaligned_access,
  illegal_instruction,
  arithmetic_trap,
  other_trap,
};

// It is followed by the final image and memory, then for each call by a Call, its image, and perhaps the memory.
struct Report {
  uint32_t serial;  // Written last.
  uint32_t bytes;
  Address checksum;  // The sum of the 64-bit words after it, so that a later run cannot change the report unnoticed.
  uint32_t stop, stub, call_count, unused;
  Address pc, fault_address;
};
constexpr uint32_t unsummed_bytes = 16;

struct Call {
  uint32_t stub;
  uint32_t unused[3];
};

}  // namespace assay::protocol
