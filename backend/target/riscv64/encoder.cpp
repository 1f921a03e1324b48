// The forms that riscv64.ops names, and the moves, calls and branches that the emitter asks for.
#include "backend/target/riscv64/encoder.h"

#include <elf.h>

#include "backend/object/emitter.h"

namespace assay::riscv64 {
namespace {

constexpr unsigned zero = 0, ra = 1, sp = 2, t5 = 30, t6 = 31;

// Instructions with their operand fields zero.
constexpr uint32_t add = 0x33, sub = 0x40000033, subw = 0x4000003b, sll = 0x1033, and_ = 0x7033;
constexpr uint32_t addi = 0x13, addiw = 0x1b, slli = 0x1013, sltiu = 0x3013, xori = 0x4013, srli = 0x5013;
constexpr uint32_t andi = 0x7013, lui = 0x37, auipc = 0x17, jal = 0x6f, jalr = 0x67, beq = 0x63, bne = 0x1063;
constexpr uint32_t lb = 0x03, lw = 0x2003, ld = 0x3003, fld = 0x3007, sb = 0x23, ebreak = 0x00100073;
constexpr uint32_t lr_aqrl = 0x1600002f, sc_rl = 0x1a00002f, amoand_w = 0x6600202f;
constexpr uint32_t fence_all = 0x0330000f, fence_after_reads = 0x0230000f, fence_before_writes = 0x0310000f;
constexpr uint32_t fadd = 0x7053, feq = 0xa0002053, fsgnj_d = 0x22000053, fcvt_d_l = 0xd2207053;
constexpr uint32_t fmv_x_w = 0xe0000053, fmv_w_x = 0xf0000053;

// Single bits: they make a float op double, a load or store float, a load unsigned, and a branch its opposite.
constexpr uint32_t double_bit = 0x02000000, float_bit = 4, unsigned_bit = 0x4000, reverse_bit = 0x1000;

int64_t low_part(int64_t value) { return ((value & 0xfff) ^ 0x800) - 0x800; }
// The field of the `lui` or `auipc` to which low_part adds the rest of the value.
uint32_t high_field(uint64_t value) { return (value + 0x800) & 0xfffff000; }
uint32_t immediate_field(uint64_t value) { return value << 20; }
uint32_t store_field(uint64_t value) { return value >> 5 << 25 | (value & 31) << 7; }
uint32_t branch_field(uint64_t d) { return store_field((d & 0x7fe) | (d >> 11 & 1) | (d >> 12 & 1) << 11); }
uint32_t jump_field(uint64_t d) {
  return immediate_field((d & 0x7fe) | (d >> 11 & 1) | (d >> 20 & 1) << 11) | (d & 0xff000);
}

class Encoder final : public Emitter {
 public:
  Encoder(const Function& f, MachineCode& code) : Emitter(f, forms(f.ops()), code) {}

 private:
  static const FormTable& forms(const OpTable& ops) {
    // clang-format off
    static const FormTable table(ops, {
        ASSAY_FORM(constant), ASSAY_FORM(unary), ASSAY_FORM(binary), ASSAY_FORM(ternary), ASSAY_FORM(immediate),
        ASSAY_FORM(from_zero), ASSAY_FORM(with_itself), ASSAY_FORM(extend), ASSAY_FORM(single_constant),
        ASSAY_FORM(double_constant), ASSAY_FORM(extremum), ASSAY_FORM(round), ASSAY_FORM(load), ASSAY_FORM(store),
        ASSAY_FORM(atomic_load), ASSAY_FORM(atomic_store), ASSAY_FORM(atomic_add), ASSAY_FORM(atomic_modify),
        ASSAY_FORM(atomic_modify_byte), ASSAY_FORM(compare_and_swap)});
    // clang-format on
    return table;
  }

  uint32_t instruction(const Value* v) const {
    uint32_t joined = 0;
    for (const int64_t part : f_.info(v).encoding.operands) joined |= part;
    return joined;
  }

