// The forms that amd64.ops names, and the moves, calls and branches that the emitter asks for.
#include "backend/target/amd64/encoder.h"

#include <elf.h>

#include <bit>

#include "backend/target/amd64/instructions.h"

namespace assay::amd64 {
namespace {

class Encoder final : public Instructions {
 public:
  Encoder(const Function& f, MachineCode& code) : Instructions(f, forms(f.ops()), code) {}

 private:
  static constexpr unsigned lock = 0xf0;
  static constexpr unsigned add_digit = 0, and_digit = 4;
  static constexpr unsigned below = 2, equal = 4, not_equal = 5, parity = 10, no_parity = 11;
  static constexpr unsigned ordered_equal = 20, unordered_or_unequal = 21;

  static const FormTable& forms(const OpTable& ops) {
    // clang-format off
    static const FormTable table(ops, {
        ASSAY_FORM(constant), ASSAY_FORM(add), ASSAY_FORM(add_immediate), ASSAY_FORM(binary), ASSAY_FORM(unary),
        ASSAY_FORM(immediate), ASSAY_FORM(group), ASSAY_FORM(multiply_immediate), ASSAY_FORM(divide_signed),
        ASSAY_FORM(divide_unsigned), ASSAY_FORM(average), ASSAY_FORM(carry), ASSAY_FORM(shift),
        ASSAY_FORM(byte_immediate), ASSAY_FORM(three_operand), ASSAY_FORM(lowest_bit), ASSAY_FORM(byte_swap),
        ASSAY_FORM(compare_immediate), ASSAY_FORM(test_immediate), ASSAY_FORM(set), ASSAY_FORM(conditional_move),
        ASSAY_FORM(carry_mask), ASSAY_FORM(float_constant), ASSAY_FORM(float_unary), ASSAY_FORM(integer_to_float),
        ASSAY_FORM(float_to_bits), ASSAY_FORM(round), ASSAY_FORM(multiply_add), ASSAY_FORM(load), ASSAY_FORM(store),
        ASSAY_FORM(store_immediate), ASSAY_FORM(load_op), ASSAY_FORM(float_load_op), ASSAY_FORM(modify),
        ASSAY_FORM(modify_immediate), ASSAY_FORM(zero_block), ASSAY_FORM(move_block), ASSAY_FORM(atomic_store),
        ASSAY_FORM(exchange), ASSAY_FORM(atomic_add), ASSAY_FORM(compare_exchange), ASSAY_FORM(locked_modify),
        ASSAY_FORM(rotate), ASSAY_FORM(change_bit)});
    // clang-format on
    return table;
  }

  unsigned bits(const Value* v) const { return operand(v, 0); }
  Place source(const Value* v, size_t arg) const { return Place::reg(in(v, arg)); }

  // The address in argument `base`, and in the next if there is a scale.
  Place memory(const Value* v, size_t base, unsigned scale = 0) const {
    const Address address = address_of(v, base, static_cast<int32_t>(v->aux_int));
    if (address.global != nullptr) {
      return {.kind = Place::Kind::Global, .offset = address.offset, .global = address.global};
    }
    return Place::at(address.base, address.offset, scale != 0 ? in(v, base + 1) : 0, scale);
  }

  void move(Register to, Register from, Type type) override {
    if (from == abi_.static_base) return load_constant(number(to), 0);
    if (is_float(to)) {
      instruction(is_float(from) ? 32 : 64, is_float(from) ? 0x0f28 : 0x660f6e, number(to), Place::reg(number(from)));
    } else if (is_float(from)) {
      instruction(64, 0x660f7e, number(from), Place::reg(number(to)));
    } else {
      // A reload would clear the top of a narrow unsigned value too, so nothing can rely on its being kept.
      instruction(!type->is_signed() && size_of(type) <= 4 ? 32 : 64, 0x89, number(from), Place::reg(number(to)));
    }
  }

  void store_to_stack(Register from, int64_t offset, Type type) override {
    const unsigned size = 8 * size_of(type);
    if (is_float(from)) return instruction(32, size == 32 ? 0xf30f11 : 0xf20f11, number(from), Place::at(sp, offset));
    instruction(size, size == 8 ? 0x88 : 0x89, number(from), Place::at(sp, offset));
  }

