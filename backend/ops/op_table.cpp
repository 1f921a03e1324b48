// Reads op tables, and finds ops and registers by name.
#include "backend/ops/op_table.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <fmt/core.h>

#include <algorithm>

#include "backend/ops/families.h"
#include "backend/source/embedded.h"
#include "backend/source/name_map.h"
#include "backend/source/scanner.h"

namespace assay {
namespace {

// Each in the order of its enum.
constexpr std::string_view operand_names[] = {"bool",   "int8",      "int16",  "int32", "int64",   "uint8",   "uint16",
                                              "uint32", "uint64",    "word",   "uword", "integer", "float32", "float64",
                                              "ptr",    "mem",       "flags",  "panic", "any",     "complex", "string",
                                              "slice",  "interface", "struct", "array", "tuple"};
constexpr std::string_view aux_names[] = {"", "sym", "type", "string"};
constexpr std::string_view structure_names[] = {
    "",      "copy",           "make",  "part",          "zero",         "choose",        "load",
    "store", "string",         "phi",   "argument",      "entry_memory", "stack_pointer", "nil_check",
    "call",  "result_address", "panic", "write_barrier", "control"};
constexpr std::string_view bank_names[] = {"integer", "float"};

constexpr std::pair<std::string_view, bool OpInfo::*> flag_properties[] = {{"commutative", &OpInfo::commutative},
                                                                           {"effect", &OpInfo::has_effect},
                                                                           {"pseudo", &OpInfo::pseudo},
                                                                           {"rematerialize", &OpInfo::rematerialize},
                                                                           {"clobbers_flags", &OpInfo::clobbers_flags},
                                                                           {"faults_on_nil", &OpInfo::faults_on_nil}};

template <class Enum>
std::optional<Enum> accept_name(Scanner& in, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, in.peek_word());
  if (found == names.end() || found->empty()) return std::nullopt;
  in.word();
  return static_cast<Enum>(found - names.begin());
}

template <class Enum>
Enum expect_name(Scanner& in, std::span<const std::string_view> names, std::string_view what) {
  const std::optional<Enum> found = accept_name<Enum>(in, names);
  if (!found) in.fail_expecting(what);
  return *found;
}

Operand read_operand(Scanner& in) { return expect_name<Operand>(in, operand_names, "an operand type"); }

int64_t read_number(Scanner& in) {
  const bool negative = in.accept('-');
  const size_t start = in.offset();
  const std::string digits(in.expect_word("a number"));
  const bool binary = digits.starts_with("0b");
  char* end = nullptr;
  const uint64_t value = std::strtoull(digits.c_str() + (binary ? 2 : 0), &end, binary ? 2 : 0);
  if (*end != '\0') in.fail_at(start, fmt::format("`{}` is not a number", digits));
  return static_cast<int64_t>(negative ? 0 - value : value);
}

bool have_one_signature(const OpInfo& x, const OpInfo& y) {
  const auto shape = [](const OpInfo& op) {
    return std::tuple(op.is_block, op.parameters.size(), op.results.size(), op.aux,
                      op.aux_int ? op.aux_int->operand : Operand::Any);
  };
  return shape(x) == shape(y);
}

bool takes_register(Operand operand) { return operand != Operand::Mem && operand != Operand::Flags; }

}  // namespace

std::string_view operand_name(Operand operand) { return operand_names[static_cast<size_t>(operand)]; }

unsigned operand_bits(Operand operand, unsigned word_size) {
  using enum Operand;
  switch (operand) {
    case Bool: return 1;
    case Int8:
    case UInt8:
    case PanicKind: return 8;
    case Int16:
    case UInt16: return 16;
    case Int32:
    case UInt32:
    case Float32: return 32;
    case Int64:
    case UInt64:
    case Float64:
    case Integer:
    case Flags: return 64;
    case Word:
    case UWord:
    case Ptr: return 8 * word_size;
    default: return 0;
  }
}

struct OpTable::Index {
  NameMap<absl::InlinedVector<Op, 2>> ops;
  absl::flat_hash_map<std::string, RegisterMask> classes;  // Each register is a class too.
};

// Adds one entry to a table.
class OpTableReader {
 public:
  OpTableReader(OpTable& table, const SourceText& entry)
      : table_(table), entry_(entry), in_(entry.text, entry.position, false) {}

