// Reads a guest's reports as outcomes, and holds the code to its calling convention. Code gone wild may have written
// anything in them, so nothing read here is trusted as an offset.
#include <fmt/core.h>

#include "fuzz/exec/batch.h"

namespace assay {

template <class Words>
Words Batch::get(const uint8_t* from) const {
  std::array<uint32_t, sizeof(Words) / 4> words{};
  for (size_t i = 0; i < words.size(); ++i) words[i] = read_integer(from + 4 * i, 4, big_endian_);
  return std::bit_cast<Words>(words);
}

protocol::Greeting Batch::greeting() const { return get<protocol::Greeting>(reports_); }

bool Batch::is_reported(size_t index) const {
  return get<uint32_t>(reports_ + entries_[index].request.report) == serial_;
}

bool Batch::is_intact(const Entry& entry, const protocol::Report& report) const {
  const protocol::Run& request = entry.request;
  if (report.serial != serial_ || report.bytes > entry.report_capacity ||
      report.bytes < sizeof report + request.image_bytes + request.memory_bytes) {
    return false;
  }
  uint64_t sum = 0;
  for (uint32_t at = protocol::unsummed_bytes; at < report.bytes; at += 8)
    sum += read_integer(reports_ + request.report + at, 8, big_endian_);
  return sum == bits_of(report.checksum);
}

bool Batch::read_outcome(size_t index) const {
  const Entry& entry = entries_[index];
  const uint8_t* start = reports_ + entry.request.report;
  const auto report = get<protocol::Report>(start);
  Outcome& outcome = *entry.run->outcome;
  outcome.clear();
  if (!is_intact(entry, report) || !read_calls(entry, report, outcome.detail)) return false;
  const uint8_t* memory = start + sizeof report + entry.request.image_bytes;
  outcome.memory.assign(memory, memory + entry.request.memory_bytes);
  if (outcome.detail.empty()) outcome.detail = read_ending(entry, report);
  if (!outcome.detail.empty()) outcome.ending = Ending::Faulted;
  outcome.broke_precondition = report.stop == protocol::arithmetic_trap;
  return true;
}

bool Batch::read_calls(const Entry& entry, const protocol::Report& report, std::string& breach) const {
  const protocol::Run& request = entry.request;
  Outcome& outcome = *entry.run->outcome;
  const uint8_t* end = reports_ + request.report + report.bytes;
  const uint8_t* at = reports_ + request.report + sizeof report + request.image_bytes + request.memory_bytes;
  for (uint32_t place = 0; place < report.call_count; ++place) {
    const uint32_t index =
        at < end ? get<protocol::Call>(at).stub - protocol::first_external_stub : request.external_count;
    if (index >= request.external_count) return false;
    const auto [symbol, marshalling] = externals_[entry.first_external + index];
    const uint8_t* image = at + sizeof(protocol::Call);
    const uint8_t* memory = image + protocol::register_bytes + align_up(marshalling->stack_bytes, 16);
    at = memory + (place < request.recorded_calls ? request.memory_bytes : 0);
    if (at > end) return false;

    ExternalCall& call = outcome.calls.emplace_back();
    call.callee = symbol;
    call.arguments.resize(marshalling->argument_leaves);
    const std::string text = images_.read(image, marshalling->arguments, call.arguments);
    if (breach.empty() && !text.empty()) breach = fmt::format("in a call of {}, the argument {}", symbol->name, text);
    external_results(symbol, place, target_.machine.word_size, call.results);
    outcome.memory_at_calls.insert(outcome.memory_at_calls.end(), memory, at);
  }
  return true;
}

std::string Batch::name_of_stub(const Entry& entry, uint32_t stub) const {
  if (stub - protocol::first_panic_stub < std::size(panic_names)) {
    return panic_function(static_cast<PanicKind>(stub - protocol::first_panic_stub))->name;
  }
  const uint32_t index = stub - protocol::first_external_stub;
  return index < entry.request.external_count ? externals_[entry.first_external + index].symbol->name : "no function";
}

// Each of these returns what the code did wrong, or "".
std::string Batch::read_ending(const Entry& entry, const protocol::Report& report) const {
  Outcome& outcome = *entry.run->outcome;
  const uint8_t* image = reports_ + entry.request.report + sizeof report;
  switch (report.stop) {
    case protocol::at_stub:
      if (report.stub == protocol::return_stub) return read_return(entry, image);
      if (report.stub - protocol::first_panic_stub >= std::size(panic_names)) return "it jumped to no function";
      outcome.ending = Ending::Panicked;
      outcome.panic = static_cast<PanicKind>(report.stub - protocol::first_panic_stub);
      return "";
    case protocol::bad_stack_pointer:
      return fmt::format("it called {} with a stack pointer that is outside the stack or not aligned to {} bytes",
                         name_of_stub(entry, report.stub), target_.abi.stack_alignment);
    case protocol::too_many_calls:
      return fmt::format("it called {} after the last of its {} external calls", name_of_stub(entry, report.stub),
                         entry.request.call_limit);
    default: return read_signal(report, outcome);
  }
}

std::string Batch::read_return(const Entry& entry, const uint8_t* image) const {
  const uint8_t* before = requests_ + entry.request.image;
  const auto moved = static_cast<int64_t>(images_.stack_pointer(image) - images_.stack_pointer(before));
  if (moved != 0) return fmt::format("it returned with the stack pointer moved by {} bytes", moved);
  if (const RegisterInfo* changed = images_.changed_saved_register(before, image)) {
    return fmt::format("it returned with the callee-saved register {} changed", changed->name);
  }
  const size_t owned = protocol::register_bytes + entry.marshalling->stack_bytes;
  if (std::memcmp(before + owned, image + owned, entry.request.image_bytes - owned) != 0) {
    return "it wrote to its caller's stack, above the arguments";
  }
  std::vector<uint64_t>& results = entry.run->outcome->results;
  results.resize(entry.marshalling->result_leaves);
  const std::string breach = images_.read(image, entry.marshalling->results, results);
  return breach.empty() ? breach : "the result " + breach;
}

std::string Batch::read_signal(const protocol::Report& report, Outcome& outcome) const {
  const uint64_t pc = bits_of(report.pc), address = bits_of(report.fault_address);
  const Linker::Placed* placed = linker_.code_at(pc);
  const bool is_access = report.stop == protocol::bad_access || report.stop == protocol::misaligned_access;
  if (placed != nullptr && is_access && address < nil_page_size &&
      std::ranges::binary_search(placed->code->nil_checks, pc - placed->address)) {
    outcome.ending = Ending::Panicked;
    outcome.panic = PanicKind::Nil;
    return "";
  }
  const std::string where = placed != nullptr
                                ? fmt::format("{}+{:#x}", placed->code->function->name, pc - placed->address)
                                : fmt::format("{:#x}, outside the code", pc);
  switch (report.stop) {
    case protocol::bad_access: return fmt::format("SIGSEGV on the address {:#x}, at {}", address, where);
    case protocol::misaligned_access: return fmt::format("SIGBUS on the address {:#x}, at {}", address, where);
    case protocol::illegal_instruction: return "SIGILL at " + where;
    case protocol::arithmetic_trap: return "SIGFPE at " + where;
    default: return "SIGTRAP at " + where;
  }
}

}  // namespace assay