  void load_from_stack(Register to, int64_t offset, Type type) override {
    static constexpr uint32_t zero_extend[] = {0x0fb6, 0x0fb7, 0x8b, 0x8b},
                              sign_extend[] = {0x0fbe, 0x0fbf, 0x63, 0x8b};
    const int log = std::countr_zero<uint64_t>(size_of(type));
    const Place slot = Place::at(sp, offset);
    if (is_float(to)) return instruction(32, log == 2 ? 0xf30f10 : 0xf20f10, number(to), slot);
    if (type->is_signed()) return instruction(64, sign_extend[log], number(to), slot);
    instruction(log == 3 ? 64 : 32, zero_extend[log], number(to), slot);
  }

  void adjust_stack(int64_t bytes) override { arithmetic(64, bytes < 0 ? 5 : 0, Place::reg(sp), std::abs(bytes)); }

  void return_to_caller(int64_t frame_bytes) override {
    if (frame_bytes != 0) adjust_stack(frame_bytes);
    put8(0xc3);
  }

  void prologue() override {
    for (Register r = 16; r-- > 0;) {
      if (frame_.saved & mask_of(r)) short_form(32, 0x50, number(r));
    }
    if (frame_.body_bytes != 0) adjust_stack(-frame_.body_bytes);
  }

  void epilogue() override {
    if (frame_.body_bytes != 0) adjust_stack(frame_.body_bytes);
    for (Register r = 0; r < 16; ++r) {
      if (frame_.saved & mask_of(r)) short_form(32, 0x58, number(r));
    }
    return_to_caller(0);
  }

  void call(const Symbol* callee) override {
    put8(0xe8);
    relocate_next(R_X86_64_PLT32, callee, -4);
    put32(0);
  }
  void call_indirect(Register code_pointer) override { extended(32, 0xff, 2, Place::reg(number(code_pointer))); }

  void probe(Register pointer) override {
    record_nil_check();
    if (flags_are_dead()) return instruction(8, 0x84, ax, Place::at(number(pointer)));
    instruction(32, 0x0fb6, scratch, Place::at(number(pointer)));
  }

  void trap() override { put(2, 0x0b0f); }
  void jump(Label to) override { branch_to(to, always); }

  void branch(const Value* terminator, bool when, Label to) override {
    const unsigned condition = operand(terminator, 0) ^ !when;
    if (condition == unordered_or_unequal) {
      branch_to(to, not_equal);
      branch_to(to, parity);
    } else if (condition == ordered_equal) {
      const Label past = make_label();
      branch_to(past, not_equal);
      branch_to(to, no_parity);
      bind(past);
    } else {
      branch_to(to, condition);
    }
  }

  void jump_by_index(const Value* terminator, std::span<const Label> destinations) override {
    instruction(64, 0x8d, scratch, Place::pool(jump_table(8, destinations)));
    instruction(64, 0x03, scratch, Place::at(scratch, 0, in(terminator, 0), 8));
    extended(32, 0xff, 4, Place::reg(scratch));
  }

  // Integers.

  void load_constant(unsigned r, int64_t value) {
    if (value == 0 && flags_are_dead()) return instruction(32, 0x33, r, Place::reg(r));
    if (value < 0 && fits_signed(value, 32)) return with_immediate(64, 0xc7, 0, Place::reg(r), value);
    const unsigned size = fits_unsigned(value, 32) ? 32 : 64;
    short_form(size, 0xb8, r);
    put(size / 8, value);
  }

  void constant(const Value* v) { load_constant(out(v), bits(v) == 32 ? v->aux_int & 0xffffffff : v->aux_int); }

  void add(const Value* v) {
    if (out(v) == in(v, 0)) return instruction(bits(v), 0x03, out(v), source(v, 1));
    if (out(v) == in(v, 1)) return instruction(bits(v), 0x03, out(v), source(v, 0));
    instruction(bits(v), 0x8d, out(v), Place::at(in(v, 0), 0, in(v, 1), 1));
  }

  // ADD, OR, AND or XOR of a constant, where the flags that it leaves do not matter.
  void update(unsigned size, unsigned digit, const Place& place, int64_t immediate) {
    if (digit == add_digit && std::abs(immediate) == 1) return extended(size, 0xff, immediate < 0, place);
    const bool clears_top = digit == and_digit && immediate >= 0 && place.kind == Place::Kind::Register;
    arithmetic(clears_top ? 32 : size, digit, place, immediate);
  }

  void add_immediate(const Value* v) {
    if (out(v) != in(v, 0)) return instruction(bits(v), 0x8d, out(v), Place::at(in(v, 0), v->aux_int));
    update(bits(v), add_digit, source(v, 0), v->aux_int);
  }

