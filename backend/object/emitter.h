// Walks an allocated function in layout order, and asks its target to encode each part. A target's encoder derives
// from Emitter, and has a member function for each form that its op table names in `emit(...)`.
#pragma once

#include "backend/object/assembler.h"
#include "backend/object/frame.h"

namespace assay {

class Emitter;

// Each op's form, looked up once for the whole table.
class FormTable {
 public:
  using Encode = void (Emitter::*)(const Value* v);
  struct Form {
    template <class Encoder>
    Form(std::string_view form_name, void (Encoder::*member)(const Value*))
        : name(form_name), encode(static_cast<Encode>(member)) {}
    std::string_view name;
    Encode encode;
  };

  // Raises InputError if a machine op names no form, or one that is not among these. Blocks need none.
  FormTable(const OpTable& ops, std::initializer_list<Form> forms);

  Encode operator[](Op op) const { return by_op_[static_cast<size_t>(op)]; }

 private:
  std::vector<Encode> by_op_;
};

// A row of a FormTable, inside a class named Encoder.
#define ASSAY_FORM(name) {#name, &Encoder::name}

class Emitter : public Assembler {
 public:
  Emitter(const Function& f, const FormTable& forms, MachineCode& code);

  void emit_function();

 protected:
  // The next four may use only registers that are never allocated, and the first three must keep the flags.
  // `from` may be the stack pointer, or SB, which reads as 0.
  virtual void move(Register to, Register from, Type type) = 0;
  // At an offset from the stack pointer, aligned to the type's size. A load extends as the type says.
  virtual void store_to_stack(Register from, int64_t offset, Type type) = 0;
  virtual void load_from_stack(Register to, int64_t offset, Type type) = 0;
  virtual void adjust_stack(int64_t bytes) = 0;            // Never 0.
  virtual void return_to_caller(int64_t frame_bytes) = 0;  // Pops that many bytes, from 0 to 1024, and returns.
  virtual void call(const Symbol* callee) = 0;
  virtual void call_indirect(Register code_pointer) = 0;
  // Reads a byte at the pointer, with record_nil_check() before the instruction that does.
  virtual void probe(Register pointer) = 0;
  virtual void trap() = 0;
  virtual void jump(Label to) = 0;
  // Goes to the label if the meaning of the two-way terminator is `when`.
  virtual void branch(const Value* terminator, bool when, Label to) = 0;
  virtual void jump_by_index(const Value* terminator, std::span<const Label> destinations) = 0;

  // By default these are made of adjust_stack, store_to_stack, load_from_stack and return_to_caller.
  virtual void prologue();
  virtual void epilogue();  // It returns.
  // Their part that moves the saved registers, whose area is at that offset from the stack pointer.
  virtual void transfer_saved_registers(int64_t offset, bool saving);

  // The form of a faults_on_nil op calls this just before the instruction that touches memory, which may be standing
  // in for a nil check.
  void before_access() {
    if (access_checks_nil_) record_nil_check();
    access_checks_nil_ = false;
  }
  const Value* current_value() const { return block_->values[index_]; }  // Not during a terminator.
  // Whether an instruction put now is known to be free to overwrite the flags.
  bool flags_are_dead() const;

  // Hardware numbers.
  unsigned number(Register r) const { return registers_[r].number; }
  unsigned in(const Value* v, size_t arg) const { return number(register_of(v->arg(arg))); }
  unsigned out(const Value* v) const { return number(register_of(v)); }
  unsigned second_out(const Value* v) const { return number(f_.locations[v->id].second); }

  Register register_of(const Value* v) const { return f_.locations[v->id].reg; }
  bool is_float(Register r) const { return registers_[r].bank == RegisterBank::Float; }
  int64_t size_of(Type type) const { return type->size(f_.word_size()); }
  // The numbers after the form's name in `emit(...)`.
  int64_t operand(const Value* v, size_t i) const { return f_.info(v).encoding.operands[i]; }

  // What {sym} and an offset add to argument `base`: a global that needs a relocation, if any, and a displacement.
  struct Address {
    const Symbol* global;  // If set, the base is SB.
    unsigned base;         // A hardware number; meaningless with a global.
    int64_t offset;
  };
  Address address_of(const Value* v, size_t base, int64_t offset) const;

  const Function& f_;
  const Abi& abi_;
  const Frame frame_;

 private:
  void emit_value(const Value* v);
  void emit_terminator(const Block* block, const Block* next);
  void emit_jump(const Block* to, const Block* next);
  const Value* access_standing_for(const Value* nil_check) const;
  int64_t first_adjustment() const;
  Label label_of(const Block* block) const { return block_labels_[block->id]; }

  const FormTable& forms_;
  const std::span<const RegisterInfo> registers_;
  const std::span<Label> block_labels_;
  const Block* block_ = nullptr;  // The value being encoded is block_->values[index_].
  size_t index_ = 0;
  const Value* checking_access_ = nullptr;  // A later value that stands for a nil check.
  bool access_checks_nil_ = false;
};

}  // namespace assay
