// The forms that mips.ops names, and the moves, calls and branches that the emitter asks for.
#include "backend/target/mips/encoder.h"

#include <elf.h>

#include "backend/object/emitter.h"

namespace assay::mips {
namespace {

constexpr unsigned zero = 0, at = 1, v0 = 2, v1 = 3, t8 = 24, sp = 29, ra = 31, float_scratch = 10;

// Instructions with their operand fields zero.
constexpr uint32_t nop = 0, sll = 0, sllv = 4, jr = 8, jalr = 9, movz = 0x0a, sync = 0x0f, mfhi = 0x10, mflo = 0x12;
constexpr uint32_t addu = 0x21, and_ = 0x24, or_ = 0x25, xor_ = 0x26, nor = 0x27, teq = 0x34, clz = 0x70000020;
constexpr uint32_t addiu = 0x24000000, sltiu = 0x2c000000, andi = 0x30000000, ori = 0x34000000, xori = 0x38000000;
constexpr uint32_t lui = 0x3c000000, j = 0x08000000, jal = 0x0c000000, beq = 0x10000000, bne = 0x14000000;
constexpr uint32_t lb = 0x80000000, lh = 0x84000000, lw = 0x8c000000, lbu = 0x90000000, lhu = 0x94000000;
constexpr uint32_t sb = 0xa0000000, sh = 0xa4000000, sw = 0xac000000, ll = 0xc0000000, sc = 0xe0000000;
constexpr uint32_t lwc1 = 0xc4000000, ldc1 = 0xd4000000, swc1 = 0xe4000000, sdc1 = 0xf4000000;
constexpr uint32_t mfc1 = 0x44000000, mfhc1 = 0x44600000, mtc1 = 0x44800000, mthc1 = 0x44e00000;
constexpr uint32_t mov_s = 0x46000006, mov_d = 0x46200006;

// What `lui` must load for a sign-extended low half to give the value.
uint32_t high_half(int64_t value) { return (value + 0x8000) >> 16 & 0xffff; }

class Encoder final : public Emitter {
 public:
  Encoder(const Function& f, MachineCode& code) : Emitter(f, forms(f.ops()), code) {}

 private:
  static const FormTable& forms(const OpTable& ops) {
    // clang-format off
    static const FormTable table(ops, {
        ASSAY_FORM(constant), ASSAY_FORM(address), ASSAY_FORM(binary), ASSAY_FORM(immediate), ASSAY_FORM(unary),
        ASSAY_FORM(high_low), ASSAY_FORM(shift), ASSAY_FORM(shift_immediate), ASSAY_FORM(leading_zeros),
        ASSAY_FORM(mask), ASSAY_FORM(conditional_move), ASSAY_FORM(float_constant), ASSAY_FORM(float_binary),
        ASSAY_FORM(float_unary), ASSAY_FORM(float_compare), ASSAY_FORM(float_to_integer), ASSAY_FORM(integer_to_float),
        ASSAY_FORM(bits_to_float), ASSAY_FORM(float_to_bits), ASSAY_FORM(read_flag), ASSAY_FORM(load),
        ASSAY_FORM(store), ASSAY_FORM(load_double), ASSAY_FORM(store_double), ASSAY_FORM(atomic_load),
        ASSAY_FORM(atomic_store), ASSAY_FORM(atomic_exchange), ASSAY_FORM(atomic_modify),
        ASSAY_FORM(atomic_modify_byte), ASSAY_FORM(compare_and_swap)});
    // clang-format on
    return table;
  }

  // The instruction formats, with the destination first.
  void r_type(uint32_t op, unsigned rd, unsigned rs, unsigned rt) { put32(op | rs << 21 | rt << 16 | rd << 11); }
  void i_type(uint32_t op, unsigned rt, unsigned rs, int64_t c) { put32(op | rs << 21 | rt << 16 | (c & 0xffff)); }
  void shift_by(uint32_t op, unsigned rd, unsigned rt, unsigned count) { r_type(op | count << 6, rd, 0, rt); }
  void float_op(uint32_t op, unsigned fd, unsigned fs, unsigned ft = 0) { put32(op | ft << 16 | fs << 11 | fd << 6); }
  void transfer(uint32_t op, unsigned integer, unsigned floating) { r_type(op, floating, 0, integer); }
  void copy(unsigned to, unsigned from) { r_type(or_, to, from, zero); }

