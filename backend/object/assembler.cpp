// Branch relaxation, and the data that follows a function's instructions.
#include "backend/object/assembler.h"

#include <fmt/core.h>

#include "backend/ir/function.h"

namespace assay {

Assembler::Assembler(const Target& target, const Symbol* function, Arena& arena, MachineCode& code)
    : target_(target),
      big_endian_(target.machine.big_endian),
      arena_(arena),
      code_(code),
      labels_(&arena),
      branches_(&arena),
      references_(&arena),
      data_(&arena) {
  code.function = function;
  code.bytes.clear();
  code.relocations.clear();
  code.nil_checks.clear();
  code.lines.clear();
}

Label Assembler::make_label() {
  labels_.emplace_back();
  return static_cast<Label>(labels_.size() - 1);
}

void Assembler::bind(Label label) { labels_[static_cast<size_t>(label)] = here(); }

void Assembler::branch_to(Label label, uint64_t kind) {
  branches_.push_back({size(), label, kind, branch_size(kind, 0), static_cast<uint32_t>(code_.relocations.size()),
                       static_cast<uint32_t>(code_.nil_checks.size()), static_cast<uint32_t>(code_.lines.size())});
}

void Assembler::relocate_next(uint32_t elf_type, const Symbol* symbol, int64_t addend) {
  code_.relocations.push_back({size(), elf_type, symbol, addend});
}

void Assembler::refer_relative(uint32_t elf_type, Label label, int64_t addend) {
  references_.push_back({here(), label, elf_type, false, addend});
}

void Assembler::refer_absolute(uint32_t elf_type, Label label, int64_t addend) {
  references_.push_back({here(), label, elf_type, true, addend});
}

void Assembler::record_position(Position position) {
  std::vector<LineEntry>& lines = code_.lines;
  if (position.line == 0) return;
  if (!lines.empty() && lines.back().position.line == position.line && !position.statement) return;
  const bool before_branch = !branches_.empty() && branches_.back().lines == lines.size();
  if (!lines.empty() && lines.back().offset == size() && !before_branch) lines.pop_back();  // It covered no code.
  lines.push_back({size(), position});
}

Label Assembler::pool_constant(unsigned size, uint64_t bits) {
  constexpr size_t searched = 32;  // A longer search would make a function of many constants quadratic.
  for (const Datum& datum : std::span(data_).last(std::min(searched, data_.size()))) {
    if (datum.destinations.empty() && datum.size == size && datum.bits == bits) return datum.label;
  }
  return data_.emplace_back(Datum{make_label(), size, bits, {}}).label;
}

Label Assembler::jump_table(unsigned entry_size, std::span<const Label> destinations) {
  return data_.emplace_back(Datum{make_label(), entry_size, 0, destinations}).label;
}

void Assembler::finish() {
  growth_ = arena_.array<uint32_t>(branches_.size() + 1);
  if (!branches_.empty()) {
    relax_branches();
    splice_branches();
  }
  code_.instruction_bytes = size();
  write_data();
  resolve_references();
}

int64_t Assembler::distance_of(size_t branch) const {
  return offset_of(branches_[branch].label) - (int64_t{branches_[branch].offset} + growth_[branch]);
}

void Assembler::sum_growth() {
  for (size_t i = 0; i < branches_.size(); ++i) growth_[i + 1] = growth_[i] + branches_[i].size;
}

bool Assembler::grow_branches() {
  bool grew = false;
  for (size_t i = 0; i < branches_.size(); ++i) {
    const unsigned needed = branch_size(branches_[i].kind, distance_of(i));
    if (needed <= branches_[i].size) continue;
    branches_[i].size = needed;
    grew = true;
  }
  return grew;
}

// Branches start short and grow until all reach. A chain in which each growth causes the next would take a round for
// each, so after a few rounds every branch is sized as if all the others were as long as they can be.
void Assembler::relax_branches() {
  constexpr int exact_rounds = 6;
  for (int round = 0; round < exact_rounds; ++round) {
    sum_growth();
    if (!grow_branches()) return;
  }
  for (size_t i = 0; i < branches_.size(); ++i) growth_[i + 1] = growth_[i] + branch_size(branches_[i].kind, INT32_MAX);
  grow_branches();
  sum_growth();
}

void Assembler::splice_branches() {
  const std::span<uint8_t> plain = arena_.array<uint8_t>(size());
  std::ranges::copy(code_.bytes, plain.begin());
  code_.bytes.clear();

  Branch previous{};
  const auto copy_up_to = [&](const Branch& next, uint32_t growth) {
    code_.bytes.insert(code_.bytes.end(), plain.begin() + previous.offset, plain.begin() + next.offset);
    for (uint32_t i = previous.relocations; i < next.relocations; ++i) code_.relocations[i].offset += growth;
    for (uint32_t i = previous.nil_checks; i < next.nil_checks; ++i) code_.nil_checks[i] += growth;
    for (uint32_t i = previous.lines; i < next.lines; ++i) code_.lines[i].offset += growth;
    previous = next;
  };
  const Branch end{.offset = static_cast<uint32_t>(plain.size()),
                   .relocations = static_cast<uint32_t>(code_.relocations.size()),
                   .nil_checks = static_cast<uint32_t>(code_.nil_checks.size()),
                   .lines = static_cast<uint32_t>(code_.lines.size())};
  for (size_t i = 0; i < branches_.size(); ++i) {
    const Branch& branch = branches_[i];
    copy_up_to(branch, growth_[i]);
    write_branch(branch.kind, branch.size, distance_of(i));
    if (size() != branch.offset + growth_[i + 1]) {
      throw CompilerFault(fmt::format("a branch was not written in the {} bytes that it asked for", branch.size));
    }
  }
  copy_up_to(end, growth_.back());
}

void Assembler::write_data() {
  for (const Datum& datum : data_) {
    while (size() % datum.size != 0) put8(0);
    const uint32_t start = size();
    labels_[static_cast<size_t>(datum.label)] = {start, 0};
    if (datum.destinations.empty()) put(datum.size, datum.bits);
    for (const Label destination : datum.destinations) put(datum.size, offset_of(destination) - start);
  }
}

void Assembler::resolve_references() {
  for (const Reference& reference : references_) {
    const auto place = static_cast<uint32_t>(offset_of(reference.mark));
    const int64_t value = offset_of(reference.label) + reference.addend;
    if (reference.absolute) {
      code_.relocations.push_back({place, reference.elf_type, code_.function, value});
    } else {
      target_.relocate(reference.elf_type, &code_.bytes[place], place, value);
    }
  }
}

}  // namespace assay