  // The instruction formats, with the destination first.
  void r_type(uint32_t op, unsigned rd, unsigned rs1, unsigned rs2 = 0) { put32(op | rd << 7 | rs1 << 15 | rs2 << 20); }
  void i_type(uint32_t op, unsigned rd, unsigned rs1, int64_t c) { r_type(op | immediate_field(c), rd, rs1); }
  void s_type(uint32_t op, unsigned from, unsigned base, int64_t c) { r_type(op | store_field(c), 0, base, from); }
  // Within one op's sequence: goes that many instructions on, counting this one, if `r` compares with zero as `op`
  // says.
  void skip(uint32_t op, unsigned r, int64_t instructions) { r_type(op | branch_field(4 * instructions), 0, r); }

  // An `auipc`, and then a load or an `addi`. Their fields are those of a call's two instructions.
  void access_label(uint32_t op, unsigned r, Label label) {
    refer_relative(R_RISCV_CALL_PLT, label);
    r_type(auipc, t6, 0);
    i_type(op, r, t6, 0);
  }

  // What takes more than three instructions comes from the pool.
  void load_constant(unsigned r, int64_t c) {
    if (fits_signed(c, 12)) return i_type(addi, r, zero, c);
    const auto bits = static_cast<uint64_t>(c);
    if (fits_signed(c, 32)) {
      r_type(lui | high_field(c), r, 0);
      if (low_part(c) != 0) i_type(addiw, r, r, c);
    } else if (std::has_single_bit(bits + 1)) {
      i_type(addi, r, zero, -1);
      i_type(srli, r, r, std::countl_zero(bits));
    } else if (const int zeros = std::countr_zero(bits); fits_signed(c >> zeros, 32)) {
      load_constant(r, c >> zeros);
      i_type(slli, r, r, zeros);
    } else {
      access_label(ld, r, pool_constant(8, c));
    }
  }

  // Leaves what the next instruction can add by itself. The rest of a long address goes through T6.
  Address shorten(Address address, uint32_t low_relocation) {
    if (address.global != nullptr) {
      relocate_next(R_RISCV_HI20, address.global, address.offset);
      r_type(lui, t6, 0);
      relocate_next(low_relocation, address.global, address.offset);
      return {nullptr, t6, 0};
    }
    if (fits_signed(address.offset, 12)) return address;
    load_constant(t6, address.offset - low_part(address.offset));
    r_type(add, t6, t6, address.base);
    return {nullptr, t6, low_part(address.offset)};
  }

  void read(uint32_t op, unsigned to, Address address) {  // A load, or an `addi`.
    address = shorten(address, R_RISCV_LO12_I);
    before_access();
    i_type(op, to, address.base, address.offset);
  }

  void write(uint32_t op, unsigned from, Address address) {
    address = shorten(address, R_RISCV_LO12_S);
    before_access();
    s_type(op, from, address.base, address.offset);
  }

  void move(Register to, Register from, Type type) override {
    const uint32_t format = size_of(type) == 8 ? double_bit : 0;
    if (is_float(to) && is_float(from)) return r_type(fsgnj_d, number(to), number(from), number(from));
    if (is_float(to)) return r_type(fmv_w_x | format, number(to), number(from));
    if (is_float(from)) return r_type(fmv_x_w | format, number(to), number(from));
    i_type(addi, number(to), from == abi_.static_base ? zero : number(from), 0);
  }

  // What turns the load or store of a byte into that of the type.
  uint32_t width_field(Register r, Type type) const {
    return std::countr_zero(static_cast<uint64_t>(size_of(type))) << 12 | (is_float(r) ? float_bit : 0);
  }

  void store_to_stack(Register from, int64_t offset, Type type) override {
    write(sb | width_field(from, type), number(from), {nullptr, sp, offset});
  }

  void load_from_stack(Register to, int64_t offset, Type type) override {
    const bool with_zeros = !is_float(to) && size_of(type) < 8 && !type->is_signed();
    read(lb | width_field(to, type) | (with_zeros ? unsigned_bit : 0), number(to), {nullptr, sp, offset});
  }

