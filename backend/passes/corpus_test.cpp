// Holds the passes to what the comments of the corpus say they do:
//     // after "opt": has Lsh64x64        // after "lower" on mips: no SGT        // after "generic cse": 1 Add64
// An expectation inside a function, or in the comment directly above it, is about that function; others, the file.
#include <gtest/gtest.h>

#include <filesystem>

#include "backend/ir/text.h"
#include "backend/passes/compiler.h"
#include "backend/source/scanner.h"
#include "backend/target/target.h"

namespace assay {
namespace {

struct Expectation {
  size_t pass = 0;
  const Target* target = nullptr;
  std::string_view amount;  // "has", "no" or a number.
  std::string_view op;
};

Expectation read_expectation(Scanner& in) {
  Expectation expectation;
  expectation.pass = find_pass(in.quoted());
  expectation.target = &find_target(in.accept_word("on") ? in.word() : "amd64");
  in.expect(':');
  expectation.amount = in.expect_word("has, no or a number");
  if (expectation.target->ops->find(in.peek_word()).empty()) in.fail_expecting("an op");
  expectation.op = in.word();
  in.expect_line_end();
  return expectation;
}

// The function that the comment at `offset` is about, or "".
std::string_view subject_of(std::string_view text, size_t offset) {
  const bool indented = offset != 0 && text[offset - 1] != '\n';
  const size_t header = indented ? text.rfind("\nfunc ", offset) : text.find("\nfunc ", offset);
  if (header == std::string_view::npos || (!indented && text.find("\n\n", offset) < header)) return "";
  return Scanner(text.substr(header + 6), {}, true).word();
}

class Corpus : public testing::Test {
 protected:
  size_t count_ops(const Module& module, std::string_view function, const Expectation& expectation) {
    const Target& target = *expectation.target;
    std::unique_ptr<RuleBook>& book = books_[&target];
    if (!book) book = std::make_unique<RuleBook>(target, std::span<const SourceFile>());
    Compiler compiler(target, *book);
    size_t count = 0;
    for (const Function* source : module.functions()) {
      if (!function.empty() && source->symbol->name != function) continue;
      const Function& f = compiler.run_passes(*source, {.stop_after = expectation.pass});
      f.for_each_value([&](const Value* value) { count += f.info(value).name == expectation.op; });
    }
    return count;
  }

  std::map<const Target*, std::unique_ptr<RuleBook>> books_;
};

TEST_F(Corpus, PassesDoWhatItsCommentsSay) {
  constexpr std::string_view marker = "// after ";
  size_t checked = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("corpus")) {
    if (entry.path().extension() != ".ssa") continue;
    SourceStore store;
    const SourceFile file = store.read(entry.path());
    const std::unique_ptr<Module> module = parse_module(file);
    for (size_t at = 0; (at = file.text.find("// after \"", at)) != std::string_view::npos; ++at, ++checked) {
      Scanner in(file.text, {file.name, 1, 1}, true);
      in.seek(at + marker.size());
      const Expectation expectation = read_expectation(in);
      const size_t count = count_ops(*module, subject_of(file.text, at), expectation);
      const bool met = expectation.amount == "has"
                           ? count != 0
                           : std::to_string(count) == (expectation.amount == "no" ? "0" : expectation.amount);
      EXPECT_TRUE(met) << to_string(in.position_of(at)) << ": found " << count << " " << expectation.op;
    }
  }
  EXPECT_GT(checked, 20U);
}

}  // namespace
}  // namespace assay
