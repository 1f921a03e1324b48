// Exported programs build with Go and print what the interpreter predicts: the independent check of the generic ops.
#include "fuzz/go/export.h"

#include <absl/strings/str_split.h>
#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "backend/target/target.h"
#include "fuzz/gen/generator.h"
#include "fuzz/gen/op_catalog.h"
#include "fuzz/gen/shapes.h"
#include "fuzz/go/debian_go_test.h"
#include "fuzz/go/function_writer.h"

namespace assay {
namespace {

using Modules = std::vector<std::unique_ptr<Module>>;

// Of the whole program that `assay gen --emit go` prints.
std::vector<std::string> lines_from_go(const Modules& modules, const GoPlatform& platform) {
  std::vector<const Module*> pointers;
  for (const auto& module : modules) pointers.push_back(module.get());
  GoBuild build(platform);
  CommandResult result = build.compile("main", export_to_go(pointers), {});
  if (result.succeeded) result = build.link();
  if (result.succeeded) result = build.run({}, 60);
  EXPECT_TRUE(result.succeeded) << result.output.substr(0, 2000);
  return absl::StrSplit(result.output, '\n', absl::SkipEmpty());
}

// It drops the runs that are not valid.
std::vector<std::string> lines_from_interpreter(Modules& modules, const GoPlatform& platform = debian_go("amd64")) {
  SpecimenMaker maker(platform.target);
  std::vector<std::string> lines;
  for (auto& module : modules) {
    Specimen specimen = maker.make(std::move(module));
    lines.insert(lines.end(), specimen.lines.begin(), specimen.lines.end());
    module = std::move(specimen.module);
  }
  return lines;
}

// Returns how many runs were compared.
size_t expect_agreement(Modules& modules, const GoPlatform& platform = debian_go("amd64")) {
  const std::vector<std::string> expected = lines_from_interpreter(modules, platform);
  const std::vector<std::string> actual = lines_from_go(modules, platform);
  EXPECT_EQ(expected.size(), actual.size());
  for (size_t i = 0; i < std::min(expected.size(), actual.size()); ++i) EXPECT_EQ(expected[i], actual[i]);
  return expected.size();
}

std::string function_in_go(const std::string& text) {
  GoNames names(GoNames::Style::Brief);
  std::string code;
  write_go_function(*parse_module({"test.ssa", text})->functions()[0], names, code);
  return code;
}

Modules parse(const std::string& text) {
  Modules modules;
  modules.push_back(parse_module({"test.ssa", text}));
  return modules;
}

TEST(GoExport, GeneratedProgramsAgreeWithTheInterpreter) {
  Generator generator({});
  Modules modules;
  for (uint64_t index = 0; index < 100; ++index)
    generator.generate(1, index, *modules.emplace_back(std::make_unique<Module>()));
  EXPECT_EQ(expect_agreement(modules), 800);
}

TEST(GoExport, LargeAndDeepFunctionsAgreeToo) {
  Modules modules;
  Generator({.size = 3000}).generate(1, 0, *modules.emplace_back(std::make_unique<Module>()));
  for (const char* shape : {"chain", "nest", "switch"}) {
    Module& module = *modules.emplace_back(std::make_unique<Module>());
    add_shape(shape, 1500, module);
    add_boundary_runs(*module.functions()[0], 1, 4, module.runs);
  }
  EXPECT_GE(expect_agreement(modules), 16);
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
  Modules modules = parse(R"(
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
    Modules modules = parse(R"(
func f(p *int8)
  b1:
    v1 = InitMem <mem>
    v2 = Arg <*int8> {p}
    v3 = Const8 <int8> [)" + constant +
                            R"(]
    v4 = Store <mem> {int8} v2 v3 v1
    Ret v4
run f(new(1))
)");
    return lines_from_interpreter(modules)[0];
  };
  EXPECT_NE(line_after_storing("2"), line_after_storing("3"));
}

TEST(GoExport, LoopsConditionsAndIndexingReadAsGo) {
  EXPECT_EQ(function_in_go(R"(
func f(s []int32, low int32)
  b1:
    v1 = InitMem <mem>
    v2 = Arg <[]int32> {s}
    v3 = Arg <int32> {low}
    v4 = ConstW <int> [0]
    v5 = ConstW <int> [1]
    v6 = ConstW <int> [8]
    v7 = Const32 <int32> [0]
    Plain -> b2
  b2: <- b1 b7
    v8 = Phi <int> v4 v22
    v9 = Phi <mem> v1 v21
    v10 = LessW <bool> v8 v6
    If v10 -> b3 b8
  b3: <- b2
    v11 = SliceLen <int> v2
    v12 = IsInBounds <bool> v8 v11
    If v12 -> b4 b9
  b4: <- b3
    v13 = SlicePtr <*int32> v2
    v14 = PtrIndex <*int32> v13 v8
    v15 = Load <int32> v14 v9
    v16 = Less32 <bool> v3 v15
    If v16 -> b5 b7
  b5: <- b4
    v17 = Neq32 <bool> v15 v7
    If v17 -> b6 b7
  b6: <- b5
    v18 = Add32 <int32> v15 v15
    v19 = Mul32 <int32> v18 v3
    v20 = Store <mem> {int32} v14 v19 v9
    Plain -> b7
  b7: <- b4 b5 b6
    v21 = Phi <mem> v9 v9 v20
    v22 = AddW <int> v8 v5
    Plain -> b2
  b8: <- b2
    Ret v9
  b9: <- b3
    v23 = PanicBounds <mem> [0] v8 v11 v9
    Exit v23
)"),
            R"(
//go:noinline
func f(x []int32, y int32) {
	for v8 := 0; v8 < 8; v8++ {
		v15 := x[v8]
		if y < v15 && v15 != 0 {
			x[v8] = (v15 + v15) * y
		}
	}
}
)");
}

// Go would refuse each of these as a constant expression, or give it another value.
TEST(GoExport, ConstantsKeepTheirRunTimeMeaning) {
  Modules modules = parse(R"(
func f(x int8, y float64) (int8, uint8, float64, float64, int8)
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int8> {x}
    v3 = Arg <float64> {y}
    v4 = Const8 <int8> [100]
    v5 = Add8 <int8> v4 v4
    v6 = Const8 <int8> [-1]
    v7 = Copy <uint8> v6
    v8 = Const64F <float64> [0]
    v9 = Neg64F <float64> v8
    v10 = Div64F <float64> v3 v8
    v11 = Const64 <uint64> [-1]
    v12 = Rsh8x64 <int8> v2 v11
    v13 = MakeResult <int8,uint8,float64,float64,int8,mem> v5 v7 v9 v10 v12 v1
    Ret v13
run f(-3, 1)
)");
  EXPECT_EQ(expect_agreement(modules), 1);
  EXPECT_EQ(lines_from_interpreter(modules)[0], "f #0: c8 ff 8000000000000000 7ff0000000000000 ff | 0");
}

TEST(GoExport, AShiftedConstantKeepsItsType) {
  Modules modules = parse(R"(
func f(x uint16) int16
  b1:
    v1 = InitMem <mem>
    v2 = Arg <uint16> {x}
    v3 = ConstW <int> [65536]
    v4 = RshWx16 <int> v3 v2
    v5 = TruncWto16 <int16> v4
    v6 = MakeResult <int16,mem> v5 v1
    Ret v6
run f(4)
)");
  EXPECT_EQ(expect_agreement(modules), 1);
}

}  // namespace
}  // namespace assay
