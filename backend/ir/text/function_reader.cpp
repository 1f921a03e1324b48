// Reads a function's body. Values and blocks may be used before they are written, so uses are linked at the end.
#include "backend/ir/text/function_reader.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <utility>

#include "backend/ir/text/literal_reader.h"
#include "backend/ir/text/number_reader.h"
#include "backend/source/name_map.h"

namespace assay {
namespace {

constexpr size_t usual_bytes_in_line = 28, usual_values_in_block = 8;
constexpr uint32_t max_label = 1'000'000'000;

// The 7 of v7.
std::optional<uint64_t> accept_label(Scanner& in, char letter) {
  return in.peek() == letter ? in.accept_decimal(1, max_label) : std::nullopt;
}

// Labels are nearly always small enough to index an array.
template <class T>
class LabelTable {
 public:
  LabelTable(Arena& arena, size_t small_count) : small_(arena.array<T*>(small_count)) {}
  T*& operator[](uint32_t label) { return label < small_.size() ? small_[label] : large_[label]; }

 private:
  std::span<T*> small_;
  absl::flat_hash_map<uint32_t, T*> large_;
};

class FunctionReader {
 public:
  FunctionReader(Function& f, Scanner& in, size_t end, TypeReader& types) : f_(f), in_(in), end_(end), types_(types) {
    stack_symbols_.reserve(f.stack_symbol_count());
    for (size_t i = 0; i < f.stack_symbol_count(); ++i) stack_symbols_[f.stack_symbol(i)->name] = f.stack_symbol(i);
  }

  FunctionBody read() {
    offsets_.reserve(likely_lines_);
    arguments_.reserve(2 * likely_lines_);
    for (in_.skip_line_ends(); in_.offset() < end_; in_.skip_line_ends()) {
      read_line();
      in_.expect_line_end();
    }
    expect_terminated();
    link_arguments();
    link_edges();
    if (f_.stage == Stage::Allocated) f_.locations.resize(f_.value_limit());
    return {std::move(offsets_), std::move(strings_)};
  }

 private:
  // A mention of a value or a block.
  struct Use {
    Value* user;  // The terminator, for a mention of a block.
    uint32_t label;
    size_t offset;
  };

  void read_line() {
    Position position = read_position();
    const size_t start = in_.offset();
    if (!in_.at_word()) in_.fail_expecting("a block, a value or a terminator");
    if (const auto label = accept_label(in_, 'b')) return read_block_header(*label, start);
    if (f_.blocks.empty()) return read_declaration(in_.word(), start);
    if (block_ == nullptr) in_.fail_at(start, "expected a block label: the block above has ended");
    if (const auto label = accept_label(in_, 'v')) {
      if (in_.peek() == '(') position = read_position();
      return read_value(*label, position, start);
    }
    read_terminator(position);
  }

  void read_declaration(std::string_view keyword, size_t start) {
    if (keyword == "stage") {
      const auto* found = std::ranges::find(stage_names, in_.peek_word());
      if (found == std::end(stage_names)) in_.fail_expecting("source, expanded, lowered, scheduled or allocated");
      f_.stage = static_cast<Stage>(found - stage_names);
      if (f_.stage != Stage::Source && f_.target() == nullptr) in_.fail("this stage needs a `target` line in the file");
      in_.word();
    } else if (keyword == "part") {
      const uint32_t part = read_variable();
      if (!in_.accept_word("of")) in_.fail_expecting("`of`");
      const uint32_t whole = read_variable();
      if (!in_.accept_word("at")) in_.fail_expecting("`at`");
      for (auto outer = static_cast<int32_t>(whole); outer >= 0; outer = f_.variables[outer].whole) {
        if (outer == static_cast<int32_t>(part)) in_.fail_at(start, "a variable cannot be a part of itself");
      }
      f_.variables[part].whole = static_cast<int32_t>(whole);
      f_.variables[part].offset = read_count(in_, TypeTable::max_size, "an offset");
    } else {
      const auto* found =
          std::ranges::find_if(stack_symbol_keywords, [&](const auto& row) { return row.second == keyword; });
      if (found == std::end(stack_symbol_keywords)) in_.fail_at(start, "expected a block label, such as `b1:`");
      const std::string_view name = in_.expect_word("a name");
      const Symbol* symbol = f_.add_stack_symbol(found->first, name, types_.read());
      if (!stack_symbols_.emplace(name, symbol).second) in_.fail_at(start, fmt::format("{} is already declared", name));
    }
  }

  Position read_position() {
    Position position;
    if (!in_.accept('(')) return position;
    position.statement = in_.accept('+');
    in_.accept('-');
    if (!in_.accept('?')) position.line = read_count(in_, INT32_MAX, "a line number");
    in_.expect(')');
    return position;
  }

  void read_labels(char letter, Value* user, ArenaVector<Use>& uses) {
    while (in_.at_word()) {
      const size_t start = in_.offset();
      const auto label = accept_label(in_, letter);
      if (!label) in_.fail_expecting(letter == 'v' ? "a value, such as v1" : "a block, such as b1");
      uses.push_back({user, static_cast<uint32_t>(*label), start});
    }
  }