  void adjust_stack(int64_t bytes) override { read(addi, sp, {nullptr, sp, bytes}); }

  void return_to_caller(int64_t frame_bytes) override {
    if (frame_bytes != 0) adjust_stack(frame_bytes);
    i_type(jalr, zero, ra, 0);
  }

  void call(const Symbol* callee) override {
    relocate_next(R_RISCV_CALL_PLT, callee, 0);
    r_type(auipc, ra, 0);
    i_type(jalr, ra, ra, 0);
  }
  void call_indirect(Register code_pointer) override { i_type(jalr, ra, number(code_pointer), 0); }

  void probe(Register pointer) override {
    record_nil_check();
    i_type(lb, t6, number(pointer), 0);
  }

  void trap() override { put32(ebreak); }

  // A branch's kind is its shortest instruction. A longer conditional one is its opposite, going round a jump.
  void jump(Label to) override { branch_to(to, jal); }

  void branch(const Value* terminator, bool when, Label to) override {
    const uint32_t registers = terminator->arg_count() == 2 ? in(terminator, 0) << 15 | in(terminator, 1) << 20
                                                            : in(terminator, 0) << operand(terminator, 1);
    branch_to(to, (operand(terminator, 0) ^ (when ? 0 : reverse_bit)) | registers);
  }

  unsigned branch_size(uint64_t kind, int64_t distance) const override {
    if (kind == jal) return fits_signed(distance, 21) ? 4 : 8;
    return fits_signed(distance, 13) ? 4 : 4 + branch_size(jal, distance - 4);
  }

  void write_branch(uint64_t kind, unsigned size, int64_t distance) override {
    if (kind != jal) {
      if (size == 4) return put32(kind | branch_field(distance));
      put32((kind ^ reverse_bit) | branch_field(size));
      return write_branch(jal, size - 4, distance - 4);
    }
    if (size == 4) return put32(jal | jump_field(distance));
    r_type(auipc | high_field(distance), t6, 0);
    i_type(jalr, zero, t6, distance);
  }

  void jump_by_index(const Value* terminator, std::span<const Label> destinations) override {
    access_label(addi, t6, jump_table(4, destinations));
    i_type(slli, t5, in(terminator, 0), 2);
    r_type(add, t5, t5, t6);
    i_type(lw, t5, t5, 0);
    r_type(add, t6, t6, t5);
    i_type(jalr, zero, t6, 0);
  }

  // Arithmetic, in either bank.

  void constant(const Value* v) { load_constant(out(v), v->aux_int); }
  void unary(const Value* v) { r_type(instruction(v), out(v), in(v, 0)); }
  void binary(const Value* v) { r_type(instruction(v), out(v), in(v, 0), in(v, 1)); }
  void ternary(const Value* v) { r_type(instruction(v) | in(v, 2) << 27, out(v), in(v, 0), in(v, 1)); }
  void immediate(const Value* v) { i_type(instruction(v), out(v), in(v, 0), v->aux_int); }
  void from_zero(const Value* v) { r_type(instruction(v), out(v), zero, in(v, 0)); }
  void with_itself(const Value* v) { r_type(instruction(v), out(v), in(v, 0), in(v, 0)); }

  void extend(const Value* v) {
    r_type(slli | operand(v, 1), out(v), in(v, 0));
    r_type(instruction(v), out(v), out(v));
  }

  // Floats.

  void single_constant(const Value* v) {
    if (v->aux_int != 0) load_constant(t6, v->aux_int);
    r_type(fmv_w_x, out(v), v->aux_int != 0 ? t6 : zero);
  }

  void double_constant(const Value* v) {
    v->aux_int != 0 ? access_label(fld, out(v), pool_constant(8, v->aux_int))
                    : r_type(fmv_w_x | double_bit, out(v), zero);
  }

  // The hardware's minimum and maximum ignore a NaN, so the sum stands in for them if there is one.
  void extremum(const Value* v) {
    const uint32_t format = operand(v, 1);
    r_type(feq | format, t5, in(v, 0), in(v, 0));
    r_type(feq | format, t6, in(v, 1), in(v, 1));
    r_type(and_, t6, t6, t5);
    skip(bne, t6, 3);
    r_type(fadd | format, out(v), in(v, 0), in(v, 1));
    skip(beq, zero, 2);
    binary(v);
  }

