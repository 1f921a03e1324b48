// Chooses a change to a program, and keeps it only if the result is well typed and its runs are valid.
#include "backend/ir/text.h"
#include "backend/ir/verifier.h"
#include "backend/passes/pass.h"
#include "backend/target/target.h"
#include "fuzz/campaign/interpreter_view.h"
#include "fuzz/engines/mutations.h"
#include "fuzz/engines/mutator.h"
#include "fuzz/engines/program.h"
#include "fuzz/gen/generator.h"
#include "fuzz/gen/inputs.h"
#include "fuzz/gen/rule_direction.h"
#include "fuzz/reduce/edits.h"
#include "fuzz/reduce/function_ends.h"
#include "fuzz/reduce/rebuild.h"

namespace assay {
namespace {

constexpr size_t max_runs = 8;
constexpr int max_attempts = 12;

void collect_scalars(Literal& literal, Type type, std::vector<std::pair<Literal*, Type>>& scalars) {
  if (type->is_scalar() && !type->is_pointer()) return scalars.push_back({&literal, type});
  if (type->is(TypeKind::Interface) || literal.kind == Literal::Kind::Address) return;
  for (size_t i = 0; i < literal.items.size(); ++i)
    collect_scalars(literal.items[i], type->element != nullptr ? type->element : type->fields[i].type, scalars);
}

class ProgramMutator : public Mutator {
 public:
  explicit ProgramMutator(const EngineSettings& settings) : tracer_(find_target(target_names()[0])) {
    std::vector<SourceFile> rules;
    for (const std::string& path : settings.rule_paths) rules.push_back(store_.read(path));
    if (settings.directed) direction_.emplace(rules);
    generator_.emplace(GeneratorOptions{.size = settings.size, .direction = direction_ ? &*direction_ : nullptr});
    for (const std::string_view name : target_names()) {
      const Target& target = find_target(name);
      const auto is_alike = [&](const Judge& judge) {
        return interpreter_view(judge.target) == interpreter_view(target);
      };
      if (std::ranges::none_of(judges_, is_alike)) judges_.emplace_back(target);
    }
  }

  std::string mutate(std::string_view input, std::string_view other, uint64_t seed, size_t limit) override {
    random_ = Random(seed, 0);
    for (int attempt = 0; attempt < max_attempts; ++attempt) {
      // An input that is at the limit can only shrink.
      const bool shrinks = input.size() > limit || random_.percent(input.size() > limit / 2 ? 30 : 10);
      const std::string text = shrinks && attempt < max_attempts / 2 ? shrink(input) : change(input, other);
      if (!text.empty() && text.size() <= limit && text != input) return text;
    }
    return "";
  }

  std::string trim(std::string_view input, uint64_t seed) override {
    random_ = Random(seed, 1);
    for (int attempt = 0; attempt < max_attempts; ++attempt) {
      const std::string text = shrink(input);
      if (!text.empty() && text.size() < input.size()) return text;
    }
    return "";
  }

 private:
  struct Judge {
    explicit Judge(const Target& judged) : target(judged), interpreter(judged) {}
    const Target& target;
    Interpreter interpreter;
  };

  std::unique_ptr<Module> generate() {
    auto program = std::make_unique<Module>();
    const uint64_t seed = random_.next();
    generator_->generate(seed, random_.below(1000), *program);
    return program;
  }

  std::string change(std::string_view input, std::string_view other) {
    std::unique_ptr<Module> program = random_.percent(8) ? nullptr : read_program(input);
    if (program == nullptr) return settle(generate());
    const uint32_t choice = random_.below(100);
    if (choice < 3) {
      program->shuffle = random_.one_in(3) ? 0 : random_.between(1, 1000);
    } else if (choice < 15) {
      change_inputs(*program);
    } else if (choice < 40) {
      std::unique_ptr<Module> donor = random_.one_in(3) ? nullptr : read_program(other);
      if (donor == nullptr) donor = generate();
      if (choice < 22) return splice(*program, *donor);
      graft_expression(some_function(*program), some_function(*donor), random_);
    } else {
      Function& f = some_function(*program);
      do mutate_body(f, random_);
      while (random_.one_in(2));
    }
    return settle(std::move(program));
  }