  void expect_terminated() {
    if (block_ != nullptr)
      in_.fail_at(offsets_[block_->terminator->id], fmt::format("b{} has no terminator", block_->label));
  }

  void note_offset(const Value* value, size_t offset) {
    if (value->id == offsets_.size()) offsets_.emplace_back();
    offsets_[value->id] = offset;
  }

  void read_block_header(uint32_t label, size_t start) {
    expect_terminated();
    in_.expect(':');
    block_ = f_.add_block();
    block_->label = label;
    block_->values.reserve(usual_values_in_block);
    f_.reserve_labels(0, label);
    note_offset(block_->terminator, start);
    if (std::exchange(blocks_[label], block_) != nullptr)
      in_.fail_at(start, fmt::format("b{} is defined twice", label));
    if (in_.accept("<-")) read_labels('b', block_->terminator, predecessors_);
  }

  // Of ops that share a name, the one that takes as many arguments as the line has.
  Op read_op(bool is_block) {
    const size_t start = in_.offset();
    const std::string_view name = in_.expect_word("an op");
    Op chosen = Op::Invalid;
    for (const Op op : f_.ops().find(name)) {
      if (f_.ops()[op].is_block != is_block) continue;
      if (chosen == Op::Invalid || f_.ops()[op].parameters.size() == count_arguments()) chosen = op;
    }
    if (chosen == Op::Invalid)
      in_.fail_at(start, fmt::format("unknown {} `{:.60}`", is_block ? "block kind" : "op", name));
    return chosen;
  }

  size_t count_arguments() {
    size_t count = 0;
    const std::string_view rest = in_.text().substr(in_.offset());
    for (Scanner line(rest.substr(0, rest.find('\n')), {}, true); !line.at_end();) {
      if (accept_label(line, 'v')) {
        ++count;
      } else if (line.word().empty()) {
        line.seek(line.offset() + 1);
      }
    }
    return count;
  }

  void read_value(uint32_t label, Position position, size_t start) {
    in_.expect('=');
    const Op op = read_op(false);
    const OpInfo& info = f_.ops()[op];
    if (!in_.accept('<')) in_.fail_expecting("the value's type, in < and >");
    Type type = types_.read_value_type();
    in_.expect('>');
    if (info.results.size() == 1 && info.results[0] == Operand::Tuple && !type->is_tuple()) {
      type = f_.types().tuple_of(std::array{type});
    }
    Value* value = block_->add(op, type, {}, 0, nullptr, position);
    value->label = label;
    f_.reserve_labels(label, 0);
    note_offset(value, start);
    if (std::exchange(values_[label], value) != nullptr) in_.fail_at(start, fmt::format("v{} is defined twice", label));
    read_operands(value);
    if (in_.accept(':')) read_location(value);
    if (!in_.accept('(')) return;
    do f_.namings.push_back({read_variable(), value});
    while (in_.accept(','));
    in_.expect(')');
  }

  void read_terminator(Position position) {
    Value* terminator = block_->terminator;
    note_offset(terminator, in_.offset());
    terminator->op = read_op(true);
    terminator->position = position;
    read_operands(terminator);
    if (in_.accept("->")) read_labels('b', terminator, successors_);
    if (in_.accept("(likely)")) block_->likelihood = Likelihood::Likely;
    if (in_.accept("(unlikely)")) block_->likelihood = Likelihood::Unlikely;
    block_ = nullptr;
  }

  void read_operands(Value* value) {
    const OpInfo& info = f_.info(value);
    while (in_.peek() == '[' || in_.peek() == '{') {
      if (in_.peek() == '[' ? !info.aux_int : info.aux == AuxKind::None) {
        in_.fail(fmt::format("{} takes no {}", info.name, in_.peek() == '[' ? "[auxint]" : "{aux}"));
      }
      if (in_.accept('[')) {
        value->aux_int = read_aux_int(info.aux_int->operand);
        in_.expect(']');
      } else {
        if (value->aux != nullptr) in_.fail(fmt::format("{} has a second {{aux}}", info.name));
        in_.expect('{');
        value->aux = read_aux(info.aux);
        in_.expect('}');
      }
    }
    if (info.aux == AuxKind::String && value->aux == nullptr) value->aux = string_for("");
    read_labels('v', value, arguments_);
  }

  int64_t read_aux_int(Operand operand) {
    const unsigned bits = operand_bits(operand, 8);
    switch (operand) {
      case Operand::Bool: return read_bool(in_);
      case Operand::PanicKind: return static_cast<int64_t>(read_panic_kind(in_));
      case Operand::Float32:
      case Operand::Float64: return sign_extend(static_cast<int64_t>(read_float(in_, bits)), bits / 8);
      default: return read_integer(in_, bits);
    }
  }

  const Symbol* string_for(std::string_view bytes) {
    return strings_.emplace_back(f_.module->future_string_constant(bytes));
  }

