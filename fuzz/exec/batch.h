// A batch of runs in the memory shared with a guest: writing the requests, and reading the reports as outcomes.
#pragma once

#include <chrono>
#include <deque>

#include "fuzz/exec/call_image.h"
#include "fuzz/exec/guest.h"
#include "fuzz/exec/linker.h"

namespace assay {

// One for each process of a guest, made once it has greeted.
class Batch {
 public:
  Batch(const Target& target, uint8_t* requests, uint8_t* reports);

  // The process's first batch, which has no runs.
  void write_runtime(std::span<const MachineCode> code);
  void start();
  // Returns false, and adds nothing, if the batch is full. An empty one never is.
  bool add(const GuestProgram& program, const GuestRun& run);
  void finish();

  size_t size() const { return entries_.size(); }
  uint32_t code_bytes() const { return linker_.size(); }
  bool is_reported(size_t index) const;
  // CPU time after which the run is taken to hang.
  std::chrono::nanoseconds time_limit(size_t index) const { return entries_[index].time_limit; }
  // Returns false if the report is missing or damaged.
  bool read_outcome(size_t index) const;

 private:
  struct External {
    const Symbol* symbol;
    const Marshalling* marshalling;
  };
  struct Entry {
    const GuestRun* run;
    const Marshalling* marshalling;
    size_t first_external;
    uint32_t report_capacity;
    std::chrono::nanoseconds time_limit;
    protocol::Run request;
  };

  // In batch.cpp.
  const Marshalling& marshalling_of(const Symbol* function);
  uint32_t allocate(uint64_t bytes);
  void add_program(const GuestProgram& program);
  template <class Words>
  void put(uint32_t offset, const Words& words);

  // In report.cpp.
  template <class Words>
  Words get(const uint8_t* from) const;
  protocol::Greeting greeting() const;
  bool is_intact(const Entry& entry, const protocol::Report& report) const;
  bool read_calls(const Entry& entry, const protocol::Report& report, std::string& breach) const;
  std::string read_ending(const Entry& entry, const protocol::Report& report) const;
  std::string read_return(const Entry& entry, const uint8_t* image) const;
  std::string read_signal(const protocol::Report& report, Outcome& outcome) const;
  std::string name_of_stub(const Entry& entry, uint32_t stub) const;

  const Target& target_;
  const bool big_endian_;
  uint8_t* const requests_;
  uint8_t* const reports_;
  const uint64_t stack_top_;
  CallImages images_;
  Linker linker_;

  uint32_t serial_ = 0;
  uint32_t request_end_ = 0, report_end_ = 0;
  std::vector<Entry> entries_;
  std::vector<External> externals_;
  std::deque<Marshalling> marshallings_;
  size_t marshalling_count_ = 0;
  std::vector<uint64_t> leaves_;

  // Of the last program added.
  struct Program {
    const GuestProgram* source = nullptr;
    size_t first_external = 0;
    uint32_t externals = 0;
    uint32_t code_bytes = 0;
    uint32_t call_bytes = 0;  // The most that recording a call takes, without the memory.
  } program_;
};

constexpr uint64_t bits_of(protocol::Address address) { return uint64_t{address.high} << 32 | address.low; }

}  // namespace assay
