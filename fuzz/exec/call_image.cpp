// Writes and reads images of calls.
#include "fuzz/exec/call_image.h"

#include <fmt/core.h>

namespace assay {

CallImages::CallImages(const Target& target)
    : target_(target),
      big_endian_(target.machine.big_endian),
      high_float32_(target.name() == "s390x"),
      boxed_float32_(target.name() == "riscv64") {
  const Abi& abi = target.abi;
  for (const RegisterInfo& info : target.ops->registers()) {
    const auto r = static_cast<Register>(slots_.size());
    const bool is_float = info.bank == RegisterBank::Float;
    const uint32_t offset = 8 * ((is_float ? protocol::bank_slots : 0) + info.number);
    // In a call on arm, D(16+n) stands for the high half of Dn.
    if (is_float && target.name() == "arm" && info.number >= 16) {
      slots_.push_back({offset - 8 * 16 + 4, 4});
    } else {
      slots_.push_back({offset, is_float ? 8U : target.machine.word_size});
    }
    if ((abi.callee_saved & mask_of(r)) == 0 && r != abi.stack_pointer && r != abi.static_base) {
      caller_saved_[is_float] |= 1U << info.number % protocol::bank_slots;
    }
  }
}

uint32_t CallImages::offset_of(const Transfer& transfer) const {
  if (!transfer.in_register()) return protocol::register_bytes + transfer.stack_offset;
  const Slot slot = slots_[transfer.reg];
  const bool at_end = big_endian_ && !(high_float32_ && slot.offset >= 8 * protocol::bank_slots);
  return slot.offset + (at_end ? slot.bytes - transfer.travel_bytes : 0);
}

bool CallImages::is_boxed(const Transfer& transfer) const {
  return boxed_float32_ && transfer.in_register() && transfer.travel_bytes == 4 &&
         slots_[transfer.reg].offset >= 8 * protocol::bank_slots;
}

void CallImages::write(std::span<uint8_t> image, std::span<const Transfer> transfers, std::span<const uint64_t> leaves,
                       Junk& junk) const {
  const uint64_t step = junk.next();
  uint64_t word = junk.next();
  for (size_t at = 0; at < image.size(); at += 8) write_integer(&image[at], 8, false, word += step);
  for (const Transfer& transfer : transfers) {
    uint8_t* place = &image[offset_of(transfer)];
    write_integer(place, transfer.travel_bytes, big_endian_, transfer.send(leaves[transfer.leaf]));
    if (is_boxed(transfer)) std::memset(place + 4, 0xff, 4);
  }
}

std::string CallImages::read(const uint8_t* image, std::span<const Transfer> transfers,
                             std::span<uint64_t> leaves) const {
  std::string breach;
  std::ranges::fill(leaves, 0);
  for (const Transfer& transfer : transfers) {
    const uint8_t* place = image + offset_of(transfer);
    const uint64_t bits = read_integer(place, transfer.travel_bytes, big_endian_);
    leaves[transfer.leaf] |= transfer.receive(bits);
    const bool unboxed = is_boxed(transfer) && read_integer(place + 4, 4, false) != 0xffffffff;
    if (transfer.is_extended(bits) && !unboxed) continue;
    breach = fmt::format("{:#x}, in {}, is not {}", bits,
                         transfer.in_register() ? target_.ops->registers()[transfer.reg].name : "the stack",
                         unboxed ? "NaN-boxed"
                                 : fmt::format("{}-extended from {} bits", transfer.sign_extended ? "sign" : "zero",
                                               8 * transfer.bytes));
  }
  return breach;
}

uint64_t CallImages::stack_pointer(const uint8_t* image) const {
  const Slot slot = slots_[target_.abi.stack_pointer];
  return read_integer(image + slot.offset, slot.bytes, big_endian_);
}

void CallImages::set_stack_pointer(uint8_t* image, uint64_t value) const {
  const Slot slot = slots_[target_.abi.stack_pointer];
  write_integer(image + slot.offset, slot.bytes, big_endian_, value);
}

const RegisterInfo* CallImages::changed_saved_register(const uint8_t* before, const uint8_t* after) const {
  for (RegisterMask rest = target_.abi.callee_saved; rest != 0; rest &= rest - 1) {
    const int r = std::countr_zero(rest);
    const Slot slot = slots_[r];
    if (read_integer(before + slot.offset, slot.bytes, false) != read_integer(after + slot.offset, slot.bytes, false)) {
      return &target_.ops->registers()[r];
    }
  }
  return nullptr;
}

}  // namespace assay