  void load_constant(unsigned r, int32_t c) {
    if (fits_signed(c, 16)) return i_type(addiu, r, zero, c);
    if (fits_unsigned(c, 16)) return i_type(ori, r, zero, c);
    i_type(lui, r, zero, c >> 16);
    if ((c & 0xffff) != 0) i_type(ori, r, r, c);
  }

  // A load, a store or an addiu. The high half of a long address goes through AT.
  void access(uint32_t op, unsigned r, Address address) {
    if (address.global != nullptr) {
      relocate_next(R_MIPS_HI16, address.global, address.offset);
      i_type(lui, at, zero, 0);
      relocate_next(R_MIPS_LO16, address.global, address.offset);
      address = {nullptr, at, 0};
    } else if (!fits_signed(address.offset, 16)) {
      i_type(lui, at, zero, high_half(address.offset));
      r_type(addu, at, at, address.base);
      address.base = at;
    }
    before_access();
    i_type(op, r, address.base, address.offset);
  }

  void move(Register to, Register from, Type type) override {
    if (is_float(to) && is_float(from)) return float_op(size_of(type) == 8 ? mov_d : mov_s, number(to), number(from));
    if (is_float(to)) return transfer(mtc1, number(from), number(to));
    if (is_float(from)) return transfer(mfc1, number(to), number(from));
    copy(number(to), from == abi_.static_base ? zero : number(from));
  }

  void store_to_stack(Register from, int64_t offset, Type type) override {
    const int64_t size = size_of(type);
    const uint32_t op = is_float(from) ? (size == 8 ? sdc1 : swc1) : size == 4 ? sw : size == 2 ? sh : sb;
    access(op, number(from), {nullptr, sp, offset});
  }

  void load_from_stack(Register to, int64_t offset, Type type) override {
    const int64_t size = size_of(type);
    const uint32_t narrow = type->is_signed() ? (size == 2 ? lh : lb) : (size == 2 ? lhu : lbu);
    access(is_float(to) ? (size == 8 ? ldc1 : lwc1) : size == 4 ? lw : narrow, number(to), {nullptr, sp, offset});
  }

  void adjust_stack(int64_t bytes) override { access(addiu, sp, {nullptr, sp, bytes}); }

  void with_delay_slot(uint32_t instruction) {
    put32(instruction);
    put32(nop);
  }

  void return_to_caller(int64_t frame_bytes) override {
    put32(jr | ra << 21);
    frame_bytes != 0 ? adjust_stack(frame_bytes) : put32(nop);
  }

  void call(const Symbol* callee) override {
    relocate_next(R_MIPS_26, callee, 0);
    with_delay_slot(jal);
  }
  void call_indirect(Register code_pointer) override { with_delay_slot(jalr | number(code_pointer) << 21 | ra << 11); }

  void probe(Register pointer) override {
    record_nil_check();
    i_type(lb, at, number(pointer), 0);
  }

  void trap() override { put32(teq); }

  // A branch's kind is its instruction, and above that the bits to flip to reverse its condition, if it has one.
  void jump(Label to) override { branch_to(to, beq); }

  void branch(const Value* terminator, bool when, Label to) override {
    const uint64_t reverse = uint64_t{1} << operand(terminator, 1);
    uint64_t instruction = operand(terminator, 0) ^ (when ? 0 : reverse);
    if (!terminator->arg(0)->type->is_flags()) instruction |= in(terminator, 0) << 21;
    if (terminator->arg_count() == 2) instruction |= in(terminator, 1) << 16;
    branch_to(to, reverse << 32 | instruction);
  }

  unsigned branch_size(uint64_t kind, int64_t distance) const override {
    return fits_signed(distance - 4, 18) || kind == beq ? 8 : 16;
  }

