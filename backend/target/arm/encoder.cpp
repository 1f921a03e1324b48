// The forms that arm.ops names, and the moves, calls and branches that the emitter asks for.
#include "backend/target/arm/encoder.h"

#include <elf.h>

#include "backend/target/arm/instructions.h"

namespace assay::arm {
namespace {

// Instructions that always run, with their operand fields zero.
constexpr uint32_t bl = 0xeb000000, bx = 0xe12fff10, blx = 0xe12fff30, udf = 0xe7f000f0, dmb = 0xf57ff05b;
constexpr uint32_t asr_immediate = 0xe1a00040, asr_register = 0xe1a00050, ldrex = 0xe1900f9f, strex = 0xe1800f90;
constexpr uint32_t ldr = 0xe5100000, ldrb = 0xe5500000, ldrh = 0xe15000b0, ldrsb = 0xe15000d0, ldrsh = 0xe15000f0;
constexpr uint32_t str = 0xe5000000, strb = 0xe5400000, strh = 0xe14000b0, push = 0xe92d0000, pop = 0xe8bd0000;
constexpr uint32_t vldr = 0xed100a00, vstr = 0xed000a00;
constexpr uint32_t vpush = 0xed2d0b00, vpop = 0xecbd0b00, vmov = 0xeeb00b40, vmrs = 0xeef1fa10;
constexpr uint32_t vdup_high_half = 0xf3bc0c00, vsli_32 = 0xf3a00590, vcnt = 0xf3b00500, vpaddl = 0xf3b00280;

constexpr unsigned equal = 0, not_equal = 1, carry_set = 2, carry_clear = 3, always = 14;
constexpr unsigned conversion_temporary = 7;
constexpr unsigned first_stand_in = 16;  // As an argument, D(16+n) stands for the high half of Dn.

class Encoder final : public InstructionWriter {
 public:
  Encoder(const Function& f, MachineCode& code) : InstructionWriter(f, forms(f.ops()), code) {}

 private:
  static const FormTable& forms(const OpTable& ops) {
    // clang-format off
    static const FormTable table(ops, {
        ASSAY_FORM(plain), ASSAY_FORM(shifted), ASSAY_FORM(constant), ASSAY_FORM(address), ASSAY_FORM(add_immediate),
        ASSAY_FORM(immediate), ASSAY_FORM(extract_field), ASSAY_FORM(population_count), ASSAY_FORM(set),
        ASSAY_FORM(conditional_move), ASSAY_FORM(saturated_shift), ASSAY_FORM(float_constant),
        ASSAY_FORM(float_compare), ASSAY_FORM(integer_to_float), ASSAY_FORM(float_to_integer), ASSAY_FORM(load),
        ASSAY_FORM(store), ASSAY_FORM(load_indexed), ASSAY_FORM(store_indexed), ASSAY_FORM(atomic_load),
        ASSAY_FORM(atomic_store), ASSAY_FORM(atomic_exchange), ASSAY_FORM(atomic_modify),
        ASSAY_FORM(compare_and_swap)});
    // clang-format on
    return table;
  }

  void copy(unsigned to, unsigned from) { put_fields(mov, to, 0, from); }
  void set_if(unsigned condition, unsigned rd) {
    load_constant(rd, 0);
    put32(only_if(condition, mov | with_immediate | rd << 12 | 1));
  }

  void move(Register to, Register from, Type /*type*/) override {
    if (is_float(to) && is_float(from)) return put_fields(vmov, number(to), 0, number(from));
    if (is_float(to)) return put_fields(vmov_to_low_half, number(from), number(to), 0);
    if (is_float(from)) return put_fields(vmov_from_low_half, number(to), number(from), 0);
    from == abi_.static_base ? load_constant(number(to), 0) : copy(number(to), number(from));
  }

  void store_to_stack(Register from, int64_t offset, Type type) override {
    const int64_t size = size_of(type);
    const uint32_t integer = size == 4 ? str : size == 2 ? strh : strb;
    access(is_float(from) ? vstr | (size == 8 ? double_size : 0) : integer, number(from), {nullptr, sp, offset});
  }

  void load_from_stack(Register to, int64_t offset, Type type) override {
    const int64_t size = size_of(type);
    const uint32_t narrow = type->is_signed() ? (size == 2 ? ldrsh : ldrsb) : (size == 2 ? ldrh : ldrb);
    const uint32_t integer = size == 4 ? ldr : narrow;
    access(is_float(to) ? vldr | (size == 8 ? double_size : 0) : integer, number(to), {nullptr, sp, offset});
  }

  void adjust_stack(int64_t bytes) override { add_constant(sp, sp, bytes); }

