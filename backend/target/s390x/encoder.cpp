// The forms that s390x.ops names, and the moves, calls and branches that the emitter asks for.
#include "backend/target/s390x/encoder.h"

#include <elf.h>

#include "backend/target/s390x/instructions.h"

namespace assay::s390x {
namespace {

constexpr uint32_t bcr = 0x07, basr = 0x0d, brc = 0xa74, brcl = 0xc04, brasl = 0xc05, cgij = 0xec7c;
constexpr uint32_t agrk = 0xb9e8, aghi = 0xa7b, agfi = 0xc28, lcgr = 0xb903, locgr = 0xb9e2, locghi = 0xec46;
constexpr uint32_t alghsik = 0xecdb, alcgr = 0xb988, slgr = 0xb90b, slbgr = 0xb989, mlgr = 0xb986, dsgr = 0xb90d;
constexpr uint32_t dsgfr = 0xb91d, sllg = 0xeb0d, srlg = 0xeb0c, rll = 0xeb1d, risbgn = 0xec59, flogr = 0xb983;
constexpr uint32_t ldr = 0x28, lzdr = 0xb375, ldgr = 0xb3c1, lgdr = 0xb3cd, madbr = 0xb31e, fidbr = 0xb35f;
constexpr uint32_t agf = 0xe318, llgc = 0xe390, stmg = 0xeb24, lmg = 0xeb04, mvi = 0x92;

// By the logarithm of the size.
constexpr MemoryOpcodes stores[] = {{0xe372, 0x42}, {0xe370, 0x40}, {0xe350, 0x50}, {0xe324}};
constexpr MemoryOpcodes signed_loads[] = {{0xe377}, {0xe315}, {0xe314}, {0xe304}};
constexpr MemoryOpcodes unsigned_loads[] = {{llgc}, {0xe391}, {0xe316}, {0xe304}};
constexpr MemoryOpcodes ste{0xed66, 0x70}, std_{0xed67, 0x60}, le{0xed64, 0x78}, ld{0xed65, 0x68};

// Masks of the condition code. A branch that compares has no bit for the last value.
constexpr unsigned equal = 8, unequal = 7, always = 15, always_fused = 14;

// A branch that has yet to get its distance. Without a fused comparison its opcode is 0.
struct Condition {
  uint16_t opcode = 0;
  uint8_t mask;
  uint8_t first = 0;
  uint8_t second = 0;  // A register or an immediate.
  bool has_immediate = false;
  uint16_t unused = 0;
};

class Encoder final : public Instructions {
 public:
  Encoder(const Function& f, MachineCode& code) : Instructions(f, forms(f.ops()), code) {}

 private:
  static const FormTable& forms(const OpTable& ops) {
    // clang-format off
    static const FormTable table(ops, {
        ASSAY_FORM(constant), ASSAY_FORM(address), ASSAY_FORM(unary), ASSAY_FORM(two_address),
        ASSAY_FORM(three_address), ASSAY_FORM(immediate), ASSAY_FORM(add_immediate), ASSAY_FORM(halves),
        ASSAY_FORM(multiply_wide), ASSAY_FORM(divide), ASSAY_FORM(divide_signed), ASSAY_FORM(add_with_carry),
        ASSAY_FORM(subtract_with_borrow), ASSAY_FORM(shift), ASSAY_FORM(rotate_and_select), ASSAY_FORM(leading_zeros),
        ASSAY_FORM(conditional_move), ASSAY_FORM(set), ASSAY_FORM(float_constant), ASSAY_FORM(multiply_add),
        ASSAY_FORM(round), ASSAY_FORM(truncate), ASSAY_FORM(bits_to_float), ASSAY_FORM(float_to_bits), ASSAY_FORM(load),
        ASSAY_FORM(store), ASSAY_FORM(store_immediate), ASSAY_FORM(relative), ASSAY_FORM(load_op),
        ASSAY_FORM(characters), ASSAY_FORM(atomic_store), ASSAY_FORM(atomic_exchange), ASSAY_FORM(atomic_modify),
        ASSAY_FORM(atomic_modify_byte), ASSAY_FORM(compare_and_swap)});
    // clang-format on
    return table;
  }

  uint32_t opcode(const Value* v, size_t i = 0) const { return operand(v, i); }
  MemoryOpcodes memory_opcodes(const Value* v) const { return {opcode(v, 0), opcode(v, 1)}; }
  void shift_by(uint32_t op, unsigned to, unsigned from, int64_t count) { with_displacement(op, to, from, 0, count); }

  void move_to_float(unsigned to, unsigned from, int64_t bits) {
    if (bits == 32) shift_by(sllg, r0, from, 32);
    registers(ldgr, to, bits == 32 ? r0 : from);
  }

