// assay compile
#include <fmt/core.h>
#include <malloc.h>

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

// By default glibc grows a thread's heap a page at a time, and each step holds up the other threads' page faults.
void grow_heaps_in_large_steps() {
#ifdef M_TOP_PAD
  mallopt(M_TOP_PAD, 32 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
}

class CompileCommand : public Command, ModuleVisitor {
 public:
  void declare(Options& options) override {
    options.text("FILE", path_, "A .ssa file", true);
    options.text("--target", target_name_, "The target", true);
    options.path("-o,--output", object_path_, PathUse::Output, "Write a relocatable ELF object, with DWARF");
    options.flag("-S,--disassemble", disassembles_, "Print the disassembly");
    options.text("--stop-after", stop_after_, "Print the file as this pass leaves it");
    options.path("--html", page_path_, PathUse::Output,
                 "Write a page with a column for each pass; ASSAYFUNC=name picks one function");
    options.flag("--stats", measures_, "Print each pass's time, and the values, blocks and rewrites that it left");
    options.list("--disable", disabled_, "Optional passes to leave out");
    options.flag("--verify", options_.verify_each_pass, "Verify each function after each pass");
    declare_rules(options, rule_paths_);
    declare_jobs(options, jobs_);
  }

  Status run() override {
    read_options();
    target_ = &find_target(target_name_);
    const unsigned jobs = jobs_.value_or(default_jobs());
    grow_heaps_in_large_steps();
    loading_ = std::async(
        jobs > 1 ? std::launch::async : std::launch::deferred,
        [this, files = read_all(store_, rule_paths_)] { return std::make_unique<RuleBook>(*target_, files); });
    wants_runs = options_.stop_after.has_value();
    module_ = stream_module(store_.map(path_), std::array{target_}, jobs, *this);

    for (const std::string& crash : crashes_) fmt::print(stderr, "{}", crash);
    if (!page_path_.empty()) write_file(page_path_, to_html(target_name_, histories_));
    if (has_crashed()) return Status::Finding;
    if (options_.stop_after) print_stopped();
    if (!object_path_.empty()) write_file(object_path_, elf_);
    if (disassembles_) fmt::print("{}", disassemble(elf_, *target_));
    if (measures_) print_statistics();
    return Status::Ok;
  }

 private:
  struct alignas(64) Worker {
    Worker(const Target& target, const RuleBook& rules) : compiler(target, rules) {}

    Compiler compiler;
    MachineCode code;
    PassStatistics statistics;
  };

  bool makes_object() const { return disassembles_ || !object_path_.empty(); }
  bool has_crashed() const { return !std::ranges::all_of(crashes_, &std::string::empty); }

  void read_options() {
    if (!stop_after_.empty()) options_.stop_after = find_pass(stop_after_);
    if (options_.stop_after && makes_object()) throw InputError("--stop-after leaves no code for -o or -S");
    for (const std::string& name : disabled_) {
      if (!pipeline()[find_pass(name)].optional) throw InputError(fmt::format("the pass `{}` is required", name));
      options_.disabled_passes.push_back(find_pass(name));
    }
  }

  void before_bodies(const Module& module, unsigned thread_count) override {
    rules_ = loading_.get();
    const size_t count = module.functions().size();
    if (count == 0) throw InputError({path_, 1, 1}, "the file has no function to compile");
    choose_functions_for_page(module);
    while (workers_.size() < std::min<size_t>(thread_count, count)) workers_.emplace_back(*target_, *rules_);
    crashes_.resize(count);
    compiled_.resize(makes_object() ? count : 0);
    stopped_.resize(options_.stop_after ? count : 0);
  }

  void choose_functions_for_page(const Module& module) {
    const char* variable = std::getenv("ASSAYFUNC");
    const std::string_view chosen = variable != nullptr ? variable : "";
    if (page_path_.empty() && chosen.empty()) return;
    if (page_path_.empty()) page_path_ = "ssa.html";
    for (const Function* f : module.functions()) {
      if (chosen.empty() || f->symbol->name == chosen) histories_.push_back({f->symbol->name, {}});
    }
    if (histories_.empty())
      throw InputError({path_}, fmt::format("ASSAYFUNC: there is no function `{}` with a body", chosen));
    if (histories_.size() > max_functions_on_page) {
      throw InputError({path_}, fmt::format("a page shows at most {} functions; pick one with ASSAYFUNC=name",
                                            max_functions_on_page));
    }
  }

  void visit_body(size_t index, Function& source, unsigned thread) override {
    Compiler& compiler = workers_[thread].compiler;
    MachineCode& code = workers_[thread].code;
    PassStatistics& statistics = workers_[thread].statistics;
    const auto history = std::ranges::find(histories_, source.symbol->name, &PassHistory::function);
    const bool is_on_page = history != histories_.end();
    if (is_on_page) history->columns.push_back({"start", to_string(source)});
    CompileOptions options = options_;
    if (measures_) options.before_pass = [&](const PassInfo&) { statistics.start(compiler.rewriter()); };
    if (measures_ || is_on_page) {
      options.after_pass = [&](const PassInfo& pass, const Function& f) {
        if (measures_) statistics.stop(&pass - pipeline().data(), f, compiler.rewriter());
        if (is_on_page) history->columns.push_back({std::string(pass.name), to_string(f)});
      };
    }
    code.wants_offsets = !object_path_.empty();
    if (code.wants_offsets) name_parameters(source);
    try {
      const Function& result = compiler.run_passes(source, options);
      if (options.stop_after) return stopped_[index].copy_from(result);
      if (measures_) statistics.start(compiler.rewriter());
      compiler.encode(code);
      if (measures_) statistics.stop(pipeline().size(), result, compiler.rewriter());
      if (code.wants_offsets) compiled_[index].debug = describe_for_debugger(result, code);
      code.block_starts.clear();
      code.value_ends.clear();
      if (makes_object()) compiled_[index].code = code;
    } catch (const PassFault& fault) {
      crashes_[index] = fmt::format("crash on {}, in pass \"{}\": {}\n{}", target_name_, fault.pass, fault.what(),
                                    to_string(compiler.function()));
    }
  }

  void after_bodies(const Module& module) override {
    if (!makes_object() || has_crashed()) return;
    elf_ = to_elf(build_object(module, compiled_, workers_[0].compiler, object_path_.empty() ? "" : path_));
  }

  void print_stopped() const {
    std::vector<const Function*> bodies;
    for (const Function& f : stopped_) bodies.push_back(&f);
    fmt::print("{}", to_string(*module_, bodies));
  }

  void print_statistics() const {
    PassStatistics all;
    for (const Worker& worker : workers_) all.add(worker.statistics);
    fmt::print("{}", all.to_table());
  }

  std::string path_, target_name_, object_path_, page_path_, stop_after_;
  std::vector<std::string> disabled_, rule_paths_;
  std::optional<uint64_t> jobs_;
  bool disassembles_ = false;
  bool measures_ = false;
  CompileOptions options_;

  SourceStore store_;
  const Target* target_ = nullptr;
  std::future<std::unique_ptr<RuleBook>> loading_;
  std::unique_ptr<RuleBook> rules_;
  std::deque<Worker> workers_;
  std::unique_ptr<Module> module_;
  std::vector<CompiledFunction> compiled_;
  std::deque<Function> stopped_;
  std::vector<PassHistory> histories_;
  std::vector<std::string> crashes_;  // By function; empty for one that compiled.
  std::string elf_;
};

}  // namespace

std::unique_ptr<Command> make_compile_command() { return std::make_unique<CompileCommand>(); }

}  // namespace assay
