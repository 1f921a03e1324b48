// Reads a .ssa file. A first sweep finds the declarations, so that they can come in any order.
#include <fmt/core.h>

#include <set>

#include "backend/ir/text.h"
#include "backend/ir/text/function_reader.h"
#include "backend/ir/text/literal_reader.h"
#include "backend/ir/text/number_reader.h"
#include "backend/ir/verifier.h"
#include "backend/source/embedded.h"
#include "backend/target/target.h"

namespace assay {
namespace {

class ModuleReader {
 public:
  ModuleReader(Module& module, const SourceFile& file, std::span<const Target* const> targets, bool is_runtime)
      : module_(module),
        in_(file.text, {file.name, 1, 1}, true),
        types_(module, in_),
        literals_(module, in_, types_),
        targets_(targets.begin(), targets.end()),
        is_runtime_(is_runtime) {}

  void read() {
    find_declarations();
    types_.define_all();
    for (Declaration& declaration : declarations_) declare_symbol(declaration);
    for (const Declaration& declaration : declarations_) define_symbol(declaration);
    SourcePosition position = in_.position_of(0);
    size_t position_offset = 0;
    for (const size_t offset : runs_) {
      position = advance(position, in_.text().substr(position_offset), offset - position_offset);
      in_.seek(position_offset = offset);
      module_.runs.emplace_back(literals_.read_run()).position = position;
      in_.expect_line_end();
    }
  }

 private:
  struct Declaration {
    SymbolKind kind;
    size_t offset;  // Of what is still to be read.
    size_t body_end = 0;
    Symbol* symbol = nullptr;
  };

  // To the end of the line, or of the line that closes a brace.
  void skip_declaration() {
    const size_t start = in_.offset();
    const std::string_view line = in_.text().substr(start, in_.text().find('\n', start) - start);
    if (line.find('{') == std::string_view::npos) return in_.seek(start + line.size());
    for (int depth = 0; depth > 0 || (in_.peek() != '\n' && !in_.at_end());) {
      if (in_.at_end()) in_.fail_at(start, "a `{` is not closed");
      const char c = in_.peek();
      if (c == '"' || c == '`' || c == '\'') {
        in_.quoted();
      } else {
        depth += static_cast<int>(c == '{') - static_cast<int>(c == '}');
        in_.seek(in_.offset() + 1);
      }
    }
  }

  void find_declarations() {
    std::optional<size_t> function;  // The declaration that a line of a body would belong to.
    bool in_body = false;
    for (in_.skip_line_ends(); !in_.at_end(); in_.skip_line_ends()) {
      const size_t start = in_.offset();
      const std::string_view keyword = in_.word();
      if (keyword == "func") {
        function = declarations_.size();
        declarations_.push_back({SymbolKind::Function, in_.offset()});
      } else if (keyword == "var" || keyword == "const") {
        declarations_.push_back({keyword == "var" ? SymbolKind::Global : SymbolKind::ReadOnly, in_.offset()});
        if (in_body || keyword == "const") function.reset();
      } else if (keyword == "type" || keyword == "run" || keyword == "target" || keyword == "shuffle") {
        function.reset();
        if (keyword == "type") types_.declare();
        if (keyword == "run") runs_.push_back(in_.offset());
        if (keyword == "target") read_target();
        if (keyword == "shuffle") read_shuffle();
      } else {
        in_.seek(start);
        if (!function) in_.fail_expecting("type, var, const, func, run or target");
        declarations_.resize(*function + 1);  // The variables since the func line are its locals.
        in_.seek(declarations_.back().body_end = std::min(in_.text().find('\n', start), in_.text().size()));
        in_body = keyword != "stage" && keyword != "slot" && keyword != "arguments";  // Locals may follow these.
        continue;
      }
      in_body = false;
      skip_declaration();
    }
  }

  void read_target() {
    const size_t start = in_.offset();
    const std::string_view name = in_.expect_word("a target");
    try {
      module_.target = &find_target(name);
    } catch (const InputError& error) {
      in_.fail_at(start, error.what());
    }
    in_.expect_line_end();
    if (!targets_.empty() && std::ranges::count(targets_, module_.target) == 0) {
      in_.fail_at(start, fmt::format("this file is for {}, not for {}", name, targets_[0]->name()));
    }
    targets_ = {module_.target};
  }

  void read_shuffle() {
    if (module_.shuffle != 0) in_.fail("the file already has a shuffle");
    module_.shuffle = read_integer(in_, 64);
    in_.expect_line_end();
  }

