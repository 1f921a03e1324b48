// The forms that arm64.ops names, and the moves, calls and branches that the emitter asks for.
#include "backend/target/arm64/encoder.h"

#include <elf.h>

#include "backend/target/arm64/instructions.h"

namespace assay::arm64 {
namespace {

// Instructions with their operand fields zero. A load or a store has the logarithm of its size in its top two bits.
constexpr uint32_t bl = 0x94000000, br = 0xd61f0000, blr = 0xd63f0000, ret = 0xd65f03c0, udf = 0;
constexpr uint32_t ubfm = 0xd3400000, cset = 0x9a9f07e0, ldaxr = 0x085ffc00, stlxr = 0x0800fc00;
constexpr uint32_t stur = 0x38000000, ldur = 0x38400000, ldur_signed = 0x38800000, float_bank = 1 << 26;
constexpr uint32_t stur_q = 0x3c800000, ldur_q = 0x3cc00000, movi_zero = 0x6f00e400, cnt = 0x0e205800,
                   addv = 0x0e31b800;
constexpr uint32_t fmov = 0x1e604000, fmov_from_integer = 0x9e670000, fmov_to_integer = 0x9e660000;
constexpr unsigned equal = 0, not_equal = 1;

struct BitField {
  explicit BitField(int64_t aux_int) : lsb(aux_int >> 8), width(aux_int & 0xff) {}
  unsigned lsb, width;
};

class Encoder final : public InstructionWriter {
 public:
  Encoder(const Function& f, MachineCode& code) : InstructionWriter(f, forms(f.ops()), code) {}

 private:
  static const FormTable& forms(const OpTable& ops) {
    // clang-format off
    static const FormTable table(ops, {
        ASSAY_FORM(plain), ASSAY_FORM(with_aux), ASSAY_FORM(shifted), ASSAY_FORM(constant), ASSAY_FORM(address),
        ASSAY_FORM(add_immediate), ASSAY_FORM(logical_immediate), ASSAY_FORM(compare_immediate), ASSAY_FORM(rotate),
        ASSAY_FORM(shift_left), ASSAY_FORM(extract_field), ASSAY_FORM(insert_field), ASSAY_FORM(population_count),
        ASSAY_FORM(set), ASSAY_FORM(float_constant), ASSAY_FORM(load), ASSAY_FORM(store), ASSAY_FORM(load_indexed),
        ASSAY_FORM(store_indexed), ASSAY_FORM(zero_block), ASSAY_FORM(move_block), ASSAY_FORM(atomic_exchange),
        ASSAY_FORM(atomic_modify), ASSAY_FORM(compare_and_swap)});
    // clang-format on
    return table;
  }

  void copy(unsigned to, unsigned from) { put_fields(orr, to, zero, from); }
  void set_if(unsigned condition, unsigned rd) { put32(cset | (condition ^ 1) << 12 | rd); }

  void move(Register to, Register from, Type /*type*/) override {
    if (is_float(to)) return put_fields(is_float(from) ? fmov : fmov_from_integer, number(to), number(from));
    if (is_float(from)) return put_fields(fmov_to_integer, number(to), number(from));
    if (from == abi_.stack_pointer) return add_constant(number(to), sp, 0);
    copy(number(to), from == abi_.static_base ? zero : number(from));
  }

  void access_stack(uint32_t instruction, Register r, int64_t offset, Type type) {
    const uint32_t log_size = std::countr_zero<uint64_t>(size_of(type));
    access(instruction | log_size << 30 | (is_float(r) ? float_bank : 0), number(r), {nullptr, sp, offset});
  }
  void store_to_stack(Register from, int64_t offset, Type type) override { access_stack(stur, from, offset, type); }
  void load_from_stack(Register to, int64_t offset, Type type) override {
    access_stack(type->is_signed() && size_of(type) < 8 ? ldur_signed : ldur, to, offset, type);
  }

  void adjust_stack(int64_t bytes) override { add_constant(sp, sp, bytes); }

  // Saved registers go in pairs where two neighbours are of one bank.
  struct SavedPair {
    Register first, second;
    int64_t offset;
  };