  void binary(const Value* v) { instruction(bits(v), operand(v, 1), in(v, 0), source(v, 1)); }
  void unary(const Value* v) { instruction(bits(v), operand(v, 1), out(v), source(v, 0)); }
  void immediate(const Value* v) { update(bits(v), operand(v, 1), source(v, 0), v->aux_int); }
  // The numbers are the size, the opcode, its digit, and which argument is named.
  void group(const Value* v) { extended(bits(v), operand(v, 1), operand(v, 2), source(v, operand(v, 3))); }

  void multiply_immediate(const Value* v) {
    const bool small = fits_signed(v->aux_int, 8);
    instruction(bits(v), small ? 0x6b : 0x69, out(v), source(v, 0));
    put(small ? 1 : 4, v->aux_int);
  }

  // The hardware traps where the quotient overflows, so a divisor of -1 is done by negating.
  void divide_signed(const Value* v) {
    const Label by_minus_one = make_label(), done = make_label();
    const bool safe = v->aux_int != 0;
    if (!safe) {
      arithmetic(bits(v), 7, source(v, 1), -1);
      branch_to(by_minus_one, equal);
    }
    if (bits(v) == 64) put8(0x48);
    put8(0x99);
    extended(bits(v), 0xf7, 7, source(v, 1));
    if (safe) return;
    jump(done);
    bind(by_minus_one);
    extended(bits(v), 0xf7, 3, Place::reg(ax));
    instruction(32, 0x33, dx, Place::reg(dx));
    bind(done);
  }

  void divide_unsigned(const Value* v) {
    instruction(32, 0x33, dx, Place::reg(dx));
    extended(bits(v), 0xf7, 6, source(v, 1));
  }

  void average(const Value* v) {
    instruction(64, 0x03, in(v, 0), source(v, 1));
    extended(64, 0xd1, 3, source(v, 0));  // Rotates the carry in.
  }

  void carry(const Value* v) {
    extended(32, 0x0fba, 4, source(v, 2));
    put8(0);
    instruction(64, operand(v, 0), in(v, 0), source(v, 1));
    extended(8, 0x0f90 | below, 0, Place::reg(scratch));
    instruction(8, 0x0fb6, second_out(v), Place::reg(scratch));
  }

  void shift(const Value* v) { vex(bits(v), operand(v, 1), out(v), in(v, 1), source(v, 0)); }
  void three_operand(const Value* v) { vex(bits(v), operand(v, 1), out(v), in(v, 0), source(v, 1)); }
  void lowest_bit(const Value* v) { vex(bits(v), 0x0f38f3, operand(v, 1), out(v), source(v, 0)); }
  void byte_swap(const Value* v) { short_form(bits(v), 0x0fc8, out(v)); }

  void change_bit(const Value* v) { instruction(bits(v), operand(v, 1), in(v, 1), source(v, 0)); }

  void rotate(const Value* v) {
    if (out(v) == in(v, 0)) {
      extended(bits(v), 0xc1, 0, source(v, 0));
      return put8(v->aux_int);
    }
    vex(bits(v), 0xf20f3af0, out(v), 0, source(v, 0));  // RORX, which leaves its operand alone.
    put8(-v->aux_int & (bits(v) - 1));
  }

  void byte_immediate(const Value* v) {
    if (v->aux_int == 1) return extended(bits(v), operand(v, 1) | 0x10, operand(v, 2), source(v, 0));
    extended(bits(v), operand(v, 1), operand(v, 2), source(v, 0));
    put8(v->aux_int);
  }

  // Flags.

  void compare_immediate(const Value* v) {
    if (v->aux_int == 0) return instruction(bits(v), bits(v) == 8 ? 0x84 : 0x85, in(v, 0), source(v, 0));
    arithmetic(bits(v), 7, source(v, 0), v->aux_int);
  }

  // A mask of seven bits sets every flag the same at any size.
  void test_immediate(const Value* v) {
    with_immediate(fits_unsigned(v->aux_int, 7) ? 8 : bits(v), 0xf7, 0, source(v, 0), v->aux_int);
  }

  void set(const Value* v) {
    const unsigned condition = operand(v, 0);
    extended(8, 0x0f90 | (condition & 15), 0, Place::reg(out(v)));
    if (condition < ordered_equal) return;
    const Label ordered = make_label();
    branch_to(ordered, no_parity);
    with_immediate(8, 0xc7, 0, Place::reg(out(v)), condition == unordered_or_unequal);
    bind(ordered);
  }

