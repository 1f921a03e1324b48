// Collects one function's instructions, then sizes its branches and resolves its labels.
//
// A branch takes no room until `finish`, which finds a size for each, splices them in, and moves every recorded offset
// to match. So nothing may compute a distance across a branch, except through a label.
#pragma once

#include "backend/object/byte_order.h"
#include "backend/object/machine_code.h"
#include "backend/target/target.h"

namespace assay {

enum class Label : uint32_t {};

class Assembler {
 public:
  // Empties `code`, keeping its storage.
  Assembler(const Target& target, const Symbol* function, Arena& arena, MachineCode& code);
  virtual ~Assembler() = default;

  void put8(uint64_t value) { code_.bytes.push_back(static_cast<uint8_t>(value)); }
  void put32(uint64_t value) { put(4, value); }
  void put(unsigned size, uint64_t value) {  // In the target's byte order.
    for (unsigned i = 0; i < size; ++i) put8(value >> 8 * (big_endian_ ? size - 1 - i : i));
  }

  Label make_label();
  void bind(Label label);
  // `kind` is the target's own: whatever branch_size and write_branch need, such as the instruction without its offset.
  void branch_to(Label label, uint64_t kind);

  // These describe what is put next.
  void relocate_next(uint32_t elf_type, const Symbol* symbol, int64_t addend);
  // A field that is relative to its own place, and so is filled in at once, by Target::relocate.
  void refer_relative(uint32_t elf_type, Label label, int64_t addend = 0);
  // A field that needs the label's address: a relocation against the function itself.
  void refer_absolute(uint32_t elf_type, Label label, int64_t addend = 0);
  void record_nil_check() { code_.nil_checks.push_back(size()); }
  void record_position(Position position);

  // These follow the instructions, aligned to their size.
  Label pool_constant(unsigned size, uint64_t bits);
  // Each entry is its destination's distance from the start of the table. The span must last until `finish`.
  Label jump_table(unsigned entry_size, std::span<const Label> destinations);

  void finish();

 protected:
  // The bytes that a branch needs to go `distance` from its own first byte. Never less for a longer way.
  virtual unsigned branch_size(uint64_t kind, int64_t distance) const = 0;
  // Puts exactly `size` bytes, which branch_size gave for this distance or a longer one. May use relocate_next.
  virtual void write_branch(uint64_t kind, unsigned size, int64_t distance) = 0;

  uint32_t size() const { return static_cast<uint32_t>(code_.bytes.size()); }
  int64_t offset_of(Label label) const { return offset_of(labels_[static_cast<size_t>(label)]); }  // After `finish`.
  MachineCode& code() const { return code_; }

 private:
  // A place in the code, before the branches have sizes.
  struct Mark {
    uint32_t offset;
    uint32_t branches_before;
  };
  struct Branch {
    uint32_t offset;
    Label label;
    uint64_t kind;
    unsigned size;
    // How many of each had been recorded before it.
    uint32_t relocations, nil_checks, lines;
  };
  struct Reference {
    Mark mark;
    Label label;
    uint32_t elf_type;
    bool absolute;
    int64_t addend;
  };
  struct Datum {
    Label label;
    unsigned size;
    uint64_t bits;
    std::span<const Label> destinations;  // Empty for a constant.
  };

  Mark here() const { return {size(), static_cast<uint32_t>(branches_.size())}; }
  int64_t offset_of(Mark mark) const { return int64_t{mark.offset} + growth_[mark.branches_before]; }
  int64_t distance_of(size_t branch) const;

  void sum_growth();
  bool grow_branches();
  void relax_branches();
  void splice_branches();
  void write_data();
  void resolve_references();

  const Target& target_;
  const bool big_endian_;
  Arena& arena_;
  MachineCode& code_;
  ArenaVector<Mark> labels_;
  ArenaVector<Branch> branches_;
  ArenaVector<Reference> references_;
  ArenaVector<Datum> data_;
  std::span<uint32_t> growth_;  // The total size of the first i branches.
};

}  // namespace assay
