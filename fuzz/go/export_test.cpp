// Exported programs build with Go and print what the interpreter predicts: the independent check of the generic ops.
#include "fuzz/go/export.h"

#include <absl/strings/str_split.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "backend/ir/text.h"
#include "backend/target/target.h"
#include "fuzz/gen/generator.h"
#include "fuzz/gen/op_catalog.h"
#include "fuzz/gen/rule_direction.h"
#include "oracle/interp/interpreter.h"

namespace assay {
namespace {

using Modules = std::vector<std::unique_ptr<Module>>;

std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

// ASSAY_TEST_GO names another `go` program, and ASSAY_TEST_GOARCH one of Assay's targets.
std::string go_arch() { return setting("ASSAY_TEST_GOARCH", "amd64"); }

std::vector<std::string> lines_from_go(const Modules& modules) {
  std::string folder = (std::filesystem::temp_directory_path() / "assay-go-XXXXXX").string();
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  std::vector<const Module*> pointers;
  for (const auto& module : modules) pointers.push_back(module.get());
  std::ofstream(folder + "/main.go") << export_to_go(pointers);

  const std::string emulator = go_arch() == "amd64" ? "" : std::string(find_target(go_arch()).emulator);
  const std::string command = "cd '" + folder + "' && CGO_ENABLED=0 GOARCH=" + go_arch() + " " +
                              setting("ASSAY_TEST_GO", "/usr/lib/go-1.19/bin/go") + " build -o main main.go && " +
                              emulator + " ./main >lines";
  if (std::system(command.c_str()) != 0) throw std::runtime_error("failed (is golang-1.19-go installed?): " + command);
  SourceStore store;
  const std::string text(store.read(folder + "/lines").text);
  std::filesystem::remove_all(folder);
  return absl::StrSplit(text, '\n', absl::SkipEmpty());
}

std::vector<std::string> lines_from_interpreter(const Modules& modules) {
  const Target& target = find_target(go_arch());
  Interpreter interpreter(target);
  Invocation invocation;
  Outcome outcome;
  std::vector<std::string> lines;
  for (const auto& module : modules) {
    interpreter.load(*module);
    for (size_t i = 0; i < module->runs.size(); ++i) {
      lay_out_run(*module, module->runs[i], target.machine, invocation);
      interpreter.run(invocation, outcome);
      lines.push_back(outcome.finished() ? expected_go_line(invocation, i, target.machine, outcome) : "");
    }
  }
  return lines;
}

// Returns how many runs were valid, and so compared.
size_t expect_agreement(const Modules& modules) {
  const std::vector<std::string> expected = lines_from_interpreter(modules), actual = lines_from_go(modules);
  EXPECT_EQ(expected.size(), actual.size());
  size_t compared = 0;
  for (size_t i = 0; i < std::min(expected.size(), actual.size()); ++i) {
    if (expected[i].empty()) continue;
    EXPECT_EQ(expected[i], actual[i]);
    ++compared;
  }
  return compared;
}

Modules parse(const std::string& text) {
  Modules modules;
  modules.push_back(parse_module({"test.ssa", text}));
  return modules;
}

TEST(GoExport, GeneratedProgramsAgreeWithTheInterpreter) {
  const uint64_t count = std::stoull(setting("ASSAY_TEST_COUNT", "80"));
  const uint64_t seed = std::stoull(setting("ASSAY_TEST_SEED", "1"));
  const RuleDirection direction;
  const GeneratorOptions options{.direction = &direction};
  Generator generator(options);
  Modules modules;
  for (uint64_t index = 0; index < count; ++index) {
    generator.generate(seed, index, *modules.emplace_back(std::make_unique<Module>()));
  }
  EXPECT_EQ(expect_agreement(modules), count * options.runs);
}

// The op alone, on the boundary values of its arguments.
void add_function_of(const ScalarOp& op, Module& module) {
  std::vector<Type> parameters = op.parameters;
  std::ranges::replace(parameters, Type{}, types::int64);
  const std::vector<std::string> names = {"a", "b", "c", "d"};
  Symbol* symbol =
      module.add_symbol(SymbolKind::Function, generic_ops()[op.op].name, module.types.func_of(parameters, op.results));
  Function& f = module.define(symbol, std::span(names).first(parameters.size()));
  Block* block = f.add_block(Op::Ret);
  Value* v = block->add(op.op, op.results.size() == 1 ? op.results[0] : module.types.tuple_of(op.results));
  for (size_t i = 0; i < parameters.size(); ++i)
    v->add_arg(block->add(Op::Arg, parameters[i], {}, 0, f.stack_symbol(i)));
  std::vector<Type> members = op.results;
  members.push_back(types::mem);
  Value* result = block->add(Op::MakeResult, module.types.tuple_of(members));
  for (size_t i = 0; i < op.results.size(); ++i) {
    result->add_arg(op.results.size() == 1 ? v : block->add(Op::SelectN, op.results[i], {v}, static_cast<int64_t>(i)));
  }
  result->add_arg(f.constant(Op::InitMem, types::mem));
  block->terminator->add_arg(result);
  add_boundary_runs(f, 1, 160, module.runs);
}

TEST(GoExport, EachScalarOpMeansWhatGoDoes) {
  Modules modules;
  for (size_t i = 0; i < generic_ops().size(); ++i) {
    const ScalarOp* op = op_catalog().find(static_cast<Op>(i));
    if (op != nullptr) add_function_of(*op, *modules.emplace_back(std::make_unique<Module>()));
  }
  EXPECT_GT(modules.size(), 250);
  EXPECT_GT(expect_agreement(modules), modules.size() * 140);
}

TEST(GoExport, HandWrittenFunctionsKeepTheirNamesAndStringsAsText) {
  const Modules modules = parse(R"(
type range struct { func int32; next *range }
var main range = range{7, &main}
var go.defer string = "\"}) `*/ \n\x00\xff"
func os.Exit(s string) (int16, bool)

func init(p *range, q *range) (*range, string, int16)
  b1:
    v1 = InitMem <mem>
    v2 = Arg <*range> {p}
    v3 = Arg <*range> {q}
    v4 = NilCheck <*range> v2 v1
    v5 = FieldPtr <**range> [1] {range} v4
    v6 = Load <*range> v5 v1
    v7 = Store <mem> {*range} v5 v3 v1
    v8 = ConstString <string> {"\\\"\n"}
    v9 = StaticLECall <uint16,bool,mem> {os.Exit} v8 v7
    v10 = SelectN <uint16> [0] v9
    v11 = SelectN <mem> [2] v9
    v12 = MakeResult <*range,string,int16,mem> v6 v8 v10 v11
    Ret v12

run init(&main, nil)
run init(&range{1, &range{2, nil}}, p)
run init(nil, &main)
)");
  EXPECT_EQ(expect_agreement(modules), 3);
  const std::vector<std::string> lines = lines_from_interpreter(modules);
  EXPECT_TRUE(lines[0].starts_with("init #0: 100000000 3 5c 22 a ")) << lines[0];
  EXPECT_TRUE(lines[2].starts_with("init #2: panic(nil) | ")) << lines[2];
}

TEST(GoExport, TheLineShowsAWrongStore) {
  const auto line_after_storing = [](const std::string& constant) {
    return lines_from_interpreter(parse(R"(
func f(p *int8)
  b1:
    v1 = InitMem <mem>
    v2 = Arg <*int8> {p}
    v3 = Const8 <int8> [)" + constant + R"(]
    v4 = Store <mem> {int8} v2 v3 v1
    Ret v4
run f(new(1))
)"))[0];
  };
  EXPECT_NE(line_after_storing("2"), line_after_storing("3"));
}

}  // namespace
}  // namespace assay