  void conditional_move(const Value* v) { instruction(64, 0x0f40 | operand(v, 0), in(v, 0), source(v, 1)); }
  void carry_mask(const Value* v) { instruction(bits(v), 0x1b, out(v), Place::reg(out(v))); }

  // Floats. A scalar instruction keeps the rest of some register, which is best one that it must wait for anyway.

  void clear_float(unsigned r) { instruction(32, 0x0f57, r, Place::reg(r)); }

  void float_constant(const Value* v) {
    if (v->aux_int == 0) return clear_float(out(v));
    instruction(32, operand(v, 1), out(v), Place::pool(pool_constant(bits(v) / 8, v->aux_int)));
  }

  void float_unary(const Value* v) { vex(32, operand(v, 0), out(v), in(v, 0), source(v, 0)); }
  void float_to_bits(const Value* v) { instruction(bits(v), 0x660f7e, in(v, 0), Place::reg(out(v))); }
  void multiply_add(const Value* v) { vex(64, 0x660f38b9, out(v), in(v, 1), source(v, 2)); }

  void integer_to_float(const Value* v) {
    clear_float(out(v));
    unary(v);
  }

  void round(const Value* v) {
    vex(32, 0x660f3a0b, out(v), in(v, 0), source(v, 0));
    put8(v->aux_int);
  }

  // Memory.

  void load(const Value* v) {
    before_access();
    instruction(bits(v), operand(v, 1), out(v), memory(v, 0, operand(v, 2)));
  }

  void store(const Value* v) {
    before_access();
    instruction(bits(v), operand(v, 1), in(v, v->arg_count() - 2), memory(v, 0, operand(v, 2)));
  }

  void store_immediate(const Value* v) {
    before_access();
    with_immediate(bits(v), 0xc7, 0, memory(v, 0, operand(v, 1)), v->aux_int >> 32);
  }

  void load_op(const Value* v) { instruction(bits(v), operand(v, 1), out(v), memory(v, 1, operand(v, 2))); }
  void float_load_op(const Value* v) { vex(32, operand(v, 0), out(v), in(v, 0), memory(v, 1, operand(v, 1))); }

  void modify(const Value* v) {
    before_access();
    instruction(bits(v), operand(v, 1) << 3 | (bits(v) != 8), in(v, v->arg_count() - 2), memory(v, 0, operand(v, 2)));
  }

  void modify_immediate(const Value* v) {
    before_access();
    update(bits(v), operand(v, 1), memory(v, 0, operand(v, 2)), v->aux_int >> 32);
  }

  // In 16-byte steps, the last of which may overlap the one before.
  void zero_block(const Value* v) {
    clear_float(x15);
    for (int64_t done = 0; done < v->aux_int; done += 16) {
      instruction(32, 0x0f11, x15, Place::at(in(v, 0), std::min(done, v->aux_int - 16)));
    }
  }

  void move_block(const Value* v) {
    for (int64_t done = 0; done < v->aux_int; done += 16) {
      instruction(32, 0x0f10, x15, Place::at(in(v, 1), std::min(done, v->aux_int - 16)));
      instruction(32, 0x0f11, x15, Place::at(in(v, 0), std::min(done, v->aux_int - 16)));
    }
  }

  // Atomics.

  void atomic_store(const Value* v) {
    instruction(64, 0x8b, scratch, source(v, 1));
    instruction(bits(v), bits(v) == 8 ? 0x86 : 0x87, scratch, memory(v, 0));
  }

  void exchange(const Value* v) { instruction(bits(v), 0x87, out(v), memory(v, 1)); }

  void atomic_add(const Value* v) {
    instruction(64, 0x8b, scratch, source(v, 1));
    put8(lock);
    instruction(bits(v), 0x0fc1, scratch, memory(v, 0));
    instruction(bits(v), 0x8d, out(v), Place::at(scratch, 0, in(v, 1), 1));
  }

  void compare_exchange(const Value* v) {
    put8(lock);
    instruction(bits(v), 0x0fb1, in(v, 2), memory(v, 0));
    extended(8, 0x0f90 | equal, 0, Place::reg(out(v)));
  }

  void locked_modify(const Value* v) {
    before_access();
    put8(lock);
    modify(v);
  }
};

}  // namespace

void emit(const Function& f, MachineCode& code) { Encoder(f, code).emit_function(); }

}  // namespace assay::amd64
