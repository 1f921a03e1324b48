// People write what the generator never would. Its programs are edited at random here: each must then be refused with
// a position, or be compiled right. Pass --gtest_random_seed for other edits.
#include <gtest/gtest.h>

#include <random>

#include "backend/ir/text.h"
#include "fuzz/campaign/checker.h"
#include "fuzz/gen/generator.h"

namespace assay {
namespace {

class Editor {
 public:
  explicit Editor(uint64_t seed) : random_(seed) {}

  void edit(std::string& text) {
    switch (random_() % 8) {
      case 0: return copy_between(text, "= ", " ");  // An op.
      case 1: return copy_between(text, " [", "]");  // An auxint.
      case 2: return copy_between(text, " <", ">");  // A type.
      case 3: return copy_between(text, " {", "}");  // An aux.
      case 4: return redirect_edge(text);
      case 5: return copy_between(text, "> ", "\n");  // All of a value's operands.
      default: return copy_between(text, " v", " \n");
    }
  }

 private:
  // Where a random piece starts that follows `before`, and how long it is.
  std::pair<size_t, size_t> pick(const std::string& text, std::string_view before, const char* ends) {
    const size_t found = text.find(before, random_() % text.size());
    if (found == std::string::npos) return {0, 0};
    const size_t start = found + before.size();
    return {start, text.find_first_of(ends, start) - start};
  }

  void copy_between(std::string& text, std::string_view before, const char* ends) {
    const auto [from, length] = pick(text, before, ends);
    const auto [to, replaced] = pick(text, before, ends);
    if (length != 0 && replaced != 0) text.replace(to, replaced, text.substr(from, length));
  }

  // With no lists of predecessors to contradict, this makes unreachable blocks, double edges and endless loops.
  void redirect_edge(std::string& text) {
    for (size_t at = 0; (at = text.find(" <- ", at)) != std::string::npos;) text.erase(at, text.find('\n', at) - at);
    copy_between(text, " b", " :\n");
  }

  std::mt19937_64 random_;
};

TEST(EditedPrograms, AreRefusedOrCompiledRight) {
  const uint64_t seed = GTEST_FLAG_GET(random_seed);
  Subjects subjects;
  for (const std::string_view name : target_names())
    subjects.emplace_back(find_target(name), std::span<const SourceFile>());
  std::vector<const Target*> targets;
  for (const Subject& subject : subjects) targets.push_back(&subject.target);
  Checker checker(subjects);
  Generator generator({.size = 40});
  Editor editor(seed);
  Module module;
  uint64_t compared = 0;
  for (uint64_t index = 0; index < 300; ++index) {
    module.clear();
    generator.generate(seed, index, module);
    std::string text = to_string(module);
    for (int attempt = 0; attempt < 20; ++attempt) {
      std::string edited = text;
      editor.edit(edited);
      try {
        parse_module({"edited.ssa", edited}, targets);
        text = edited;
      } catch (const InputError& error) {
        ASSERT_TRUE(std::string_view(error.what()).starts_with("edited.ssa:")) << error.what();
      }
    }
    const std::unique_ptr<Module> edited = parse_module({"edited.ssa", text}, targets);
    for (auto& run : edited->runs) run.position = {};
    const Job job{edited.get(), edited->runs, true, 100'000};
    const Tally tally = checker.check({&job, 1});
    compared += tally.runs.compared;
    for (const Failure& failure : tally.failures) {
      ADD_FAILURE() << failure.subject->target.name() << " " << failure.pass << ": " << failure.detail << "\n" << text;
    }
  }
  EXPECT_GT(compared, 2000U);
}

}  // namespace
}  // namespace assay