  std::string splice(Module& program, Module& donor) try {
    return settle(splice_programs(program, donor, random_));
  } catch (const InputError&) {
    return "";  // A local's name hid a global's new one.
  }

  Function& some_function(const Module& program) {
    return random_.one_in(5) ? *random_.among(program.functions()) : main_function(program);
  }

  void change_inputs(Module& program) {
    const Function& f = main_function(program);
    InputMaker maker(random_);
    maker.study(&f);
    if (program.runs.size() < max_runs || random_.one_in(3)) {
      if (program.runs.size() >= max_runs)
        program.runs.erase(program.runs.begin() + random_.below(program.runs.size()));
      while (program.runs.size() < max_runs) maker.add_random_run(f, program.symbols(), program.runs);
      return;
    }
    std::vector<std::pair<Literal*, Type>> scalars;
    for (Run& run : program.runs) {
      for (size_t i = 0; i < run.arguments.size(); ++i)
        collect_scalars(run.arguments[i], f.signature()->fields[i].type, scalars);
    }
    for (const Symbol* symbol : program.symbols()) {
      if (symbol->kind != SymbolKind::Function) collect_scalars(CaseDraft::edit(symbol).initial, symbol->type, scalars);
    }
    for (uint32_t count = random_.between(1, 8); count != 0 && !scalars.empty(); --count) {
      const auto [literal, type] = random_.among(scalars);
      *literal = maker.literal(type);
    }
  }

  // By one of the reducer's steps.
  std::string shrink(std::string_view input) {
    std::unique_ptr<Module> program = read_program(input);
    if (program == nullptr) return "";
    const Trace trace = tracer_.trace(*read_program(input), program_fuel);
    CaseDraft draft(std::move(program), judges_[0].target, trace);
    Steps steps;
    for (int attempt = 0; attempt < max_attempts && steps.empty(); ++attempt)
      random_.among(edit_tiers()[random_.below(2)]).list(draft, steps);
    if (steps.empty()) return "";
    random_.among(steps)();
    return settle(read_program(draft.finish()));
  }

  void drop_invalid_runs(Module& program) {
    for (Judge& judge : judges_) {
      judge.interpreter.load(program);
      std::erase_if(program.runs, [&](const Run& run) {
        lay_out_run(program, run, judge.target.machine, invocation_);
        judge.interpreter.run(invocation_, outcome_, program_fuel);
        return !outcome_.finished();
      });
    }
  }

  // The program's text, without its dead code and its invalid runs. Empty if it is ill typed or most runs are invalid.
  std::string settle(std::unique_ptr<Module> program) try {
    if (program == nullptr) return "";
    for (Function* f : program->functions()) {
      if (find_fault(*f, 8) || find_fault(*f, 4)) return "";
      eliminate_dead_code(*f);
      rebuild(*f, parameters_of(*f), f->value_limit());
    }
    const size_t run_count = program->runs.size();
    drop_invalid_runs(*program);
    return 2 * program->runs.size() < run_count ? "" : excerpt(main_function(*program), program->runs);
  } catch (const InputError&) {
    return "";  // Its globals are too large.
  }

  SourceStore store_;
  std::optional<RuleDirection> direction_;
  std::optional<Generator> generator_;
  std::deque<Judge> judges_;  // One for each kind of machine that the interpreter can tell apart.
  Tracer tracer_;
  Random random_;
  Invocation invocation_;
  Outcome outcome_;
};

}  // namespace

std::unique_ptr<Mutator> make_program_mutator(const EngineSettings& settings) {
  return std::make_unique<ProgramMutator>(settings);
}

}  // namespace assay
