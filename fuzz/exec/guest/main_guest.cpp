// The guest: it runs batches of code for as long as the host keeps its socket open. protocol.h has the conversation.
#include "fuzz/exec/guest/platform.h"

namespace assay::guest {

alignas(16) uint64_t guest_registers[2 * protocol::bank_slots];

namespace {

using namespace protocol;

constexpr Word guard_bytes = 1 << 20;                      // On each side of the stack.
constexpr Word junk_at_entry = 1024, junk_at_calls = 256;  // Below the stack pointer.

// For the signal handler. It is set only while the code under test runs.
Report* volatile running;

template <class... Arguments>
long system_call(Word number, Arguments... arguments) {
  const Word words[6] = {(Word)arguments...};
  return guest_system_call(number, words);
}

[[noreturn]] void quit(int status) {
  for (;;) system_call(platform.exit, status);
}

Word checked(long result) {
  if (result < 0 && result > -4096) quit(static_cast<int>(-result));
  return result;
}

char* map(Word address, Word size, Word protection, Word flags, int descriptor = -1) {
  return reinterpret_cast<char*>(checked(system_call(platform.mmap, address, size, protection, flags, descriptor, 0)));
}

// Returns the end of what it wrote.
char* copy(void* to, const void* from, Word size) {
  auto* out = static_cast<uint64_t*>(to);
  const auto* in = static_cast<const uint64_t*>(from);
  for (const uint64_t* end = in + size / 8; in != end; in += 2, out += 2) {
    out[0] = in[0];
    out[1] = in[1];
  }
  return reinterpret_cast<char*>(out);
}

bool are_equal(const void* first, const void* second, Word size) {
  const auto *x = static_cast<const uint64_t*>(first), *y = static_cast<const uint64_t*>(second);
  for (const uint64_t* end = x + size / 8; x != end; x += 2, y += 2) {
    if (x[0] != y[0] || x[1] != y[1]) return false;
  }
  return true;
}

Address address_of(uint64_t bits) { return {static_cast<uint32_t>(bits >> 32), static_cast<uint32_t>(bits)}; }
Word& integer_register(unsigned number) { return *reinterpret_cast<Word*>(&guest_registers[number]); }

void on_signal(int signal, const Word* information, const char* context) {
  Report* report = running;
  if (report == nullptr) quit(128 + signal);
  report->stop = signal == signal_segment      ? bad_access
                 : signal == signal_bus        ? misaligned_access
                 : signal == signal_illegal    ? illegal_instruction
                 : signal == signal_arithmetic ? arithmetic_trap
                                               : other_trap;
  report->pc = address_of(*reinterpret_cast<const Word*>(context + platform.pc_offset));
  report->fault_address = address_of(information[fault_address_word]);
  guest_abandon();
}

void catch_signals() {
  SignalStack stack{};
  stack.size = 256 << 10;
  stack.base = map(0, stack.size, readable | writable, map_private | map_anonymous);
  checked(system_call(platform.sigaltstack, &stack, 0));
  SignalAction action{};
  action.handler = on_signal;
  action.flags = with_information | on_signal_stack | not_deferred | with_restorer;
  const int signals[] = {signal_illegal, signal_trap, signal_bus, signal_arithmetic, signal_segment};
  for (const int signal : signals) checked(system_call(platform.sigaction, signal, &action, 0, signal_set_bytes));
}

class Runner {
 public:
  Runner() {
    // The fixed addresses first, so that nothing else is put there.
    map(code_address, max_code_bytes, 0, map_private | map_anonymous | map_fixed);
    map(data_address, data_bytes, readable | writable, map_private | map_anonymous | map_fixed);
    requests_ = map(0, 2 * half_bytes, readable | writable, map_shared, memory_descriptor);
    reports_ = const_cast<char*>(requests_) + half_bytes;
    system_call(platform.close, memory_descriptor);
    checked(system_call(platform.mprotect, requests_, half_bytes, readable));
    const char* guarded = map(0, stack_bytes + 2 * guard_bytes, 0, map_private | map_anonymous | map_no_reserve);
    stack_ = reinterpret_cast<Word>(guarded) + guard_bytes;
    checked(system_call(platform.mprotect, stack_, stack_bytes, readable | writable));
    *reinterpret_cast<Greeting*>(reports_) = {address_of(stack_ + stack_bytes), static_cast<uint32_t>(stubs())};
  }

  void run_batch() {
    load_code();
    for (uint32_t i = 0; i < batch().run_count; ++i) make_run(request<Run>(batch().runs)[i]);
  }

 private:
  template <class T>
  const T* request(uint32_t offset) const {
    return reinterpret_cast<const T*>(requests_ + offset);
  }
  const Batch& batch() const { return *request<Batch>(0); }
  static Word stubs() { return reinterpret_cast<Word>(guest_stubs); }
  static char* data() { return reinterpret_cast<char*>(data_address); }

  // QEMU would run stale translations of code that the host changed in place; fresh pages have none. But a large
  // program's runs take many batches, and translating it for each would take time in the square of its size.
  void load_code() {
    const Word size = batch().code_bytes;
    const char* wanted = requests_ + batch().code;
    if (code_ == reinterpret_cast<char*>(batch().code_address) && code_bytes_ == size && are_equal(code_, wanted, size))
      return;
    code_ = map(batch().code_address, size, readable | writable, map_private | map_anonymous | map_fixed);
    code_bytes_ = size;
    copy(code_, wanted, size);
    checked(system_call(platform.mprotect, code_, size, readable | executable));
  }

