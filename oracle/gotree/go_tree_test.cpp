// Tests the reading of Go trees: Debian's Go 1.19, and small trees made here.
#include "oracle/gotree/go_tree.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "backend/lang/meaning.h"
#include "backend/lang/program.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

const std::string debian_go = "/usr/lib/go-1.19";

uint64_t with_aux(const Rule& rule, Term term, int64_t aux_int) {
  const std::vector<uint64_t> inputs(4 * rule.match.size(), aux_int);
  Environment environment({});
  uint64_t result = 0;
  Program(rule.graph, std::span(&term, 1)).run(inputs.data(), &result, environment);
  return result;
}

TEST(GoTree, ReadsEverySetOfARelease) {
  SourceStore store;
  GoTree tree(debian_go, store);
  EXPECT_TRUE(tree.version().starts_with("go1.19"));
  size_t generic = 0;
  size_t unsupported = 0;
  for (const std::string& set : tree.sets()) {
    const std::vector<Rule> rules = tree.read(set);
    EXPECT_FALSE(rules.empty()) << set;
    if (!tree.is_generic(set)) continue;
    generic += rules.size();
    unsupported += std::ranges::count_if(rules, [](const Rule& rule) { return !rule.unsupported.empty(); });
  }
  EXPECT_EQ(generic, 1083 + 20 + 103);
  EXPECT_LE(unsupported, 8);
  EXPECT_FALSE(tree.is_generic("AMD64splitload"));
  EXPECT_THROW(tree.read("divmod"), InputError);
}

TEST(GoTree, RunsTheTreesMagicNumbers) {
  SourceStore store;
  GoTree tree(debian_go, store);
  const Rule rule =
      std::move(tree.read("generic", {"d.rules", "(Const64 [c]) => (Const64 [int64(umagic(64, c).m)])"}).at(0));
  ASSERT_EQ(rule.unsupported, "");
  EXPECT_EQ(with_aux(rule, rule.result.back().aux_int, 7), 0x2492492492492493);  // ceil(2^67 / 7) - 2^64
  EXPECT_EQ(with_aux(rule, rule.crashes, 7), 0);
  EXPECT_EQ(with_aux(rule, rule.crashes, 0), 1);
}

TEST(GoTree, FurtherOpsHaveMeanings) {
  SourceStore store;
  GoTree tree(debian_go, store);
  const OpTable& ops = tree.ops("dec64");
  const Meanings meanings(ops, {4});
  for (auto i = static_cast<size_t>(Op::GenericEnd); i < ops.size(); ++i) {
    const Op op = static_cast<Op>(i);
    if (ops[op].structure == Structure::None) {
      EXPECT_EQ(meanings.of(op).results.size(), ops[op].results.size());
    }
  }
  const Meaning& add = meanings.of(ops.find("Add32carry")[0]);
  const uint64_t inputs[] = {0, 0, 0, 0xffffffff, 3};
  uint64_t outputs[2] = {};
  Environment environment({});
  Program(add.graph, add.results).run(inputs, outputs, environment);
  EXPECT_EQ(outputs[0], 2);
  EXPECT_EQ(outputs[1], 1);
}

class SmallTree : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(root_.data()), nullptr);
    write("VERSION", "go1.26.0\ntime 2026-01-01\n");
    write(package_ + "_gen/generic.rules", "(Const8 [c]) => (Const8 [step(c)])");
    write(package_ + "rewrite.go", "package ssa\nfunc step(c int8) int8 { return c + 1 }\n");
    write(package_ + "_gen/genericOps.go", R"(package main
      var genericOps = []opData{
        {name: "Const8", aux: "Int8"},
        {name: "Neg8", argLength: 1, typ: "Int8", reg: regInfo{name: f(1, 2)}}, // {name: "Not", argLength: 1},
        {name: "Com8", argLength: 1},
        {name: "Last", argLength: -1},
        {name: "Const16", aux: "Int32"},
        {name: "Sub8", argLength: 2, commutative: true},
        {name: "Add8", argLength: 3},
        {name: "Frob", argLength: 1},
      }
      var genericBlocks = []blockData{{name: "If", controls: 1}, {name: "First"}})");
  }
  void TearDown() override { fs::remove_all(root_); }

  void write(const std::string& name, std::string_view text) const {
    const fs::path path = fs::path(root_) / name;
    fs::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  Rule draft(std::string_view text) {
    return std::move(GoTree(root_, store_).read("generic", {"d.rules", text}).at(0));
  }

  std::string error() {
    try {
      GoTree(root_, store_).read("generic");
    } catch (const InputError& caught) {
      return caught.what();
    }
    return "no error";
  }

  std::string root_ = fs::temp_directory_path() / "assay-tree-XXXXXX";
  const std::string package_ = "src/cmd/compile/internal/ssa/";
  SourceStore store_;
};