  void read() {
    const std::string_view keyword = in_.word();
    if (keyword == "op" || keyword == "block") {
      read_op(keyword == "block");
    } else if (keyword == "pseudo") {
      read_pseudo();
    } else if (keyword == "registers") {
      read_registers();
    } else if (keyword == "class") {
      const std::string name(in_.expect_word("a class name"));
      in_.expect('=');
      const RegisterMask mask = table_.register_mask(in_.rest(), entry_.position);
      table_.index_->classes[name] = mask;
    } else if (keyword == "func" || keyword == "type" || keyword == "const") {
      table_.declarations_.push_back(entry_);
    } else {
      in_.fail_at(0, "expected op, block, pseudo, registers, class, for, set, func, type or const");
    }
  }

 private:
  void read_op(bool is_block) {
    OpInfo& op = table_.own_ops_.emplace_back();
    op.name = in_.expect_word("a name");
    op.position = entry_.position;
    op.is_block = is_block;
    read_signature(op);
    read_properties(op);
    if (in_.accept('=') || in_.peek() == '{') {
      op.meaning.body = located(in_.rest());
    } else if (!in_.at_end()) {
      in_.fail_expecting("a property or a meaning");
    }
    if (op.meaning.body.text.empty() == (op.structure == Structure::None)) {
      in_.fail_at(0, fmt::format("{} needs either a meaning or is(...)", op.name));
    }
    auto& namesakes = table_.index_->ops[op.name];
    for (const Op other : namesakes) {
      if (table_[other].position.file == op.position.file && have_one_signature(table_[other], op)) {
        in_.fail_at(0, fmt::format("{} is already defined, at {}", op.name, to_string(table_[other].position)));
      }
    }
    namesakes.push_back(static_cast<Op>(table_.ops_.size()));
    table_.ops_.push_back(&op);
  }

  void read_pseudo() {
    const std::span<const Op> found = table_.find(in_.peek_word());
    if (found.empty() || !table_[found[0]].pseudo) in_.fail_expecting("the name of a pseudo-op");
    in_.word();
    OpInfo& op = table_.own_ops_.emplace_back(table_[found[0]]);
    read_properties(op);
    if (!in_.at_end()) in_.fail_expecting("a property");
    table_.ops_[static_cast<size_t>(found[0])] = &op;
  }

  void read_signature(OpInfo& op) {
    if (in_.accept('[')) {
      const std::string name(in_.expect_word("a name"));
      op.aux_int = Parameter{name, read_operand(in_)};
      in_.expect(']');
    }
    if (in_.accept('{')) {
      op.aux_name = in_.expect_word("a name");
      op.aux = expect_name<AuxKind>(in_, aux_names, "sym, type or string");
      in_.expect('}');
    }
    in_.expect('(');
    for (size_t typed = 0; !in_.accept(')'); in_.accept(',')) {
      op.parameters.push_back({std::string(in_.expect_word("a parameter")), Operand::Any});
      if (in_.peek() == ',') continue;
      op.variadic = in_.accept("...");
      const Operand operand = read_operand(in_);
      for (; typed < op.parameters.size(); ++typed) op.parameters[typed].operand = operand;
    }
    if (in_.accept('(')) {
      for (; !in_.accept(')'); in_.accept(',')) op.results.push_back(read_operand(in_));
    } else if (const auto result = accept_name<Operand>(in_, operand_names)) {
      op.results.push_back(*result);
    }
  }

  void read_properties(OpInfo& op) {
    while (!in_.peek_word().empty()) {
      const size_t start = in_.offset();
      const std::string_view name = in_.word();
      const auto* flag = std::ranges::find_if(flag_properties, [&](const auto& row) { return row.first == name; });
      if (flag != std::end(flag_properties)) {
        op.*flag->second = true;
      } else if (name == "result_in_arg0") {
        op.registers.result_in_arg0 = true;
      } else if (name == "result_not_in_args") {
        op.registers.result_not_in_args = true;
      } else if (!in_.accept('(') || !read_property_with_arguments(op, name)) {
        in_.fail_at(start, fmt::format("unknown property `{}`", name));
      }
    }
  }