  // Goes through an integer, unless the exponent says that there is no fraction. A zero keeps the operand's sign.
  void round(const Value* v) {
    constexpr int64_t whole_exponent = 1023 + 52;
    r_type(fsgnj_d, out(v), in(v, 0), in(v, 0));
    r_type(fmv_x_w | double_bit, t6, in(v, 0));
    i_type(srli, t6, t6, 52);
    i_type(andi, t6, t6, 0x7ff);
    i_type(sltiu, t6, t6, whole_exponent);
    skip(beq, t6, 4);
    r_type(instruction(v), t6, in(v, 0));
    r_type(fcvt_d_l, out(v), t6);
    r_type(fsgnj_d, out(v), out(v), in(v, 0));
  }

  // Memory.

  void load(const Value* v) { read(instruction(v), out(v), address_of(v, 0, v->aux_int)); }
  void store(const Value* v) {
    write(instruction(v), v->arg_count() == 3 ? in(v, 1) : zero, address_of(v, 0, v->aux_int));
  }

  // Atomics. A result is written last, since it may share a register with an argument.

  void atomic_load(const Value* v) {
    put32(fence_all);
    i_type(instruction(v), out(v), in(v, 0), 0);
    put32(fence_after_reads);
  }

  void atomic_store(const Value* v) {
    put32(fence_before_writes);
    s_type(instruction(v), in(v, 1), in(v, 0), 0);
    put32(fence_all);
  }

  void atomic_add(const Value* v) {
    r_type(instruction(v), t6, in(v, 0), in(v, 1));
    r_type(add, out(v), t6, in(v, 1));
  }

  void atomic_modify(const Value* v) { r_type(instruction(v), zero, in(v, 0), in(v, 1)); }

  // Works on the word around the byte, with an operand that leaves the other bytes alone.
  void atomic_modify_byte(const Value* v) {
    const bool is_and = instruction(v) == amoand_w;
    i_type(andi, t6, in(v, 0), 3);
    i_type(slli, t6, t6, 3);
    i_type(andi, t5, in(v, 1), 0xff);
    if (is_and) i_type(xori, t5, t5, 0xff);
    r_type(sll, t5, t5, t6);
    if (is_and) i_type(xori, t5, t5, -1);
    i_type(andi, t6, in(v, 0), -4);
    r_type(instruction(v), zero, t6, t5);
  }

  void compare_and_swap(const Value* v) {
    constexpr uint32_t doubleword = 0x3000;
    const uint32_t width = instruction(v);
    r_type(lr_aqrl | width, t6, in(v, 0));
    r_type(width == doubleword ? sub : subw, t5, t6, in(v, 1));
    skip(bne, t5, 3);
    r_type(sc_rl | width, t6, in(v, 0), in(v, 2));
    skip(bne, t6, -4);
    i_type(sltiu, out(v), t5, 1);
  }
};

}  // namespace

void emit(const Function& f, MachineCode& code) { Encoder(f, code).emit_function(); }

void relocate(uint32_t elf_type, uint8_t* field, uint64_t place, uint64_t value) {
  const auto patch = [](uint8_t* at, uint32_t mask, uint32_t bits) { patch_integer(at, 4, false, mask, bits); };
  if (elf_type == R_RISCV_LO12_I) return patch(field, immediate_field(-1), immediate_field(value));
  if (elf_type == R_RISCV_LO12_S) return patch(field, store_field(-1), store_field(value));
  if (elf_type == R_RISCV_CALL_PLT) {
    value -= place;
    patch(field + 4, immediate_field(-1), immediate_field(value));
  }
  if (!fits_signed(static_cast<int64_t>(value + 0x800), 32)) throw CompilerFault("an address is out of reach");
  patch(field, 0xfffff000, high_field(value));
}

}  // namespace assay::riscv64