  void write_branch(uint64_t kind, unsigned size, int64_t distance) override {
    const int64_t destination = this->size() + distance;
    if (size == 8 && fits_signed(distance - 4, 18)) return with_delay_slot(kind | ((distance - 4) >> 2 & 0xffff));
    if (size == 16) with_delay_slot((kind ^ kind >> 32) | 3);
    relocate_next(R_MIPS_26, f_.symbol, destination);
    with_delay_slot(j);
  }

  void jump_by_index(const Value* terminator, std::span<const Label> destinations) override {
    const Label table = jump_table(4, destinations);
    refer_absolute(R_MIPS_HI16, table);
    i_type(lui, at, zero, 0);
    refer_absolute(R_MIPS_LO16, table);
    i_type(addiu, at, at, 0);
    shift_by(sll, t8, in(terminator, 0), 2);
    r_type(addu, t8, t8, at);
    i_type(lw, t8, t8, 0);
    r_type(addu, at, at, t8);
    with_delay_slot(jr | at << 21);
  }

  // Integers.

  void constant(const Value* v) { load_constant(out(v), v->aux_int); }
  void address(const Value* v) { access(addiu, out(v), address_of(v, 0, v->aux_int)); }
  void binary(const Value* v) { r_type(operand(v, 0), out(v), in(v, 0), in(v, 1)); }
  void shift(const Value* v) { r_type(operand(v, 0), out(v), in(v, 1), in(v, 0)); }  // Any op with swapped operands.
  void unary(const Value* v) { r_type(operand(v, 0), out(v), zero, in(v, 0)); }
  void shift_immediate(const Value* v) { shift_by(operand(v, 0), out(v), in(v, 0), v->aux_int); }
  void leading_zeros(const Value* v) { r_type(clz, out(v), in(v, 0), out(v)); }
  void mask(const Value* v) { i_type(andi, out(v), in(v, 0), operand(v, 0)); }

  // The numbers are the instruction, its register form, and whether it sign-extends its immediate.
  void immediate(const Value* v) {
    if (operand(v, 2) ? fits_signed(v->aux_int, 16) : fits_unsigned(v->aux_int, 16)) {
      return i_type(operand(v, 0), out(v), in(v, 0), v->aux_int);
    }
    load_constant(at, v->aux_int);
    r_type(operand(v, 1), out(v), in(v, 0), at);
  }

  void high_low(const Value* v) {
    r_type(operand(v, 0), 0, in(v, 0), in(v, 1));
    if (register_of(v) != no_register) r_type(mfhi, out(v), 0, 0);
    if (f_.locations[v->id].second != no_register) r_type(mflo, second_out(v), 0, 0);
  }

  void conditional_move(const Value* v) {
    r_type(movz, out(v), v->arg_count() == 3 ? in(v, 1) : zero, in(v, v->arg_count() - 1));
  }

  // Floats.

  void transfer_constant(uint32_t op, unsigned floating, int32_t bits) {
    if (bits != 0) load_constant(at, bits);
    transfer(op, bits != 0 ? at : zero, floating);
  }

  void float_constant(const Value* v) {
    transfer_constant(mtc1, out(v), v->aux_int);
    if (operand(v, 0) == 64) transfer_constant(mthc1, out(v), v->aux_int >> 32);
  }

  void float_binary(const Value* v) { float_op(operand(v, 0), out(v), in(v, 0), in(v, 1)); }
  void float_unary(const Value* v) { float_op(operand(v, 0), out(v), in(v, 0)); }
  void float_compare(const Value* v) { float_op(operand(v, 0), 0, in(v, 1), in(v, 0)); }  // The hardware has "less".
  void float_to_bits(const Value* v) { transfer(operand(v, 0), out(v), in(v, 0)); }

  void float_to_integer(const Value* v) {
    float_op(operand(v, 0), float_scratch, in(v, 0));
    transfer(mfc1, out(v), float_scratch);
  }

  void integer_to_float(const Value* v) {
    transfer(mtc1, in(v, 0), out(v));
    float_op(operand(v, 0), out(v), out(v));
  }