  const void* read_aux(AuxKind kind) {
    if (kind == AuxKind::Type) return types_.read();
    if (kind == AuxKind::String || in_.peek() == '"') return string_for(read_string(in_));
    if (!in_.accept("AuxCall{")) return read_symbol();
    const Symbol* callee = read_symbol();
    in_.expect('}');
    return callee;
  }

  const Symbol* read_symbol() {
    const size_t start = in_.offset();
    const std::string_view name = in_.expect_word("a name");
    if (const auto found = stack_symbols_.find(name); found != stack_symbols_.end()) return found->second;
    const Symbol* symbol = f_.module->find(name);
    if (symbol == nullptr && !f_.symbol->in_runtime && name.starts_with("runtime."))
      symbol = runtime_module().find(name);
    if (symbol == nullptr)
      in_.fail_at(start, fmt::format("`{:.60}` is not a parameter, local, global or function", name));
    return symbol;
  }

  Register read_register() {
    if (in_.accept_word("_")) return no_register;
    const Register found = f_.ops().find_register(in_.peek_word());
    if (found == no_register) in_.fail_expecting("a register");
    in_.word();
    return found;
  }

  void read_location(const Value* value) {
    if (f_.stage != Stage::Allocated) in_.fail("only a function at `stage allocated` has locations");
    f_.locations.resize(f_.value_limit());
    Location& location = f_.locations[value->id];
    if (in_.accept('<')) {
      location.reg = read_register();
      in_.expect(',');
      location.second = read_register();
      in_.expect('>');
    } else if (f_.ops().find_register(in_.peek_word()) != no_register) {
      location.reg = read_register();
    } else {
      location.slot = read_symbol();
    }
  }

  uint32_t read_variable() {
    const std::string_view name = in_.expect_word("a variable's name");
    in_.expect('[');
    const Type type = types_.read();
    in_.expect(']');
    const auto [entry, is_new] = variables_.emplace(std::pair(name, type), f_.variables.size());
    if (is_new) f_.variables.push_back({std::string(name), type});
    return entry->second;
  }

  template <class T>
  T* find_label(LabelTable<T>& table, const Use& use, char letter) {
    T* found = table[use.label];
    if (found == nullptr) in_.fail_at(use.offset, fmt::format("{}{} is not defined", letter, use.label));
    return found;
  }

  void link_arguments() {
    for (const Use& use : arguments_) use.user->add_arg(find_label(values_, use, 'v'));
    if (f_.stage != Stage::Source) return;
    f_.for_each_value([](Value* value) {
      if (value->aux != nullptr) return;
      if (value->op == Op::Store && value->arg_count() == 3) value->aux = value->arg(1)->type;
      if (value->op == Op::Zero || value->op == Op::Move) value->aux = types::uint8;
    });
  }

  // A block's written predecessors give the order of its edges, and so of its phis' arguments.
  void link_edges() {
    for (const Use& use : successors_) use.user->block->add_edge_to(find_label(blocks_, use, 'b'));
    for (auto first = predecessors_.begin(); first != predecessors_.end();) {
      Block* block = first->user->block;
      const auto last =
          std::find_if(first, predecessors_.end(), [&](const Use& use) { return use.user->block != block; });
      if (std::equal(first, last, block->predecessors.begin(), block->predecessors.end(),
                     [](const Use& use, const Edge& edge) { return use.label == edge.block->label; })) {
        first = last;
        continue;
      }
      std::multimap<const Block*, Edge> edges;
      for (const Edge& edge : block->predecessors) edges.emplace(edge.block, edge);
      for (uint32_t index = 0; first != last; ++first, ++index) {
        const Block* from = find_label(blocks_, *first, 'b');
        const auto found = edges.lower_bound(from);
        if (found == edges.end() || found->first != from) {
          in_.fail_at(first->offset, fmt::format("b{} has no such edge to b{}", first->label, block->label));
        }
        const Edge edge = block->predecessors[index] = found->second;
        edge.block->successors[edge.index].index = index;
        edges.erase(found);
      }
      if (!edges.empty()) {
        in_.fail_at(last[-1].offset, fmt::format("b{} is missing from the predecessors of b{}",
                                                 edges.begin()->first->label, block->label));
      }
    }
  }

  Function& f_;
  Scanner& in_;
  const size_t end_;
  const size_t likely_lines_ = (end_ - std::min(end_, in_.offset())) / usual_bytes_in_line;
  TypeReader& types_;
  Block* block_ = nullptr;  // Null between a terminator and the next label.
  LabelTable<Value> values_{f_.scratch, 2 * likely_lines_};
  LabelTable<Block> blocks_{f_.scratch, likely_lines_ / 2};
  NameMap<const Symbol*> stack_symbols_;
  absl::flat_hash_map<std::pair<std::string_view, Type>, uint32_t> variables_;
  ArenaVector<Use> arguments_{&f_.scratch}, successors_{&f_.scratch}, predecessors_{&f_.scratch};
  std::vector<size_t> offsets_;
  std::vector<const Symbol*> strings_;
};

}  // namespace

FunctionBody read_function_body(Function& f, Scanner& in, size_t end, TypeReader& types) {
  return FunctionReader(f, in, end, types).read();
}

}  // namespace assay