  std::span<SavedPair> saved_pairs() const {
    const std::span<SavedPair> pairs = f_.scratch.array<SavedPair>(std::popcount(frame_.saved));
    size_t count = 0;
    frame_.for_each_saved(f_, [&](Register r, int64_t offset, Type /*type*/) {
      if (count != 0 && pairs[count - 1].second == no_register && is_float(pairs[count - 1].first) == is_float(r)) {
        pairs[count - 1].second = r;
      } else {
        pairs[count++] = {r, no_register, offset};
      }
    });
    return pairs.first(count);
  }

  // The lowest pair also moves the stack pointer: down before it is stored, and up after it is loaded.
  void transfer(const SavedPair& pair, bool loads) {
    const bool lowest = pair.offset == 0;
    const int64_t offset = !lowest ? pair.offset : loads ? frame_.save_bytes : -frame_.save_bytes;
    const uint32_t indexing = loads ? 1 : 3;
    uint32_t instruction = (loads ? 1 << 22 : 0) | (is_float(pair.first) ? float_bank : 0);
    if (pair.second == no_register) {
      instruction |= stur | 3U << 30 | (offset & 0x1ff) << 12 | (lowest ? indexing : 0) << 10;
    } else {
      instruction |= (is_float(pair.first) ? 0x68000000 : 0xa8000000) | (lowest ? indexing : 2) << 23 |
                     (offset / 8 & 0x7f) << 15 | number(pair.second) << 10;
    }
    put_fields(instruction, number(pair.first), sp);
  }

  void prologue() override {
    for (const SavedPair& pair : saved_pairs()) transfer(pair, false);
    if (frame_.body_bytes != 0) adjust_stack(-frame_.body_bytes);
  }

  void epilogue() override {
    if (frame_.body_bytes != 0) adjust_stack(frame_.body_bytes);
    const std::span<SavedPair> pairs = saved_pairs();
    for (size_t i = pairs.size(); i-- > 0;) transfer(pairs[i], true);
    return_to_caller(0);
  }

  void return_to_caller(int64_t frame_bytes) override {
    if (frame_bytes != 0) adjust_stack(frame_bytes);
    put32(ret);
  }

  void call(const Symbol* callee) override {
    relocate_next(R_AARCH64_CALL26, callee, 0);
    put32(bl);
  }
  void call_indirect(Register code_pointer) override { put_fields(blr, 0, number(code_pointer)); }

  void probe(Register pointer) override {
    record_nil_check();
    put_fields(ldur, scratch, number(pointer));
  }

  void trap() override { put32(udf); }
  void jump(Label to) override { branch_to(to, b); }

  // The table gives a condition's number, or an instruction that tests a register or the bit that the auxint names.
  void branch(const Value* terminator, bool when, Label to) override {
    const uint32_t bit = terminator->aux_int;
    const uint32_t rest =
        terminator->arg(0)->type->is_flags() ? b_if : (bit >> 5) << 31 | (bit & 31) << 19 | in(terminator, 0);
    const uint32_t instruction = operand(terminator, 0) | rest;
    branch_to(to, when ? instruction : reversed(instruction));
  }

  void jump_by_index(const Value* terminator, std::span<const Label> destinations) override {
    load_address(scratch, jump_table(4, destinations));
    access_indexed(ldur_signed | 2U << 30, second_scratch, scratch, in(terminator, 0), true);
    put_fields(add, scratch, scratch, second_scratch);
    put_fields(br, 0, scratch);
  }

  // Single instructions.

  // The result is at bit 0, and the table's numbers from `first` on say where the arguments are.
  void place_registers(const Value* v, uint32_t instruction, size_t first) {
    const size_t count = f_.info(v).encoding.operands.size();
    for (size_t i = first; i < count; ++i) instruction |= in(v, i - first) << operand(v, i);
    put32(instruction | out_or(v, 0));
  }
  unsigned out_or(const Value* v, unsigned none) const { return f_.info(v).registers.outputs[0] != 0 ? out(v) : none; }
  unsigned last_in(const Value* v) const { return in(v, v->arg_count() - 1); }

  void plain(const Value* v) { place_registers(v, operand(v, 0), 1); }
  void with_aux(const Value* v) { place_registers(v, operand(v, 0) | v->aux_int << operand(v, 1), 2); }
  void shifted(const Value* v) {
    put_fields(operand(v, 0) | operand(v, 1) << 22 | v->aux_int << 10, out_or(v, zero),
               v->arg_count() == 2 ? in(v, 0) : zero, last_in(v));
  }
  void rotate(const Value* v) { put_fields(operand(v, 0) | v->aux_int << 10, out(v), in(v, 0), in(v, 0)); }
  void set(const Value* v) { set_if(operand(v, 0), out(v)); }

