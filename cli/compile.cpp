// assay compile
#include <fmt/core.h>

#include <atomic>
#include <filesystem>
#include <future>

#include "backend/ir/text.h"
#include "backend/ir/text/module_reader.h"
#include "backend/object/object_builder.h"
#include "backend/passes/statistics.h"
#include "backend/source/output.h"
#include "backend/source/threads.h"
#include "cli/command.h"
#include "cli/shared_options.h"
#include "reports/pass_page.h"

namespace assay {
namespace {

constexpr size_t max_functions_on_page = 16;

class CompileCommand : public Command {
 public:
  void declare(Options& options) override {
    options.text("FILE", path_, "A .ssa file", true);
    options.text("--target", target_name_, "The target", true);
    options.text("-o,--output", object_path_, "Write a relocatable ELF object, with DWARF");
    options.flag("-S,--disassemble", disassembles_, "Print the disassembly");
    options.text("--stop-after", stop_after_, "Print the file as this pass leaves it");
    options.text("--html", page_path_, "Write a page with a column for each pass; ASSAYFUNC=name picks one function");
    options.flag("--stats", measures_, "Print each pass's time, and the values, blocks and rewrites that it left");
    options.list("--disable", disabled_, "Optional passes to leave out");
    options.flag("--verify", options_.verify_each_pass, "Verify each function after each pass");
    declare_rules(options, rule_paths_);
    declare_jobs(options, jobs_);
  }

  Status run() override {
    read_options();
    const Target& target = find_target(target_name_);
    const unsigned jobs = jobs_.value_or(default_jobs());
    const std::vector<SourceFile> rule_files = read_all(store_, rule_paths_);
    auto loading = std::async(jobs > 1 ? std::launch::async : std::launch::deferred,
                              [&] { return std::make_unique<RuleBook>(target, rule_files); });
    module_ = parse_module_on_threads(store_.read(path_), std::array{&target}, jobs);
    const std::unique_ptr<RuleBook> book = loading.get();
    const RuleBook& rules = *book;
    const size_t count = module_->functions().size();
    if (count == 0) throw InputError({path_, 1, 1}, "the file has no function to compile");
    choose_functions_for_page();

    compiled_.resize(count);
    stopped_.resize(options_.stop_after ? count : 0);
    std::vector<PassStatistics> statistics(std::min<size_t>(jobs, count));
    run_threads(statistics.size(), [&](unsigned thread) {
      Compiler compiler(target, rules);
      for (size_t i = next_++; i < count; i = next_++) compile(i, compiler, statistics[thread]);
    });
    if (!page_path_.empty()) write_file(page_path_, to_html(target_name_, histories_));
    if (crashed_) return Status::Finding;

    if (options_.stop_after) print_stopped();
    if (!object_path_.empty() || disassembles_) write_object(target, rules);
    for (const PassStatistics& other : std::span(statistics).subspan(1)) statistics[0].add(other);
    if (measures_) fmt::print("{}", statistics[0].to_table());
    return Status::Ok;
  }

 private:
  void read_options() {
    if (!stop_after_.empty()) options_.stop_after = find_pass(stop_after_);
    if (options_.stop_after && (disassembles_ || !object_path_.empty()))
      throw InputError("--stop-after leaves no code for -o or -S");
    for (const std::string& name : disabled_) {
      if (!pipeline()[find_pass(name)].optional) throw InputError(fmt::format("the pass `{}` is required", name));
      options_.disabled_passes.push_back(find_pass(name));
    }
    for (const std::string& output : {object_path_, page_path_}) {
      if (std::error_code error; std::filesystem::equivalent(output, path_, error))
        throw InputError({output}, "this would overwrite the input");
    }
  }

  void choose_functions_for_page() {
    const char* variable = std::getenv("ASSAYFUNC");
    const std::string_view chosen = variable != nullptr ? variable : "";
    if (page_path_.empty() && chosen.empty()) return;
    if (page_path_.empty()) page_path_ = "ssa.html";
    for (const Function* f : module_->functions()) {
      if (chosen.empty() || f->symbol->name == chosen)
        histories_.push_back({f->symbol->name, {{"start", to_string(*f)}}});
    }
    if (histories_.empty())
      throw InputError({path_}, fmt::format("ASSAYFUNC: there is no function `{}` with a body", chosen));
    if (histories_.size() > max_functions_on_page) {
      throw InputError({path_}, fmt::format("a page shows at most {} functions; pick one with ASSAYFUNC=name",
                                            max_functions_on_page));
    }
  }

  void compile(size_t index, Compiler& compiler, PassStatistics& statistics) {
    Function& source = *module_->functions()[index];
    const auto history = std::ranges::find(histories_, source.symbol->name, &PassHistory::function);
    CompileOptions options = options_;
    if (measures_) options.before_pass = [&](const PassInfo&) { statistics.start(compiler.rewriter()); };
    options.after_pass = [&](const PassInfo& pass, const Function& f) {
      if (measures_) statistics.stop(&pass - pipeline().data(), f, compiler.rewriter());
      if (history != histories_.end()) history->columns.push_back({std::string(pass.name), to_string(f)});
    };
    MachineCode& code = compiled_[index].code;
    code.wants_offsets = !object_path_.empty();
    if (code.wants_offsets) name_parameters(source);
    try {
      const Function& result = compiler.run_passes(source, options);
      if (options.stop_after) return stopped_[index].copy_from(result);
      statistics.start(compiler.rewriter());
      compiler.encode(code);
      statistics.stop(pipeline().size(), result, compiler.rewriter());
      if (code.wants_offsets) compiled_[index].debug = describe_for_debugger(result, code);
    } catch (const PassFault& fault) {
      fmt::print(stderr, "crash on {}, in pass \"{}\": {}\n{}", target_name_, fault.pass, fault.what(),
                 to_string(compiler.function()));
      crashed_ = true;
    }
  }

  void print_stopped() const {
    std::vector<const Function*> bodies;
    for (const Function& f : stopped_) bodies.push_back(&f);
    fmt::print("{}", to_string(*module_, bodies));
  }

  void write_object(const Target& target, const RuleBook& rules) const {
    Compiler compiler(target, rules);
    const std::string elf = to_elf(build_object(*module_, compiled_, compiler, object_path_.empty() ? "" : path_));
    if (!object_path_.empty()) write_file(object_path_, elf);
    if (disassembles_) fmt::print("{}", disassemble(elf, target));
  }

  std::string path_, target_name_, object_path_, page_path_, stop_after_;
  std::vector<std::string> disabled_, rule_paths_;
  std::optional<uint64_t> jobs_;
  bool disassembles_ = false;
  bool measures_ = false;
  CompileOptions options_;

  SourceStore store_;
  std::unique_ptr<Module> module_;
  std::vector<CompiledFunction> compiled_;
  std::deque<Function> stopped_;
  std::vector<PassHistory> histories_;
  std::atomic<size_t> next_ = 0;
  std::atomic<bool> crashed_ = false;
};

}  // namespace

std::unique_ptr<Command> make_compile_command() { return std::make_unique<CompileCommand>(); }

}  // namespace assay