  // One bit for each saved register of a bank, by its number. An odd count of integers leaves a gap above them.
  uint32_t saved_list(bool floats) const {
    uint32_t list = 0;
    frame_.for_each_saved(f_, [&](Register r, int64_t, Type) { list |= is_float(r) == floats ? 1U << number(r) : 0; });
    return list;
  }

  // Floats are pushed and popped in runs of neighbours. Returns the list without the run.
  uint32_t transfer_run(uint32_t instruction, uint32_t list, unsigned first, unsigned count) {
    put32(instruction | field(first, 12) | 2 * count);
    return list & ~(((1U << count) - 1) << first);
  }

  void prologue() override {
    for (uint32_t floats = saved_list(true); floats != 0;) {
      const unsigned count = std::countl_one(floats << std::countl_zero(floats));
      floats = transfer_run(vpush, floats, std::bit_width(floats) - count, count);
    }
    const uint32_t integers = saved_list(false);
    if (std::popcount(integers) % 2 != 0) adjust_stack(-4);
    if (integers != 0) put32(push | integers);
    if (frame_.body_bytes != 0) adjust_stack(-frame_.body_bytes);

    for (const Value* v : f_.entry()->values) {
      if (v->op != Op::ArgFloatReg || out(v) < first_stand_in) continue;
      put_fields(vdup_high_half, out(v), 0, out(v) - first_stand_in);
    }
  }

  void epilogue() override {
    if (frame_.body_bytes != 0) adjust_stack(frame_.body_bytes);
    const uint32_t integers = saved_list(false);
    const bool gap = std::popcount(integers) % 2 != 0;
    uint32_t floats = saved_list(true);
    if ((integers >> lr) != 0 && !gap && floats == 0) return put32(pop | (integers ^ 1 << lr ^ 1 << pc));
    if (integers != 0) put32(pop | integers);
    if (gap) adjust_stack(4);
    while (floats != 0) {
      const unsigned first = std::countr_zero(floats);
      floats = transfer_run(vpop, floats, first, std::countr_one(floats >> first));
    }
    return_to_caller(0);
  }

  void return_to_caller(int64_t frame_bytes) override {
    if (frame_bytes != 0) adjust_stack(frame_bytes);
    put32(bx | lr);
  }

  // The low half of the register holds a float32 argument too, so nothing is lost above it.
  void pass_odd_singles() {
    for (const Value* argument : current_value()->args()) {
      if (argument->type != types::float32 || out(argument) < first_stand_in) continue;
      put_fields(vsli_32, out(argument) - first_stand_in, 0, out(argument));
    }
  }

  void call(const Symbol* callee) override {
    pass_odd_singles();
    relocate_next(R_ARM_CALL, callee, -8);
    put32(bl);
  }

  void call_indirect(Register code_pointer) override {
    pass_odd_singles();
    put32(blx | number(code_pointer));
  }

  void probe(Register pointer) override {
    record_nil_check();
    access(ldrb, scratch, {nullptr, number(pointer), 0});
  }

  void trap() override { put32(udf); }
  void jump(Label to) override { branch_to(to, always); }
  void branch(const Value* terminator, bool when, Label to) override {
    branch_to(to, operand(terminator, 0) ^ (when ? 0 : 1));
  }

  // The program counter reads as two instructions on, where a row of branches starts.
  void jump_by_index(const Value* terminator, std::span<const Label> destinations) override {
    put_fields(add | 2 << 7, pc, pc, in(terminator, 0));
    trap();
    for (const Label destination : destinations) jump(destination);
  }

  // Integers.

  bool has_output(const Value* v, size_t i = 0) const { return f_.info(v).registers.outputs[i] != 0; }
  unsigned out_or_zero(const Value* v) const { return has_output(v) ? out(v) : 0; }

  void plain(const Value* v) {
    uint32_t instruction = operand(v, 0);
    size_t next = 1;
    if (has_output(v)) instruction |= field(out(v), operand(v, next++));
    if (has_output(v, 1)) instruction |= field(second_out(v), operand(v, next++));
    for (size_t i = 0; next < f_.info(v).encoding.operands.size(); ++i)
      instruction |= field(in(v, i), operand(v, next++));
    put32(instruction);
  }

  // Only a shift to the left can be by zero; with the others, that count has another meaning.
  void shifted(const Value* v) {
    const uint32_t shift = v->aux_int == 0 ? 0 : v->aux_int << 7 | operand(v, 1) << 5;
    put_fields(operand(v, 0) | shift, out_or_zero(v), v->arg_count() == 2 ? in(v, 0) : 0, in(v, v->arg_count() - 1));
  }

