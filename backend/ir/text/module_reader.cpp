// Reads a .ssa file from its outline. Threads share out the symbols, then the initial values, the bodies and the run
// lines. Where a file has several errors, that raised is the first that one thread would meet in the symbols, else in
// the initial values and bodies together, else in the run lines.
#include "backend/ir/text/module_reader.h"

#include <fmt/core.h>

#include "backend/ir/text.h"
#include "backend/ir/text/function_reader.h"
#include "backend/ir/text/literal_reader.h"
#include "backend/ir/text/number_reader.h"
#include "backend/ir/text/outline.h"
#include "backend/ir/verifier.h"
#include "backend/source/embedded.h"
#include "backend/source/name_map.h"
#include "backend/source/threads.h"
#include "backend/target/target.h"

namespace assay {
namespace {

constexpr size_t bytes_for_a_thread = 64 << 10;
constexpr size_t lines_at_a_time = 64;

// One thread's place in the text.
struct alignas(64) TextCursor {
  TextCursor(Module& module, const Scanner& text, const TypeReader& defined)
      : in(text), types(defined, in), literals(module, in, types) {}

  Scanner in;
  TypeReader types;
  LiteralReader literals;
  Function body;  // For a visitor.
};

class ModuleReader {
 public:
  ModuleReader(Module& module, const SourceFile& file, std::span<const Target* const> targets, bool is_runtime,
               ModuleVisitor* visitor = nullptr)
      : module_(module),
        file_name_(file.name),
        in_(file.text, {file.name, 1, 1}, true),
        types_(module, in_),
        targets_(targets.begin(), targets.end()),
        is_runtime_(is_runtime),
        visitor_(visitor) {}

  void read(unsigned jobs) {
    if (in_.text().size() > SourceStore::max_file_bytes) in_.fail("the text is larger than the limit of 1 GiB");
    const size_t threads = std::max<size_t>(std::min<size_t>(jobs, in_.text().size() / bytes_for_a_thread), 1);
    outline_ = find_outline(in_, threads);
    read_directives();
    while (cursors_.size() < threads) cursors_.emplace_back(module_, in_, types_);
    declare_symbols();
    read_initial_values();
    if (visitor_ != nullptr) visitor_->before_bodies(module_, threads);
    read_bodies();
    read_runs();
  }

 private:
  using Item = Outline::Item;
  using Keyword = Outline::Keyword;

  struct NewSymbol {
    std::unique_ptr<Symbol> symbol;
    std::unique_ptr<Function> body;
  };

  template <class Read>
  void for_each(size_t count, size_t batch, const Read& read_item) {
    share_out(count, batch, cursors_.size(), [&](size_t i, unsigned thread) { read_item(i, cursors_[thread]); });
  }