  void move_from_float(unsigned to, unsigned from, int64_t bits) {
    registers(lgdr, to, from);
    if (bits == 32) shift_by(srlg, to, to, 32);
  }

  void move(Register to, Register from, Type type) override {
    if (is_float(to) && is_float(from)) return registers(ldr, number(to), number(from));
    if (is_float(to)) return move_to_float(number(to), number(from), 8 * size_of(type));
    if (is_float(from)) return move_from_float(number(to), number(from), 8 * size_of(type));
    from == abi_.static_base ? load_constant(number(to), 0) : copy(number(to), number(from));
  }

  int size_class(Type type) const { return std::countr_zero(static_cast<uint64_t>(size_of(type))); }

  void store_to_stack(Register from, int64_t offset, Type type) override {
    const MemoryOpcodes floating = size_of(type) == 8 ? std_ : ste;
    access(is_float(from) ? floating : stores[size_class(type)], number(from), {nullptr, sp, offset});
  }

  void load_from_stack(Register to, int64_t offset, Type type) override {
    const MemoryOpcodes floating = size_of(type) == 8 ? ld : le;
    const MemoryOpcodes integer = (type->is_signed() ? signed_loads : unsigned_loads)[size_class(type)];
    access(is_float(to) ? floating : integer, number(to), {nullptr, sp, offset});
  }

  // One instruction moves each run of integer registers.
  void transfer_saved_registers(int64_t offset, bool saving) override {
    frame_.for_each_saved(f_, [&](Register r, int64_t place, Type type) {
      const int following = std::countr_one(frame_.saved >> r >> 1);
      const bool follows = (frame_.saved << 1 & mask_of(r)) != 0;
      if (is_float(r) || (following == 0 && !follows)) {
        saving ? store_to_stack(r, offset + place, type) : load_from_stack(r, offset + place, type);
      } else if (!follows) {
        with_displacement(saving ? stmg : lmg, number(r), number(r) + following, sp, offset + place);
      }
    });
  }

  void adjust_stack(int64_t bytes) override { with_immediate(fits_signed(bytes, 16) ? aghi : agfi, sp, bytes); }

  void return_to_caller(int64_t frame_bytes) override {
    if (frame_bytes != 0) adjust_stack(frame_bytes);
    registers(bcr, always, r14);
  }

  void call(const Symbol* callee) override { to_symbol(brasl, r14, callee, 0); }
  void call_indirect(Register code_pointer) override { registers(basr, r14, number(code_pointer)); }

  void probe(Register pointer) override {
    record_nil_check();
    with_displacement(llgc, r0, no_index, number(pointer), 0);
  }

  void trap() override { put(2, 0); }

  void branch_if(Condition condition, Label to) { branch_to(to, std::bit_cast<uint64_t>(condition)); }
  void jump(Label to) override { branch_if({.mask = always}, to); }

  void branch(const Value* terminator, bool when, Label to) override {
    const bool fused = !terminator->arg(0)->type->is_flags();
    const bool has_immediate = fused && terminator->arg_count() == 1;
    const uint8_t mask = (terminator->aux_int >> (has_immediate ? 8 : 0)) ^ (when ? 0 : always);
    if (!fused) return branch_if({.mask = mask}, to);
    branch_if({.opcode = static_cast<uint16_t>(opcode(terminator)),
               .mask = static_cast<uint8_t>(mask & always_fused),
               .first = static_cast<uint8_t>(in(terminator, 0)),
               .second = static_cast<uint8_t>(has_immediate ? terminator->aux_int : in(terminator, 1)),
               .has_immediate = has_immediate},
              to);
  }

  unsigned branch_size(uint64_t kind, int64_t distance) const override {
    const bool is_near = fits_signed(distance, 17);
    return std::bit_cast<Condition>(kind).opcode == 0 ? (is_near ? 4 : 6) : (is_near ? 6 : 12);
  }

  // A fused branch has no long form, so its opposite goes round a jump.
  void write_branch(uint64_t kind, unsigned size, int64_t distance) override {
    const auto b = std::bit_cast<Condition>(kind);
    if (b.opcode == 0) return with_immediate(size == 4 ? brc : brcl, b.mask, distance / 2);
    const unsigned mask = size == 6 ? b.mask : b.mask ^ always_fused;
    const uint32_t halfwords = (size == 6 ? distance : size) / 2 & 0xffff;
    six_bytes(b.opcode, b.first, b.has_immediate ? mask : b.second,
              halfwords << 8 | (b.has_immediate ? b.second : mask << 4));
    if (size != 6) with_immediate(brcl, always, (distance - 6) / 2);
  }

