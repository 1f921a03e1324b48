// Reading on several threads, and streaming, against reading on one.
#include "backend/ir/text/module_reader.h"

#include <gtest/gtest.h>

#include "backend/ir/text.h"

namespace assay {
namespace {

constexpr int count = 2000, lines_in_part = 9;

// Large enough for three threads. Each edit replaces the first mention of something.
std::string large_file(std::initializer_list<std::pair<std::string, std::string>> edits = {}) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    const std::string number = std::to_string(i);
    text += "func f" + number + "() string\nb1:\nv1 = InitMem <mem>\nv2 = ConstString <string> {\"" +
            std::to_string(i % 700) + "\"} // in" + number + "\nv3 = MakeResult <string,mem> v2 v1\nRet v3\n" +
            "var g" + number + " int8 = 1\n\nrun f" + number + "()\n";
  }
  for (const auto& [from, to] : edits) text.replace(text.find(from), from.size(), to);
  return text;
}

class Recorder : public ModuleVisitor {
 public:
  void before_bodies(const Module& module, unsigned /*thread_count*/) override {
    bodies.resize(module.functions().size());
    strings.resize(bodies.size());
    last_initial = module.symbols().back()->initial.bits;
  }
  void visit_body(size_t index, Function& body, unsigned /*thread*/) override {
    if (index >= first_refused) throw InputError("refused " + body.symbol->name);
    bodies[index] = to_string(body);
    strings[index] = body.entry()->values[1]->symbol();
  }
  void after_bodies(const Module& /*module*/) override { last_string_name = strings.back()->name; }

  size_t first_refused = count;
  std::vector<std::string> bodies;
  std::vector<const Symbol*> strings;
  uint64_t last_initial = 0;
  std::string last_string_name;
};

template <class Read>
std::string error_from(const Read& read) {
  try {
    read();
    return "no error";
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(ModuleReader, ThreadsDoNotChangeTheModule) {
  const std::string text = large_file();
  const std::unique_ptr<Module> module = parse_module_on_threads({"t.ssa", text}, {}, 3);
  EXPECT_EQ(to_string(*module), to_string(*parse_module({"t.ssa", text})));
  for (int i = 0; i < count; ++i) {
    const Function& f = *module->functions()[i];
    ASSERT_EQ(f.entry()->values[1]->symbol(), module->find("string." + std::to_string(i % 700)));
    ASSERT_EQ(f.symbol->line, i * lines_in_part + 1);
    ASSERT_EQ(to_string(module->runs[i].position), "t.ssa:" + std::to_string((i + 1) * lines_in_part) + ":5");
  }
}

TEST(ModuleReader, AFuncLineInsideBracesDeclaresNothing) {
  std::string text = large_file();
  for (int i = 0; i < count; ++i) text += "type T" + std::to_string(i) + " struct {\nfunc int8 // A field's name.\n}\n";
  const std::unique_ptr<Module> module = parse_module_on_threads({"t.ssa", text}, {}, 3);
  EXPECT_EQ(module->functions().size(), count);
  EXPECT_EQ(module->named_types.size(), count);
}

TEST(ModuleReader, AVisitorSeesEveryBody) {
  const std::string text = large_file();
  const std::unique_ptr<Module> whole = parse_module({"t.ssa", text});
  for (const bool wants_runs : {false, true}) {
    Recorder recorder;
    recorder.wants_runs = wants_runs;
    const std::unique_ptr<Module> module = stream_module({"t.ssa", text}, {}, 3, recorder);
    EXPECT_EQ(recorder.last_initial, 1);
    EXPECT_EQ(recorder.last_string_name, "string.599");
    EXPECT_EQ(module->runs.size(), wants_runs ? count : 0);
    for (int i = 0; i < count; ++i) {
      ASSERT_EQ(recorder.bodies[i], to_string(*whole->functions()[i]));
      ASSERT_EQ(recorder.strings[i], module->find("string." + std::to_string(i % 700)));
    }
  }
}

TEST(ModuleReader, OfSeveralErrorsTheSameIsAlwaysRaised) {
  const std::pair<std::string, std::string> cases[] = {
      {large_file({{"// in1007", "v9"}, {"// in1008", "v9"}}), "9067:35: v9 is not defined"},
      {large_file({{"// in1007", "v9"}, {"g1500 int8 = 1", "g1500 int8 = 999"}}), "9067:35: v9 is not defined"},
      {large_file({{"// in1007", "v9"}, {"g0 int8 = 1", "g0 int8 = 999"}}), "7:15: 999 does not fit in 8 bits"},
      {large_file({{"g900 int8", "g0 int8"}, {"g1500 int8", "g1500 T"}}), "8107:5: g0 is already declared"},
      {large_file({{"g900 int8", "g0 T"}}), "8107:5: g0 is already declared"},
      {large_file({{"g900 int8", "g900 T"}, {"g901 int8", "g0 int8"}}), "8107:10: unknown type `T`"},
      {large_file({{"run f0()", "shuffle x"}, {"run f1900()", "run {"}}),
       "9:9: `x` is not an integer of at most 64 bits"},
      {large_file({{"run f1900()", "run {"}, {"g0 int8", "g0 T"}}), "17109:5: a `{` is not closed"},
      {large_file({{"run f1900()", "run f1900(1)"}}), "17109:11: f1900 has 0 parameters"},
  };
  for (const auto& row : cases) {
    const SourceFile file{"t.ssa", row.first};
    Recorder recorder;
    recorder.first_refused = 5;
    EXPECT_EQ(error_from([&] { parse_module(file); }), "t.ssa:" + row.second);
    EXPECT_EQ(error_from([&] { stream_module(file, {}, 3, recorder); }), "t.ssa:" + row.second);
  }
  Recorder recorder;
  recorder.first_refused = 1234;
  EXPECT_EQ(error_from([&] { stream_module({"t.ssa", large_file()}, {}, 3, recorder); }), "refused f1234");
}

}  // namespace
}  // namespace assay