  void move_field(const Value* v, uint32_t instruction, unsigned rotation, unsigned top_bit) {
    put_fields(instruction | (rotation & 63) << 16 | top_bit << 10, out(v), last_in(v));
  }
  void shift_left(const Value* v) { move_field(v, ubfm, -v->aux_int, 63 - v->aux_int); }
  void extract_field(const Value* v) {
    const BitField field(v->aux_int);
    move_field(v, operand(v, 0), field.lsb, field.lsb + field.width - 1);
  }
  void insert_field(const Value* v) {
    const BitField field(v->aux_int);
    move_field(v, operand(v, 0), -field.lsb, field.width - 1);
  }

  // Constants.

  void constant(const Value* v) { load_constant(out(v), v->aux_int); }
  void float_constant(const Value* v) { load_float_constant(out(v), operand(v, 0), v->aux_int); }
  void address(const Value* v) { load_address(out(v), address_of(v, 0, v->aux_int)); }
  void add_immediate(const Value* v) { add_constant(out(v), in(v, 0), v->aux_int); }
  void logical_immediate(const Value* v) {
    combine_with_constant(operand(v, 0), out_or(v, zero), in(v, 0), v->aux_int);
  }
  void compare_immediate(const Value* v) { compare_with_constant(operand(v, 0), in(v, 0), v->aux_int); }

  // Only the vector unit counts bits, and it counts them in each byte.
  void population_count(const Value* v) {
    put_fields(fmov_from_integer, float_scratch, in(v, 0));
    put_fields(cnt, float_scratch, float_scratch);
    put_fields(addv, float_scratch, float_scratch);
    put_fields(fmov_to_integer, out(v), float_scratch);
  }

  // Memory.

  void load(const Value* v) { access(operand(v, 0), out(v), address_of(v, 0, v->aux_int)); }
  void store(const Value* v) {
    access(operand(v, 0), v->arg_count() == 3 ? in(v, 1) : zero, address_of(v, 0, v->aux_int));
  }
  void load_indexed(const Value* v) { access_indexed(operand(v, 0), out(v), in(v, 0), in(v, 1), operand(v, 1)); }
  void store_indexed(const Value* v) { access_indexed(operand(v, 0), in(v, 2), in(v, 0), in(v, 1), operand(v, 1)); }

  // Sixteen bytes at a time; the last piece may overlap the one before.
  void store_block(const Value* v, bool loads) {
    for (int64_t done = 0; done < v->aux_int; done += 16) {
      const uint32_t offset = std::min(done, v->aux_int - 16) << 12;
      if (loads) put_fields(ldur_q | offset, float_scratch, in(v, 1));
      put_fields(stur_q | offset, float_scratch, in(v, 0));
    }
  }
  void move_block(const Value* v) { store_block(v, true); }
  void zero_block(const Value* v) {
    put32(movi_zero | float_scratch);
    store_block(v, false);
  }

  // Atomics. A result is written last, since it may share a register with an argument.

  // Loads into `scratch`, and stores the register that `compute` returns, until no other store has come between.
  template <class Compute>
  void exclusive(const Value* v, Compute&& compute) {
    const uint32_t size = operand(v, 0) << 30;
    const Label retry = make_label();
    bind(retry);
    put_fields(ldaxr | size, scratch, in(v, 0));
    put_fields(stlxr | size, compute(), in(v, 0), second_scratch);
    branch_to(retry, cbnz_w | second_scratch);
  }

  void atomic_exchange(const Value* v) {
    exclusive(v, [&] { return in(v, 1); });
    copy(out(v), scratch);
  }

  void atomic_modify(const Value* v) {
    exclusive(v, [&] {
      put_fields(operand(v, 1), scratch, scratch, in(v, 1));
      return scratch;
    });
    if (v->type->is_tuple()) copy(out(v), scratch);
  }

  void compare_and_swap(const Value* v) {
    const Label done = make_label();
    exclusive(v, [&] {
      put_fields(operand(v, 1), zero, scratch, in(v, 1));
      branch_to(done, b_if | not_equal);
      return in(v, 2);
    });
    bind(done);
    set_if(equal, out(v));
  }
};

}  // namespace

void emit(const Function& f, MachineCode& code) { Encoder(f, code).emit_function(); }

}  // namespace assay::arm64