  bool read_property_with_arguments(OpInfo& op, std::string_view name) {
    if (name == "requires") {
      op.meaning.precondition = located(in_.until_closed('(', ')'));
      op.has_precondition = true;
    } else if (name == "specified") {
      op.meaning.specified = located(in_.until_closed('(', ')'));
    } else if (name == "clobbers") {
      op.registers.clobbers = table_.register_mask(in_.until_closed('(', ')'), entry_.position);
    } else if (name == "is") {
      op.structure = expect_name<Structure>(in_, structure_names, "a structure");
      if (in_.peek() != ')') op.structure_index = static_cast<int>(read_number(in_));
      in_.expect(')');
    } else if (name == "successors") {
      op.successors = in_.accept_word("many") ? OpInfo::many_successors : static_cast<int>(read_number(in_));
      in_.expect(')');
    } else if (name == "emit") {
      op.encoding = {std::string(in_.expect_word("a form")), {}};
      while (!in_.accept(')')) op.encoding.operands.push_back(read_number(in_));
    } else if (name == "regs") {
      read_constraints(op);
    } else {
      return false;
    }
    return true;
  }

  // A pseudo-op's may be left out, since a target need not place all its operands.
  void read_constraints(OpInfo& op) {
    const auto read_class = [&](Operand operand, std::span<RegisterMask> masks, size_t index) {
      if (!takes_register(operand) || (op.pseudo && in_.peek_word().empty())) return;
      if (index >= masks.size()) in_.fail("too many operands in registers");
      masks[index] = table_.register_mask(in_.expect_word("a register class"), entry_.position);
    };
    for (size_t i = 0; i < op.parameters.size(); ++i) read_class(op.parameters[i].operand, op.registers.inputs, i);
    in_.accept("->");
    for (size_t i = 0; i < op.results.size(); ++i) read_class(op.results[i], op.registers.outputs, i);
    in_.expect(')');
  }

  void read_registers() {
    const auto bank = expect_name<RegisterBank>(in_, bank_names, "integer or float");
    for (int64_t number = 0; !in_.at_end(); ++number) {
      const std::string name(in_.expect_word("a register"));
      if (in_.accept('=')) number = read_number(in_);
      if (name == "_") continue;
      if (table_.registers_.size() == 64) in_.fail("a table may have at most 64 registers");
      table_.index_->classes[name] = mask_of(static_cast<Register>(table_.registers_.size()));
      table_.registers_.push_back({name, bank, static_cast<uint8_t>(number)});
    }
  }

  SourceText located(std::string_view piece) const {
    return {std::string(piece), in_.position_of(piece.data() - entry_.text.data())};
  }

  OpTable& table_;
  const SourceText& entry_;
  Scanner in_;
};

OpTable::OpTable(const OpTable* base, std::span<const SourceFile> files) : index_(std::make_unique<Index>()) {
  if (base != nullptr) {
    ops_ = base->ops_;
    registers_ = base->registers_;
    declarations_ = base->declarations_;
    *index_ = *base->index_;
  }
  for (const SourceFile& file : files) {
    for (const SourceText& entry : expand_families(file)) OpTableReader(*this, entry).read();
  }
}

OpTable::~OpTable() = default;

std::span<const Op> OpTable::find(std::string_view name) const {
  const auto found = index_->ops.find(name);
  if (found == index_->ops.end()) return {};
  return {found->second.data(), found->second.size()};
}

Register OpTable::find_register(std::string_view name) const {
  const auto found = std::ranges::find(registers_, name, &RegisterInfo::name);
  return found == registers_.end() ? no_register : static_cast<Register>(found - registers_.begin());
}

RegisterMask OpTable::register_mask(std::string_view names, const SourcePosition& position) const {
  RegisterMask mask = 0;
  for (Scanner in(names, position, false); !in.at_end();) {
    const bool remove = in.accept('-');
    const std::string name(in.expect_word("a register or a class"));
    const auto found = index_->classes.find(name);
    if (found == index_->classes.end()) throw InputError(position, fmt::format("unknown register or class `{}`", name));
    mask = remove ? mask & ~found->second : mask | found->second;
  }
  return mask;
}

const OpTable& generic_ops() {
  static const OpTable table(nullptr, backend_files("backend/ops/generic.ops"));
  return table;
}

}  // namespace assay