TEST_F(SmallTree, AnEditedHelperChangesTheRule) {
  const auto result = [this] {
    const std::vector<Rule> rules = GoTree(root_, store_).read("generic");
    return with_aux(rules.at(0), rules.at(0).result.back().aux_int, 5);
  };
  EXPECT_EQ(result(), 6);
  // The tree's `choose` must not replace the one that math.Inf uses.
  write(package_ + "rewrite.go",
        "package ssa\nfunc choose(c int8) int8 { return c * 2 }\n"
        "func step(c int8) int8 { if math.Inf(1) > 0 { return choose(c) }; return 0 }\n");
  EXPECT_EQ(result(), 10);
}

TEST_F(SmallTree, FatalfIsACrash) {
  write(package_ + "rewrite.go",
        "package ssa\nfunc step(c int8) int8 { if c == 3 { base.Fatalf(\"%d\", c) }; return c }\n");
  const Rule rule = draft("(Const8 [c]) => (Const8 [step(c)])");
  EXPECT_EQ(with_aux(rule, rule.crashes, 3), 1);
  EXPECT_EQ(with_aux(rule, rule.crashes, 4), 0);
}

TEST_F(SmallTree, AnOpMustHaveTheSignatureOfItsMeaning) {
  EXPECT_EQ(draft("(Const16) => v").unsupported, "the op Const16, which in this tree has the aux Int32");
  EXPECT_EQ(draft("(Sub8 x x) => x").unsupported, "the op Sub8, which in this tree is commutative");
  EXPECT_EQ(draft("(Add8 x x x) => x").unsupported, "the op Add8, which in this tree takes 3 arguments");
  EXPECT_EQ(draft("(Frob x) => x").unsupported, "the op Frob, which has no meaning yet");
  EXPECT_EQ(draft("(Not x) => x").unsupported, "the op Not, which the tree does not list");
  EXPECT_TRUE(draft("(If c yes no) && c.Op != OpFrob => (First no yes)").swaps_successors);
}

TEST_F(SmallTree, NewValuesTakeTheTreesTypes) {
  const Rule rule = draft("(Com8 x) => (Last y:(Neg8 x) (Neg8 y))");
  ASSERT_EQ(rule.result.size(), 4);
  EXPECT_EQ(rule.graph.query_name(rule.graph[rule.result[1].type]), "Types.Int8");
  EXPECT_EQ(rule.result[3].op, Op::Copy);
  EXPECT_EQ(rule.result[3].args, std::vector<uint16_t>{2});
  EXPECT_EQ(rule.result[3].type, Term::None);
  EXPECT_EQ(draft("(Com8 x) => (Last (Neg8 y) y:(Neg8 x))").result.back().args, std::vector<uint16_t>{1});
  EXPECT_EQ(draft("(Com8 x) => (Neg8 y:(Neg8 y))").unsupported, "y is not a value of the match");
  EXPECT_EQ(draft("(Com8 x) => (Neg8 (Com8 x))").unsupported, "a new Com8 needs a <type>");
}

TEST_F(SmallTree, SaysWhatIsWrongWithATree) {
  const auto says = [this](std::string_view part) { EXPECT_NE(error().find(part), std::string::npos) << error(); };
  write(package_ + "_gen/generic.rules", "\n(Neg8 x) && + => x");
  says("generic.rules:2:15: expected an expression");
  write(package_ + "rewrite.go", "package ssa\nfunc f() {\n");
  says("rewrite.go:2:10: the bracket is not closed");
  fs::remove_all(root_ + "/src");
  says("it has no src/cmd");
  write("VERSION", "go1.15.11");
  says("this is go1.15.11, but Assay reads Go 1.16 to 1.26");
  fs::remove(root_ + "/VERSION");
  says("it has no file VERSION");
}

}  // namespace
}  // namespace assay
