// Reads a .ssa file. A first sweep finds the declarations, so that they can come in any order; then
// threads share out the bodies and the run lines.
#include "backend/ir/text/module_reader.h"

#include <fmt/core.h>

#include <atomic>
#include <mutex>
#include <set>

#include "backend/ir/text.h"
#include "backend/ir/text/function_reader.h"
#include "backend/ir/text/literal_reader.h"
#include "backend/ir/text/number_reader.h"
#include "backend/ir/verifier.h"
#include "backend/source/embedded.h"
#include "backend/source/threads.h"
#include "backend/target/target.h"

namespace assay {
namespace {

constexpr size_t bytes_for_a_thread = 64 << 10;
constexpr size_t items_at_a_time = 16;

bool may_end_or_nest(char c) {
  static constexpr auto table = [] {
    std::array<bool, 256> marks{};
    for (const char mark : std::string_view("{}\"`'/\n")) marks[mark] = true;
    return marks;
  }();
  return table[static_cast<uint8_t>(c)];
}

// One thread's place in the text.
struct TextCursor {
  TextCursor(Module& module, const Scanner& text, const TypeReader& defined)
      : in(text), types(defined, in), literals(module, in, types), position(in.position_of(0)) {}

  SourcePosition position_of(size_t later_offset) {
    position = advance(position, in.text().substr(position_offset), later_offset - position_offset);
    position_offset = later_offset;
    return position;
  }

  Scanner in;
  TypeReader types;
  LiteralReader literals;
  Module strings;  // Holds its functions' string constants, until the module can number them in the order of the text.
  SourcePosition position;
  size_t position_offset = 0;
};

class ModuleReader {
 public:
  ModuleReader(Module& module, const SourceFile& file, std::span<const Target* const> targets, bool is_runtime)
      : module_(module),
        in_(file.text, {file.name, 1, 1}, true),
        types_(module, in_),
        targets_(targets.begin(), targets.end()),
        is_runtime_(is_runtime) {}

  void read(unsigned jobs) {
    find_declarations();
    types_.define_all();
    for (Declaration& declaration : declarations_) declare_symbol(declaration);
    do cursors_.emplace_back(module_, in_, types_);
    while (cursors_.size() < std::min<size_t>(jobs, in_.text().size() / bytes_for_a_thread));

    share_out(declarations_.size(), [&](size_t i, TextCursor& cursor) { define_symbol(declarations_[i], cursor); });
    for (const Declaration& declaration : declarations_) {
      for (Value* value : declaration.strings) value->aux = module_.string_constant(value->symbol()->initial.text);
    }
    module_.runs.resize(runs_.size());
    share_out(runs_.size(), [&](size_t i, TextCursor& cursor) {
      cursor.in.seek(runs_[i]);
      module_.runs[i] = cursor.literals.read_run();
      module_.runs[i].position = cursor.position_of(runs_[i]);
      cursor.in.expect_line_end();
    });
  }

 private:
  struct Declaration {
    SymbolKind kind;
    size_t offset;  // Of what is still to be read.
    size_t body_end = 0;
    Symbol* symbol = nullptr;
    std::vector<Value*> strings;
  };

  // Each thread takes items in rising order. Raises the error of the earliest item that has one.
  void share_out(size_t count, const std::function<void(size_t, TextCursor&)>& read_item) {
    std::atomic<size_t> next = 0;
    std::mutex mutex;
    std::map<size_t, std::exception_ptr> errors;
    run_threads(cursors_.size(), [&](unsigned thread) {
      size_t item = 0;
      try {
        while ((item = next.fetch_add(items_at_a_time)) < count) {
          for (const size_t end = std::min(item + items_at_a_time, count); item < end; ++item)
            read_item(item, cursors_[thread]);
        }
      } catch (const InputError&) {
        next = count;
        const std::scoped_lock lock(mutex);
        errors[item] = std::current_exception();
      }
    });
    if (!errors.empty()) std::rethrow_exception(errors.begin()->second);
  }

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
        const std::string_view rest = in_.text().substr(in_.offset() + 1);
        in_.seek(in_.offset() + 1 +
                 (std::ranges::find_if(rest, [](char next) { return may_end_or_nest(next); }) - rest.begin()));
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

  void define_symbol(Declaration& declaration, TextCursor& cursor) const {
    Scanner& in = cursor.in;
    in.seek(declaration.offset);
    if (declaration.kind != SymbolKind::Function) {
      if (in.accept('=')) declaration.symbol->initial = cursor.literals.read(declaration.symbol->type);
      in.expect_line_end();
    } else if (Function* f = declaration.symbol->body) {
      if (module_.target != nullptr) f->bind(*module_.target);
      FunctionBody body = read_function_body(*f, in, declaration.body_end, cursor.types, cursor.strings);
      if (f->blocks.empty()) in.fail_at(declaration.offset, "the function has no blocks");
      if (const std::optional<CompilerFault> fault = find_fault_on_targets(*f)) {
        in.fail_at(fault->value != nullptr ? body.offsets[fault->value->id] : declaration.offset, fault->what());
      }
      declaration.strings = std::move(body.strings);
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
  std::vector<const Target*> targets_;
  bool is_runtime_;
  std::vector<Declaration> declarations_;
  std::vector<size_t> runs_;
  std::deque<TextCursor> cursors_;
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
  ModuleReader(*module, {"backend/runtime/*.ssa", text}, {}, true).read(1);
  return module;
}

}  // namespace

std::unique_ptr<Module> parse_module_on_threads(const SourceFile& file, std::span<const Target* const> targets,
                                                unsigned jobs) {
  auto module = std::make_unique<Module>();
  ModuleReader(*module, file, targets, false).read(jobs);
  return module;
}

std::unique_ptr<Module> parse_module(const SourceFile& file, std::span<const Target* const> targets) {
  return parse_module_on_threads(file, targets, 1);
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