  void jump_by_index(const Value* terminator, std::span<const Label> destinations) override {
    put(2, larl << 4);  // Into R0.
    refer_relative(R_390_PC32DBL, jump_table(4, destinations), 2);
    put32(0);
    shift_by(sllg, r1, in(terminator, 0), 2);
    registers(agrk, r1, r1, r0);
    with_displacement(agf, r0, no_index, r1, 0);
    copy(r1, r0);
    registers(bcr, always, r1);
  }

  // Integers.

  void constant(const Value* v) { load_constant(out(v), v->aux_int); }
  void address(const Value* v) { load_address(out(v), address_of(v, 0, v->aux_int)); }
  void unary(const Value* v) { registers(opcode(v), out(v), in(v, 0)); }
  void two_address(const Value* v) { registers(opcode(v), in(v, 0), in(v, 1)); }

  void three_address(const Value* v) {
    if (opcode(v, 1) != 0 && out(v) == in(v, 0)) return registers(opcode(v, 1), out(v), in(v, 1));
    registers(opcode(v), out(v), in(v, 0), in(v, 1));
  }

  void apply_immediate(const Value* v, unsigned r) {
    with_immediate(opcode(v, 0) != 0 && fits_signed(v->aux_int, 16) ? opcode(v, 0) : opcode(v, 1), r, v->aux_int);
  }
  void immediate(const Value* v) { apply_immediate(v, in(v, 0)); }

  void add_immediate(const Value* v) {
    if (out(v) != in(v, 0) && fits_signed(v->aux_int, 16)) {
      return six_bytes(opcode(v, 2), out(v), in(v, 0), v->aux_int << 8);
    }
    copy(out(v), in(v, 0));
    apply_immediate(v, out(v));
  }

  void halves(const Value* v) {
    for (const size_t i : {0, 1}) {
      const uint32_t half = v->aux_int >> (i == 0 ? 32 : 0);
      if (half != operand(v, 2)) with_immediate(opcode(v, i), out(v), half);
    }
  }

  void take_pair(const Value* v) {
    if (register_of(v) != no_register) copy(out(v), r0);
    if (f_.locations[v->id].second != no_register) copy(second_out(v), r1);
  }

  void multiply_wide(const Value* v) {
    copy(r1, in(v, 0));
    registers(mlgr, r0, in(v, 1));
    take_pair(v);
  }

  void divide(const Value* v) {
    if (opcode(v, 1) != dsgfr) load_constant(r0, 0);  // The top of the dividend.
    registers(opcode(v, 0), r1, in(v, 0));
    registers(opcode(v, 1), r0, in(v, 1));
    copy(out(v), operand(v, 2));
  }

  // The hardware traps if the quotient does not fit, so a division by -1 is done without it.
  void divide_signed(const Value* v) {
    const Label done = make_label();
    const unsigned result = operand(v, 0);
    if (v->aux_int == 0) {
      result == r0 ? load_constant(r0, 0) : registers(lcgr, r1, in(v, 0));
      branch_if({cgij, equal, static_cast<uint8_t>(in(v, 1)), 0xff, true}, done);
    }
    copy(r1, in(v, 0));
    registers(dsgr, r0, in(v, 1));
    bind(done);
    copy(out(v), result);
  }

  void add_with_carry(const Value* v) {
    six_bytes(alghsik, r0, in(v, 2), 0xffff00);  // Adding -1 carries unless the operand is 0.
    copy(r0, in(v, 0));
    registers(alcgr, r0, in(v, 1));
    load_constant(r1, 0);
    registers(alcgr, r1, r1);
    take_pair(v);
  }

  void subtract_with_borrow(const Value* v) {
    load_constant(r0, 0);
    registers(slgr, r0, in(v, 2));
    copy(r0, in(v, 0));
    registers(slbgr, r0, in(v, 1));
    registers(slbgr, r1, r1);
    registers(lcgr, r1, r1);
    take_pair(v);
  }

  void shift(const Value* v) {
    with_displacement(opcode(v), out(v), in(v, 0), v->arg_count() == 2 ? in(v, 1) : 0, v->aux_int);
  }

  void rotate_and_select(const Value* v) {
    six_bytes(opcode(v), out(v), in(v, v->arg_count() - 1), (v->aux_int & 0x3f3f3f) | operand(v, 1));
  }

  void leading_zeros(const Value* v) {
    registers(flogr, r0, in(v, 0));
    copy(out(v), r0);
  }

  void conditional_move(const Value* v) { registers(locgr, out(v), in(v, 1), v->aux_int); }