  static void fill_with_junk(Word end, Word size) {
    const auto step = static_cast<Word>(0x9e3779b97f4a7c15);
    Word junk = integer_register(7);
    for (Word* at = reinterpret_cast<Word*>(end - size); at != reinterpret_cast<Word*>(end); at += 2) {
      at[0] = junk += step;
      at[1] = junk += step;
    }
  }

  bool is_good_stack(Word pointer, Word size) const {
    return (pointer & (batch().stack_alignment - 1)) == 0 && pointer >= stack_ + junk_at_calls &&
           pointer <= stack_ + stack_bytes - size;
  }

  // Puts the registers and stack as a call leaves them, with the stub to return to.
  void prepare_entry(const Run& run) const {
    copy(guest_registers, requests_ + run.image, register_bytes);
    Word& pointer = integer_register(platform.stack_pointer);
    copy(reinterpret_cast<void*>(pointer), requests_ + run.image + register_bytes, run.image_bytes - register_bytes);
    fill_with_junk(pointer, junk_at_entry);
    if constexpr (platform.link_register < 0) {
      *reinterpret_cast<Word*>(pointer -= sizeof(Word)) = stubs() + return_stub * stub_bytes;
    } else {
      integer_register(platform.link_register) = stubs() + return_stub * stub_bytes;
    }
    copy(data(), requests_ + run.memory, run.memory_bytes);
  }

  // Returns where to go on.
  Word reply(const External& external, uint32_t place, Word pointer) const {
    const Word pc =
        platform.link_register < 0 ? reinterpret_cast<Word*>(pointer)[-1] : integer_register(platform.link_register);
    const auto* image = request<uint64_t>(external.replies + (place & (external.reply_count - 1)) *
                                                                 (register_bytes + external.stack_bytes));
    for (unsigned bank = 0; bank < 2; ++bank) {
      unsigned slot = bank * bank_slots;
      for (uint32_t rest = batch().trashed[bank]; rest != 0; rest >>= 1, ++slot) {
        if ((rest & 1) != 0) guest_registers[slot] = image[slot];
      }
    }
    integer_register(platform.stack_pointer) = pointer;
    const auto* from = reinterpret_cast<const uint32_t*>(image + 2 * bank_slots);
    for (uint32_t i = 0; i < external.owned_bytes / 4; ++i) reinterpret_cast<uint32_t*>(pointer)[i] = from[i];
    fill_with_junk(pointer, junk_at_calls);
    return pc;
  }

  // Returns the end of the calls that it recorded.
  char* follow_code(const Run& run, Report& report, char* out) const {
    for (Word pc = run.entry;;) {
      running = &report;
      const uint32_t stub = guest_resume(pc);
      running = nullptr;
      report.stub = stub;
      if (stub == abandoned || stub == return_stub) return out;
      const Word pointer = integer_register(platform.stack_pointer) + (platform.link_register < 0 ? sizeof(Word) : 0);
      const uint32_t index = stub - first_external_stub;
      const External* external = index < run.external_count ? request<External>(run.externals) + index : nullptr;
      if (!is_good_stack(pointer, external != nullptr ? external->stack_bytes : 0)) report.stop = bad_stack_pointer;
      if (report.stop != at_stub || external == nullptr) return out;

      reinterpret_cast<Call*>(out)->stub = stub;
      out = copy(out + sizeof(Call), guest_registers, register_bytes);
      out = copy(out, reinterpret_cast<void*>(pointer), external->stack_bytes);
      const uint32_t place = report.call_count++;
      if (place < run.recorded_calls) out = copy(out, data(), run.memory_bytes);
      if (place >= run.call_limit) {
        report.stop = too_many_calls;
        return out;
      }
      pc = reply(*external, place, pointer);
    }
  }

  void make_run(const Run& run) const {
    auto& report = *reinterpret_cast<Report*>(reports_ + run.report);
    report.stop = at_stub;
    report.call_count = 0;
    char* image = reinterpret_cast<char*>(&report + 1);
    prepare_entry(run);
    const char* end = follow_code(run, report, image + run.image_bytes + run.memory_bytes);

    const Word pointer = *request<Word>(run.image + 8 * platform.stack_pointer);
    image = copy(image, guest_registers, register_bytes);
    image = copy(image, reinterpret_cast<void*>(pointer), run.image_bytes - register_bytes);
    copy(image, data(), run.memory_bytes);
    uint64_t sum = 0;
    const auto* words = reinterpret_cast<const uint64_t*>(reports_ + run.report + unsummed_bytes);
    for (; words != reinterpret_cast<const uint64_t*>(end); words += 2) sum += words[0] + words[1];
    report.checksum = address_of(sum);
    report.bytes = end - (reports_ + run.report);
    *static_cast<volatile uint32_t*>(&report.serial) = batch().serial;
  }

  const char* requests_;
  char* reports_;
  Word stack_;
  char* code_ = nullptr;  // What the last batch ran.
  Word code_bytes_ = 0;
};

}  // namespace

void guest_main() {
  catch_signals();
  Runner runner;
  for (char byte = 0;; runner.run_batch()) {
    if (system_call(platform.write, socket_descriptor, &done, 1) != 1) quit(0);
    if (system_call(platform.read, socket_descriptor, &byte, 1) != 1) quit(0);
  }
}

// The compiler may call this to initialise a structure.
extern "C" void* memset(void* to, int byte, Word size) {
  for (Word i = 0; i < size; ++i) static_cast<volatile char*>(to)[i] = static_cast<char>(byte);
  return to;
}

}  // namespace assay::guest