  void read_directives() {
    for (const Item& item : outline_.directives) {
      in_.seek(item.offset);
      if (item.keyword == Keyword::Type) types_.declare();
      if (item.keyword == Keyword::Target) read_target();
      if (item.keyword == Keyword::Shuffle) read_shuffle();
    }
    if (outline_.error) std::rethrow_exception(outline_.error);
    types_.define_all();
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

  void declare_symbols() {
    std::vector<NewSymbol> made(outline_.symbols.size());
    rests_.resize(made.size());
    std::exception_ptr error;
    try {
      for_each(made.size(), lines_at_a_time, [&](size_t i, TextCursor& cursor) {
        made[i] = read_symbol(outline_.symbols[i], cursor);
        rests_[i] = cursor.in.offset();
      });
    } catch (const InputError&) {
      error = std::current_exception();
    }
    module_.reserve_symbols(made.size());
    for (size_t i = 0; i < made.size(); ++i) {
      if (made[i].symbol && module_.adopt(std::move(made[i].symbol), std::move(made[i].body))) continue;
      in_.seek(outline_.symbols[i].offset);
      if (module_.find(in_.peek_word()) != nullptr) in_.fail(fmt::format("{} is already declared", in_.peek_word()));
      std::rethrow_exception(error);
    }
  }

  NewSymbol read_symbol(const Item& item, TextCursor& cursor) const {
    Scanner& in = cursor.in;
    in.seek(item.offset);
    const std::string_view name = in.expect_word("a name");
    if (name.starts_with("runtime.") != is_runtime_)
      in.fail_at(item.offset, "names that start with `runtime.` belong to the runtime");
    NewSymbol made{std::make_unique<Symbol>()};
    Symbol& symbol = *made.symbol;
    symbol.name = name;
    symbol.in_runtime = is_runtime_;
    symbol.line = item.line;
    if (item.keyword != Keyword::Func) {
      symbol.kind = item.keyword == Keyword::Var ? SymbolKind::Global : SymbolKind::ReadOnly;
      symbol.type = cursor.types.read();
      return made;
    }
    ParsedSignature signature = cursor.types.read_signature();
    in.expect_line_end();
    symbol.kind = SymbolKind::Function;
    symbol.type = signature.type;
    NameSet names;
    names.reserve(signature.parameter_names.size());
    for (std::string& parameter : signature.parameter_names) {
      if (parameter.empty() || parameter == "_") parameter = fmt::format("_{}", names.size());
      if (!names.insert(parameter).second)
        in.fail_at(item.offset, fmt::format("{} has two parameters named {}", name, parameter));
    }
    if (item.body_end == 0) return made;
    made.body = std::make_unique<Function>();
    symbol.body = made.body.get();
    symbol.body->reset(module_, &symbol, signature.parameter_names);
    if (module_.target != nullptr) symbol.body->bind(*module_.target);
    return made;
  }

  // The runtime has symbols of its own before those of its text.
  Symbol& symbol_of(size_t item) const { return *const_cast<Symbol*>(module_.symbols()[first_symbol_ + item]); }

  // A visitor may need any of them for any body.
  void read_initial_values() try {
    for_each(rests_.size(), lines_at_a_time, [&](size_t i, TextCursor& cursor) { read_initial_value(i, cursor); });
  } catch (const InputError&) {
    for (size_t i = 0; i < rests_.size(); ++i) {  // An earlier body may be wrong too.
      read_initial_value(i, cursors_[0]);
      if (Function* f = symbol_of(i).body) read_body(i, *f, cursors_[0]);
    }
    throw;
  }

  void read_initial_value(size_t item, TextCursor& cursor) const {
    if (outline_.symbols[item].keyword == Keyword::Func) return;
    cursor.in.seek(rests_[item]);
    if (cursor.in.accept('=')) symbol_of(item).initial = cursor.literals.read(symbol_of(item).type);
    cursor.in.expect_line_end();
  }

  void read_bodies() {
    const std::span<Function* const> functions = module_.functions();
    std::vector<std::vector<const Symbol*>> strings(functions.size());
    share_out(functions.size(), 1, cursors_.size(), [&](size_t i, unsigned thread) {
      TextCursor& cursor = cursors_[thread];
      Function& f = visitor_ != nullptr ? cursor.body : *functions[i];
      if (visitor_ != nullptr) f.copy_from(*functions[i]);
      strings[i] = read_body(f.symbol->index - first_symbol_, f, cursor);
      if (visitor_ != nullptr) return visitor_->visit_body(i, f, thread);
      f.scratch.release();  // For the next function to use.
    });
    for (const std::vector<const Symbol*>& of_function : strings) {
      for (const Symbol* string : of_function) module_.string_constant(string->initial.text);
    }
  }

  std::vector<const Symbol*> read_body(size_t item, Function& f, TextCursor& cursor) const {
    Scanner& in = cursor.in;
    in.seek(rests_[item]);
    FunctionBody body = read_function_body(f, in, outline_.symbols[item].body_end, cursor.types);
    if (f.blocks.empty()) in.fail_at(rests_[item], "the function has no blocks");
    if (const std::optional<CompilerFault> fault = find_fault_on_targets(f))
      in.fail_at(fault->value != nullptr ? body.offsets[fault->value->id] : rests_[item], fault->what());
    return std::move(body.strings);
  }

  void read_runs() {
    if (visitor_ == nullptr || visitor_->wants_runs) module_.runs.resize(outline_.runs.size());
    for_each(1 + outline_.runs.size(), lines_at_a_time, [&](size_t job, TextCursor& cursor) {
      if (job != 0) return read_run(job - 1, cursor);
      if (visitor_ != nullptr) visitor_->after_bodies(module_);
    });
  }

  void read_run(size_t index, TextCursor& cursor) const {
    const Item& item = outline_.runs[index];
    cursor.in.seek(item.offset);
    Run run = cursor.literals.read_run();
    run.position = {file_name_, item.line, item.column};
    cursor.in.expect_line_end();
    if (!module_.runs.empty()) module_.runs[index] = std::move(run);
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
  const size_t first_symbol_ = module_.symbols().size();
  std::string_view file_name_;
  Scanner in_;
  TypeReader types_;
  std::vector<const Target*> targets_;
  bool is_runtime_;
  ModuleVisitor* visitor_;
  Outline outline_;
  std::vector<uint32_t> rests_;  // For each of its symbols, the offset of what follows the type.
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

std::unique_ptr<Module> stream_module(const SourceFile& file, std::span<const Target* const> targets, unsigned jobs,
                                      ModuleVisitor& visitor) try {
  auto module = std::make_unique<Module>();
  ModuleReader(*module, file, targets, false, &visitor).read(jobs);
  return module;
} catch (const InputError&) {
  parse_module_on_threads(file, targets, jobs);
  throw;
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
