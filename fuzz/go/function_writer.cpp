// Writes a function's signature, variables and control flow.
#include "fuzz/go/function_writer.h"

#include <fmt/core.h>

#include "fuzz/go/value_writer.h"
#include "oracle/interp/block_order.h"

namespace assay {
namespace {

class FunctionWriter {
 public:
  FunctionWriter(const Function& f, GoNames& names) : f_(f), names_(names), values_(f, names) {}

  void write(std::string& out) {
    // First all the statements, since how a variable is declared depends on where it is read.
    const std::span<Block* const> postorder = f_.postorder();
    std::vector<std::vector<GoStatement>> statements(f_.block_limit());
    BlockOrder order;
    order.start(f_);
    for (const Block* block : postorder) {
      values_.enter(block);
      std::vector<GoStatement>& list = statements[block->id];
      for (const Value* v : order.of(*block)) values_.write(v, list);
      write_terminator(*block, list);
    }

    for (size_t i = f_.signature()->fields.size(); i < f_.stack_symbol_count(); ++i) {
      const Symbol* local = f_.stack_symbol(i);
      declarations_ += fmt::format("\tvar {0} {1}; _ = &{0}\n", names_.symbol(local), names_.type(local->type));
    }
    std::string body;
    for (size_t i = postorder.size(); i-- != 0;) write_block(*postorder[i], statements[postorder[i]->id], body);
    out += fmt::format("\n//go:noinline\nfunc {}{} {{\n{}{}}}\n", names_.symbol(f_.symbol), signature(), declarations_,
                       body);
  }

 private:
  std::string signature() {
    std::string parameters, results;
    for (size_t i = 0; i < f_.signature()->fields.size(); ++i) {
      const Symbol* parameter = f_.stack_symbol(i);
      parameters += fmt::format("{}{} {}", i == 0 ? "" : ", ", names_.symbol(parameter), names_.type(parameter->type));
    }
    for (const Field& result : f_.signature()->results)
      results += (results.empty() ? "" : ", ") + names_.type(result.type);
    return fmt::format("({}) ({})", parameters, results);
  }

  // Assigns the phis of the successor, all at once, and goes there.
  std::string take_edge(const Block& block, size_t successor) {
    const auto [to, index] = block.successors[successor];
    std::string targets, sources;
    for (const Value* phi : phis_of(*to)) {
      targets += (targets.empty() ? "" : ", ") + ValueWriter::variable(phi);
      sources += (sources.empty() ? "" : ", ") + values_.read(phi->arg(index), phi->type);
    }
    return fmt::format("{}goto b{}", targets.empty() ? "" : targets + " = " + sources + "; ", to->label);
  }

  const std::vector<const Value*>& phis_of(const Block& block) {
    const auto [entry, is_new] = phis_.try_emplace(&block);
    for (size_t i = 0; is_new && i < block.values.size(); ++i) {
      const Value* v = block.values[i];
      if (v->op == Op::Phi && !v->type->is_memory()) entry->second.push_back(v);
    }
    return entry->second;
  }

  void write_terminator(const Block& block, std::vector<GoStatement>& list) {
    const auto add = [&](std::string text) { list.push_back({nullptr, std::move(text)}); };
    switch (block.kind()) {
      case Op::If: {
        const std::string condition = values_.read(block.control(), types::bool_);
        add(fmt::format("if {} {{ {} }}", condition, take_edge(block, 0)));
        return add(take_edge(block, 1));
      }
      case Op::First: add(fmt::format("if false {{ {} }}", take_edge(block, 1))); return add(take_edge(block, 0));
      case Op::JumpTable:
        add(fmt::format("switch {} {{", values_.read(block.control(), types::uintptr)));
        for (size_t i = 0; i < block.successors.size(); ++i) {
          const bool last = i + 1 == block.successors.size();
          add(fmt::format("{}: {}", last ? "default" : fmt::format("case {}", i), take_edge(block, i)));
        }
        return add("}");
      case Op::Ret: {
        const Value* tuple = block.control();
        while (tuple->op == Op::Copy) tuple = tuple->arg(0);
        std::string text = "return";
        const std::span<const Field> results = f_.signature()->results;
        for (size_t i = 0; i < results.size(); ++i)
          text += (i == 0 ? " " : ", ") + values_.read(tuple->arg(i), results[i].type);
        return add(text);
      }
      case Op::Exit:
        if (list.empty() || !list.back().text.starts_with("panic(")) add("panic(\"unreachable\")");
        return;
      default: return add(take_edge(block, 0));
    }
  }

  // A goto may not jump over a declaration, so a variable is declared at the top unless only its own block reads it.
  // Returns the left side of its assignment.
  std::string declare(const Value* v) {
    const bool at_top = v->op == Op::Phi || v->op == Op::CondSelect || values_.is_read_in_other_blocks(v);
    const std::vector<Type> types = ValueWriter::variable_types(v);
    std::string targets;
    bool declares = false;
    for (size_t i = 0; i < types.size(); ++i) {
      const std::string name = ValueWriter::variable(v, i);
      const bool read = values_.is_read(name);
      if (at_top)
        declarations_ += fmt::format("\tvar {} {}{}\n", name, names_.type(types[i]), read ? "" : "; _ = " + name);
      targets += (i == 0 ? "" : ", ") + (at_top || read ? name : "_");
      declares |= read && !at_top;
    }
    return targets + (declares ? " := " : " = ");
  }

  void write_block(const Block& block, std::span<const GoStatement> statements, std::string& body) {
    for (const Value* phi : phis_of(block)) declare(phi);
    body += &block == f_.entry() ? "\t{\n" : fmt::format("b{}:\n\t{{\n", block.label);
    for (const GoStatement& statement : statements) {
      body += "\t\t" + (statement.defines != nullptr ? declare(statement.defines) : "") + statement.text + "\n";
    }
    body += "\t}\n";
  }

  const Function& f_;
  GoNames& names_;
  ValueWriter values_;
  absl::flat_hash_map<const Block*, std::vector<const Value*>> phis_;
  std::string declarations_;
};

}  // namespace

void write_go_function(const Function& f, GoNames& names, std::string& out) {
  if (f.stage != Stage::Source || f.target() != nullptr) {
    throw InputError(
        fmt::format("{}: only a function that is the same on every target can be written in Go", f.symbol->name));
  }
  FunctionWriter(f, names).write(out);
}

}  // namespace assay