  void declare_symbol(Declaration& declaration) {
    in_.seek(declaration.offset);
    const std::string name(in_.expect_word("a name"));
    if (module_.find(name) != nullptr) in_.fail_at(declaration.offset, fmt::format("{} is already declared", name));
    if (name.starts_with("runtime.") != is_runtime_)
      in_.fail_at(declaration.offset, "names that start with `runtime.` belong to the runtime");
    if (declaration.kind != SymbolKind::Function) {
      declaration.symbol = module_.add_symbol(declaration.kind, name, types_.read());
    } else {
      ParsedSignature signature = types_.read_signature();
      in_.expect_line_end();
      declaration.symbol = module_.add_symbol(declaration.kind, name, signature.type);
      std::set<std::string_view> names;
      for (std::string& parameter : signature.parameter_names) {
        if (parameter.empty() || parameter == "_") parameter = fmt::format("_{}", names.size());
        if (!names.insert(parameter).second)
          in_.fail_at(declaration.offset, fmt::format("{} has two parameters named {}", name, parameter));
      }
      if (declaration.body_end != 0) module_.define(declaration.symbol, signature.parameter_names);
    }
    declaration.symbol->in_runtime = is_runtime_;
    declaration.offset = in_.offset();
  }

  void define_symbol(const Declaration& declaration) {
    in_.seek(declaration.offset);
    if (declaration.kind != SymbolKind::Function) {
      if (in_.accept('=')) declaration.symbol->initial = literals_.read(declaration.symbol->type);
      in_.expect_line_end();
    } else if (Function* f = declaration.symbol->body) {
      if (module_.target != nullptr) f->bind(*module_.target);
      const std::vector<size_t> offsets = read_function_body(*f, in_, declaration.body_end, types_, !is_runtime_);
      if (f->blocks.empty()) in_.fail_at(declaration.offset, "the function has no blocks");
      if (const std::optional<CompilerFault> fault = find_fault_on_targets(*f)) {
        in_.fail_at(fault->value != nullptr ? offsets[fault->value->id] : declaration.offset, fault->what());
      }
      f->scratch.release();  // For the next function to use.
    }
  }

  std::optional<CompilerFault> find_fault_on_targets(const Function& f) const {
    if (targets_.empty()) return find_fault(f);
    for (const unsigned word_size : {8, 4}) {
      const auto target = std::ranges::find(targets_, word_size, [](const Target* t) { return t->machine.word_size; });
      if (target == targets_.end()) continue;
      std::optional<CompilerFault> fault = find_fault(f, word_size);
      if (!fault) continue;
      if (f.target() != nullptr || find_fault(f, 12 - word_size)) return fault;
      return CompilerFault(
          fmt::format("on {}, whose words have {} bits: {}", (*target)->name(), 8 * word_size, fault->what()),
          fault->value);
    }
    return std::nullopt;
  }

  Module& module_;
  Scanner in_;
  TypeReader types_;
  LiteralReader literals_;
  std::vector<const Target*> targets_;
  bool is_runtime_;
  std::vector<Declaration> declarations_;
  std::vector<size_t> runs_;
};

std::unique_ptr<Module> read_runtime() {
  auto module = std::make_unique<Module>();
  for (size_t kind = 0; kind < std::size(panic_names); ++kind) {
    Symbol* symbol = module->add_symbol(SymbolKind::Function, fmt::format("runtime.panic{}", panic_names[kind]),
                                        module->types.func_of({}, {}));
    symbol->in_runtime = true;
    symbol->panic = static_cast<PanicKind>(kind);
  }
  std::string text;  // As one file, so that routines can call each other.
  for (const SourceFile& file : backend_files("backend/runtime/", ".ssa")) (text += file.text) += '\n';
  ModuleReader(*module, {"backend/runtime/*.ssa", text}, {}, true).read();
  return module;
}

}  // namespace

std::unique_ptr<Module> parse_module(const SourceFile& file, std::span<const Target* const> targets) {
  auto module = std::make_unique<Module>();
  ModuleReader(*module, file, targets, false).read();
  return module;
}

Run parse_run(Module& module, const SourceFile& text) {
  Scanner in(text.text, {text.name, 1, 1}, false);
  TypeReader types(module, in);
  Run run = LiteralReader(module, in, types).read_run();
  in.expect_line_end();
  run.position = in.position_of(0);
  return run;
}

const Module& runtime_module() {
  static const std::unique_ptr<Module> module = read_runtime();
  return *module;
}

const Symbol* panic_function(PanicKind kind) { return runtime_module().symbols()[static_cast<size_t>(kind)]; }

}  // namespace assay