  void constant(const Value* v) { load_constant(out(v), v->aux_int); }
  void address(const Value* v) { load_address(out(v), address_of(v, 0, v->aux_int)); }
  void add_immediate(const Value* v) { add_constant(out(v), in(v, 0), v->aux_int); }
  void immediate(const Value* v) { combine_with_constant(operand(v, 0), out_or_zero(v), in(v, 0), v->aux_int); }
  void set(const Value* v) { set_if(operand(v, 0), out(v)); }

  void extract_field(const Value* v) {
    put_fields(operand(v, 0) | ((v->aux_int >> 8) - 1) << 16 | (v->aux_int & 0xff) << 7, out(v), 0, in(v, 0));
  }

  void conditional_move(const Value* v) {
    put_fields(only_if(v->aux_int, operand(v, 0)), out(v), 0, v->arg_count() == 3 ? in(v, 1) : 0);
  }

  void saturated_shift(const Value* v) {
    put_fields(only_if(carry_set, asr_immediate | 31 << 7), out(v), 0, in(v, 0));
    put_fields(only_if(carry_clear, asr_register | in(v, 1) << 8), out(v), 0, in(v, 0));
  }

  // Only the vector unit counts bits. It counts them in each byte, and then adds neighbours twice.
  void population_count(const Value* v) {
    put_fields(vmov_to_low_half, in(v, 0), float_scratch, 0);
    for (const uint32_t step : {vcnt, vpaddl, vpaddl | 1 << 18}) put_fields(step, float_scratch, 0, float_scratch);
    put_fields(vmov_from_low_half, out(v), float_scratch, 0);
  }

  // Floats.

  void float_constant(const Value* v) { load_float_constant(out(v), operand(v, 0), v->aux_int); }

  void float_compare(const Value* v) {
    plain(v);
    put32(vmrs);
  }

  void integer_to_float(const Value* v) {
    put_fields(vmov_to_low_half, in(v, 0), out(v), 0);
    put_fields(operand(v, 0), out(v), 0, out(v));
  }

  void float_to_integer(const Value* v) {
    put_fields(operand(v, 0), conversion_temporary, 0, in(v, 0));
    put_fields(vmov_from_low_half, out(v), conversion_temporary, 0);
  }

  // Memory.

  void load(const Value* v) { access(operand(v, 0), out(v), address_of(v, 0, v->aux_int)); }
  void store(const Value* v) { access(operand(v, 0), in(v, 1), address_of(v, 0, v->aux_int)); }
  void load_indexed(const Value* v) { access_indexed(operand(v, 0), out(v), in(v, 0), in(v, 1), v->aux_int); }
  void store_indexed(const Value* v) { access_indexed(operand(v, 0), in(v, 2), in(v, 0), in(v, 1), v->aux_int); }

  // Atomics. A result is written last, since it may share a register with an argument.

  void fenced(const Value* v, unsigned r) {
    put32(dmb);
    access(operand(v, 0), r, {nullptr, in(v, 0), 0});
    put32(dmb);
  }
  void atomic_load(const Value* v) { fenced(v, out(v)); }
  void atomic_store(const Value* v) { fenced(v, in(v, 1)); }

  // Loads into `scratch`, and stores the register that `compute` returns, until no other store has come between.
  // It ends with the flags saying "equal".
  template <class Compute>
  void exclusive(const Value* v, Compute&& compute) {
    const Label retry = make_label();
    put32(dmb);
    bind(retry);
    put_fields(ldrex | operand(v, 0), scratch, in(v, 0), 0);
    put_fields(strex | operand(v, 0), lr, in(v, 0), compute());
    combine_with_constant(cmp, 0, lr, 0);
    branch_to(retry, not_equal);
  }

  void atomic_exchange(const Value* v) {
    exclusive(v, [&] { return in(v, 1); });
    put32(dmb);
    copy(out(v), scratch);
  }

  void atomic_modify(const Value* v) {
    exclusive(v, [&] {
      put_fields(operand(v, 1), scratch, scratch, in(v, 1));
      return scratch;
    });
    put32(dmb);
    if (has_output(v)) copy(out(v), scratch);
  }

  void compare_and_swap(const Value* v) {
    const Label done = make_label();
    exclusive(v, [&] {
      put_fields(cmp, 0, scratch, in(v, 1));
      branch_to(done, not_equal);
      return in(v, 2);
    });
    bind(done);
    put32(dmb);
    set_if(equal, out(v));
  }
};

}  // namespace

void emit(const Function& f, MachineCode& code) { Encoder(f, code).emit_function(); }

}  // namespace assay::arm