  void bits_to_float(const Value* v) {
    transfer(mtc1, in(v, v->arg_count() - 1), out(v));
    if (v->arg_count() == 2) transfer(mthc1, in(v, 0), out(v));
  }

  void read_flag(const Value* v) {
    load_constant(out(v), 1);
    r_type(operand(v, 0), out(v), zero, 0);
  }

  // Memory.

  void load(const Value* v) { access(operand(v, 0), out(v), address_of(v, 0, v->aux_int)); }
  void store(const Value* v) {
    access(operand(v, 0), v->arg_count() == 3 ? in(v, 1) : zero, address_of(v, 0, v->aux_int));
  }

  void load_double(const Value* v) {
    access(lw, t8, address_of(v, 0, v->aux_int));
    access(lwc1, out(v), address_of(v, 0, v->aux_int + 4));
    transfer(mthc1, t8, out(v));
  }

  void store_double(const Value* v) {
    transfer(mfhc1, t8, in(v, 1));
    access(sw, t8, address_of(v, 0, v->aux_int));
    access(swc1, in(v, 1), address_of(v, 0, v->aux_int + 4));
  }

  // Atomics. A result is written last, since it may share a register with an argument.

  void fenced(uint32_t op, unsigned r, unsigned pointer) {
    put32(sync);
    i_type(op, r, pointer, 0);
    put32(sync);
  }
  void atomic_load(const Value* v) { fenced(operand(v, 0), out(v), in(v, 0)); }
  void atomic_store(const Value* v) { fenced(operand(v, 0), in(v, 1), in(v, 0)); }

  // Loads the word into T8, and stores what `compute` puts in AT, until no other store has come between.
  template <class Compute>
  void linked(unsigned pointer, Compute&& compute) {
    const Label retry = make_label();
    put32(sync);
    bind(retry);
    i_type(ll, t8, pointer, 0);
    compute();
    i_type(sc, at, pointer, 0);
    branch_to(retry, uint64_t{beq ^ bne} << 32 | beq | at << 21);
    put32(sync);
  }

  void atomic_exchange(const Value* v) {
    linked(in(v, 0), [&] { copy(at, in(v, 1)); });
    copy(out(v), t8);
  }

  void atomic_modify(const Value* v) {
    linked(in(v, 0), [&] { r_type(operand(v, 0), at, t8, in(v, 1)); });
    if (v->type->is_tuple()) r_type(operand(v, 0), out(v), t8, in(v, 1));
  }

  // Works on the word around the byte, with an operand that leaves the other bytes alone.
  void atomic_modify_byte(const Value* v) {
    const bool is_and = operand(v, 0) == and_;
    i_type(andi, at, in(v, 0), 3);
    r_type(xor_, v0, in(v, 0), at);
    i_type(xori, at, at, 3);
    shift_by(sll, at, at, 3);
    i_type(andi, v1, in(v, 1), 0xff);
    if (is_and) i_type(xori, v1, v1, 0xff);
    r_type(sllv, v1, at, v1);
    if (is_and) r_type(nor, v1, v1, zero);
    linked(v0, [&] { r_type(operand(v, 0), at, t8, v1); });
  }

  void compare_and_swap(const Value* v) {
    const Label done = make_label();
    linked(in(v, 0), [&] {
      r_type(xor_, t8, t8, in(v, 1));
      branch_to(done, uint64_t{beq ^ bne} << 32 | bne | t8 << 21);
      copy(at, in(v, 2));
    });
    bind(done);
    i_type(sltiu, out(v), t8, 1);
  }
};

}  // namespace

void emit(const Function& f, MachineCode& code) { Encoder(f, code).emit_function(); }

void relocate(uint32_t elf_type, uint8_t* field, uint64_t place, uint64_t value) {
  if (elf_type != R_MIPS_26) {
    return patch_integer(field, 4, true, 0xffff, elf_type == R_MIPS_HI16 ? high_half(value) : value);
  }
  if ((place + 4) >> 28 != value >> 28) throw CompilerFault("a jump leaves its 256 MB region");
  patch_integer(field, 4, true, 0x03ffffff, value >> 2);
}

}  // namespace assay::mips
