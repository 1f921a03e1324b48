// Writes a batch's requests: its code, the replies of its external functions, and each run's registers and memory.
#include "fuzz/exec/batch.h"

#include <fmt/core.h>

#include <utility>

namespace assay {
namespace {

using namespace std::chrono_literals;

static_assert(protocol::data_address == data_address && protocol::data_bytes == max_data_bytes);
static_assert(protocol::first_panic_stub + std::size(panic_names) <= protocol::first_external_stub);
static_assert(std::has_single_bit(external_result_period));

constexpr uint32_t code_offset = protocol::half_bytes - protocol::max_code_bytes;  // The rest of a batch is below it.
constexpr uint32_t full_bytes =
    1 << 20;                           // A batch ends once its code, requests or reports pass this, to stay in cache.
constexpr uint32_t caller_bytes = 64;  // Of the stack above the arguments, which must come back unchanged.

const Outcome* finished_reference(const GuestRun& run) {
  return run.reference != nullptr && run.reference->finished() ? run.reference : nullptr;
}

size_t call_limit(const GuestRun& run) {
  return finished_reference(run) != nullptr ? run.reference->calls.size() : max_external_calls;
}

// Generous for an emulator: it has to translate the code, and one value may be a call of a long runtime routine.
std::chrono::nanoseconds time_limit_for(const GuestRun& run, uint32_t code_bytes) {
  const std::chrono::nanoseconds fixed = 50ms + code_bytes * 3us + run.invocation->memory.size() * 100ns;
  const Outcome* reference = finished_reference(run);
  return fixed + (reference != nullptr ? reference->fuel_used * 3us + reference->calls.size() * 20us : 10s);
}

}  // namespace

Batch::Batch(const Target& target, uint8_t* requests, uint8_t* reports)
    : target_(target),
      big_endian_(target.machine.big_endian),
      requests_(requests),
      reports_(reports),
      stack_top_(bits_of(greeting().stack_top)),
      images_(target),
      linker_(target, greeting().stubs) {}

template <class Words>
void Batch::put(uint32_t offset, const Words& words) {
  for (const uint32_t word : std::bit_cast<std::array<uint32_t, sizeof(Words) / 4>>(words)) {
    write_integer(requests_ + offset, 4, big_endian_, word);
    offset += 4;
  }
}

uint32_t Batch::allocate(uint64_t bytes) {
  if (bytes > code_offset - request_end_) {
    throw InputError(fmt::format("a run's arguments and the results of its external functions may take at most {} MiB",
                                 code_offset >> 20));
  }
  return std::exchange(request_end_, request_end_ + bytes);
}

const Marshalling& Batch::marshalling_of(const Symbol* function) {
  if (marshalling_count_ == marshallings_.size()) marshallings_.emplace_back();
  Marshalling& marshalling = marshallings_[marshalling_count_++];
  marshalling.compute(target_, function->type);
  return marshalling;
}

void Batch::write_runtime(std::span<const MachineCode> code) {
  start();
  linker_.link_runtime(code);
  finish();
}

void Batch::start() {
  ++serial_;
  request_end_ = sizeof(protocol::Batch);
  report_end_ = 0;
  entries_.clear();
  externals_.clear();
  marshalling_count_ = 0;
  program_ = {};
  linker_.start(requests_ + code_offset);
}

void Batch::add_program(const GuestProgram& program) {
  const uint32_t code_before = linker_.size();
  linker_.link(*program.module, program.code, program.runs.front().invocation->globals);
  size_t most_calls = 0;
  for (const GuestRun& run : program.runs) {
    most_calls = std::max(most_calls, call_limit(run));
    linker_.address_of(run.invocation->function);
  }
  const auto reply_count = static_cast<uint32_t>(std::bit_ceil(std::min(most_calls, external_result_period)));
  program_ = {&program, externals_.size(), allocate(linker_.externals().size() * sizeof(protocol::External)),
              linker_.size() - code_before, 0};

  uint32_t record = program_.externals;
  for (const Symbol* symbol : linker_.externals()) {
    const Marshalling& marshalling = marshalling_of(symbol);
    externals_.push_back({symbol, &marshalling});
    const uint64_t image_bytes = protocol::register_bytes + align_up(marshalling.stack_bytes, 16);
    const uint32_t replies = allocate(reply_count * image_bytes);
    for (uint32_t place = 0; place < std::min<size_t>(reply_count, most_calls); ++place) {
      Junk junk(~place);
      leaves_.clear();
      external_results(symbol, place, target_.machine.word_size, leaves_);
      images_.write({requests_ + replies + place * image_bytes, image_bytes}, marshalling.results, leaves_, junk);
    }
    put(record,
        protocol::External{static_cast<uint32_t>(align_up(marshalling.stack_bytes, 4)),
                           static_cast<uint32_t>(image_bytes - protocol::register_bytes), replies, reply_count});
    record += sizeof(protocol::External);
    program_.call_bytes = std::max<uint32_t>(program_.call_bytes, sizeof(protocol::Call) + image_bytes);
  }
}

bool Batch::add(const GuestProgram& program, const GuestRun& run) {
  const bool same_program = program_.source == &program;
  if (std::max({request_end_, report_end_, same_program ? 0 : linker_.size()}) > full_bytes && !entries_.empty())
    return false;
  if (!same_program) add_program(program);
  const Invocation& invocation = *run.invocation;
  const bool same_function = same_program && entries_.back().run->invocation->function == invocation.function;
  const Marshalling& marshalling = same_function ? *entries_.back().marshalling : marshalling_of(invocation.function);

  const uint64_t stack_bytes = align_up(marshalling.stack_bytes, 16) + caller_bytes;
  protocol::Run request{.entry = linker_.address_of(invocation.function),
                        .image = allocate(protocol::register_bytes + stack_bytes),
                        .image_bytes = static_cast<uint32_t>(protocol::register_bytes + stack_bytes),
                        .memory = allocate(invocation.memory.size()),
                        .memory_bytes = static_cast<uint32_t>(invocation.memory.size()),
                        .externals = program_.externals,
                        .external_count = static_cast<uint32_t>(externals_.size() - program_.first_external),
                        .report = report_end_};
  const uint64_t fixed_bytes = sizeof(protocol::Report) + request.image_bytes + request.memory_bytes;
  const size_t calls = request.external_count != 0 ? call_limit(run) + 1 : 0;
  request.call_limit = call_limit(run);
  request.recorded_calls = std::min(calls, recorded_call_limit(invocation));
  const uint64_t capacity =
      fixed_bytes + calls * program_.call_bytes + uint64_t{request.recorded_calls} * request.memory_bytes;
  if (capacity > protocol::half_bytes - report_end_) {
    throw InputError(
        fmt::format("the arguments of a run's external calls may take at most {} MiB", protocol::half_bytes >> 20));
  }
  report_end_ += capacity;

  // The junk depends on the run alone, so a failure repeats in any batch.
  Junk junk;
  for (const uint64_t bits : invocation.arguments) junk.mix(bits);
  uint8_t* image = requests_ + request.image;
  images_.write({image, request.image_bytes}, marshalling.arguments, invocation.arguments, junk);
  // Aligned as the convention promises, and no better.
  images_.set_stack_pointer(image, stack_top_ - align_up(stack_bytes, 256) - target_.abi.stack_alignment);
  std::ranges::copy(invocation.memory, requests_ + request.memory);
  std::memset(reports_ + request.report, 0, sizeof(protocol::Report::serial));
  entries_.push_back({&run, &marshalling, program_.first_external, static_cast<uint32_t>(capacity),
                      time_limit_for(run, program_.code_bytes), request});
  return true;
}

void Batch::finish() {
  const uint32_t runs = allocate(entries_.size() * sizeof(protocol::Run));
  for (size_t i = 0; i < entries_.size(); ++i) put(runs + i * sizeof(protocol::Run), entries_[i].request);
  put(0, protocol::Batch{
             .serial = serial_,
             .code = code_offset,
             .code_bytes = std::max(linker_.size(), MachineCode::alignment),
             .code_address = linker_.start_address(),
             .runs = runs,
             .run_count = static_cast<uint32_t>(entries_.size()),
             .stack_alignment = static_cast<uint32_t>(target_.abi.stack_alignment),
             .trashed = {images_.caller_saved(RegisterBank::Integer), images_.caller_saved(RegisterBank::Float)}});
}

}  // namespace assay