  void set_if(unsigned r, unsigned mask) {
    load_constant(r, 0);
    six_bytes(locghi, r, mask, 1 << 8);
  }
  void set(const Value* v) { set_if(out(v), v->aux_int); }

  // Floats.

  void float_constant(const Value* v) {
    if (v->aux_int == 0) return registers(lzdr, out(v), 0);
    load_constant(r0, v->aux_int << (64 - operand(v, 0)));
    registers(ldgr, out(v), r0);
  }

  void multiply_add(const Value* v) { registers(madbr, in(v, 1), in(v, 2), out(v)); }  // RRD has the result first.
  void round(const Value* v) { registers(fidbr, out(v), in(v, 0), v->aux_int); }
  void truncate(const Value* v) {
    constexpr unsigned toward_zero = 5;
    registers(opcode(v), out(v), in(v, 0), toward_zero);
  }
  void bits_to_float(const Value* v) { move_to_float(out(v), in(v, 0), operand(v, 0)); }
  void float_to_bits(const Value* v) { move_from_float(out(v), in(v, 0), operand(v, 0)); }

  // Memory.

  void load(const Value* v) {
    access(memory_opcodes(v), out(v), address_of(v, 0, v->aux_int), v->arg_count() == 3 ? in(v, 1) : no_index);
  }

  void store(const Value* v) {
    const size_t count = v->arg_count();
    access(memory_opcodes(v), in(v, count - 2), address_of(v, 0, v->aux_int), count == 4 ? in(v, 1) : no_index);
  }

  void load_op(const Value* v) { access(memory_opcodes(v), out(v), address_of(v, 1, v->aux_int)); }

  void store_immediate(const Value* v) {
    const Address address = within_reach(address_of(v, 0, static_cast<int32_t>(v->aux_int)), false);
    const int64_t value = v->aux_int >> 32;
    before_access();
    put(2, opcode(v) == mvi ? mvi << 8 | (value & 0xff) : opcode(v));
    put(2, address.base << 12 | address.offset);
    if (opcode(v) != mvi) put(2, value);
  }

  void relative(const Value* v) {
    to_symbol(opcode(v), v->arg_count() == 3 ? in(v, 1) : out(v), address_of(v, 0, 0).global, v->aux_int);
  }

  // With one pointer, the block is both operands.
  void characters(const Value* v) {
    put(2, opcode(v) << 8 | (v->aux_int - 1));
    put(2, in(v, 0) << 12);
    put(2, in(v, v->arg_count() - 2) << 12);
  }

  // Atomics. A result is written last, since it may share a register with an argument.

  void atomic_store(const Value* v) {
    constexpr unsigned serialize = 14;
    store(v);
    registers(bcr, serialize, 0);
  }

  void atomic_exchange(const Value* v) {
    const Label retry = make_label();
    with_displacement(opcode(v, 0), r0, no_index, in(v, 0), 0);
    bind(retry);
    with_displacement(opcode(v, 1), r0, in(v, 1), in(v, 0), 0);
    branch_if({.mask = unequal}, retry);
    copy(out(v), r0);
  }

  void atomic_modify(const Value* v) {
    with_displacement(opcode(v), r0, in(v, 1), in(v, 0), 0);
    if (v->type->is_tuple()) registers(agrk, out(v), r0, in(v, 1));
  }

  // Works on the word around the byte, with an operand that leaves the other bytes alone.
  void atomic_modify_byte(const Value* v) {
    constexpr uint32_t into_first_byte = 32 << 16 | 39 << 8 | 24, all_but_two_bits = (0x80 | 61) << 8;
    load_constant(r0, operand(v, 1));
    six_bytes(risbgn, r0, in(v, 1), into_first_byte);
    shift_by(sllg, r1, in(v, 0), 3);
    registers(lcgr, r1, r1);
    with_displacement(rll, r0, r0, r1, 0);
    six_bytes(risbgn, r1, in(v, 0), all_but_two_bits);
    with_displacement(opcode(v), r0, r0, r1, 0);
  }

  void compare_and_swap(const Value* v) {
    copy(r0, in(v, 1));
    with_displacement(opcode(v), r0, in(v, 2), in(v, 0), 0);
    set_if(out(v), equal);
  }
};

}  // namespace

void emit(const Function& f, MachineCode& code) { Encoder(f, code).emit_function(); }

// Both types of relocation count halfwords.
void relocate(uint32_t /*elf_type*/, uint8_t* field, uint64_t place, uint64_t value) {
  const auto distance = static_cast<int64_t>(value - place);
  if (distance % 2 != 0 || !fits_signed(distance, 33)) throw CompilerFault("an address is odd, or out of reach");
  write_integer(field, 4, true, distance / 2);
}

}  // namespace assay::s390x
