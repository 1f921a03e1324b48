// JUnit, SARIF, the page, colour and completion, each read by a real consumer.
#include <nlohmann/json.hpp>
#include <set>

#include "cli/shell_test.h"

namespace assay {
namespace {

using Json = nlohmann::json;

// The rule file's name is markup, with a control character and a byte that is not UTF-8.
const std::string hostile = R"sh(name=$'a <b>&"\x01\xff</script><script>document.title="x"</script>.rules'
    mkdir -p "$(dirname "$name")"
    printf '%s\n' '(Neg64 (Neg64 x)) => x' '(Not (Less64F x y)) => (Leq64F y x)' > "$name"
)sh";
const std::string files = " --junit r.xml --sarif r.sarif --html r.html";

class Reports : public ShellTest {
 protected:
  std::string xpath(const std::string& query) const { return shell("xmllint --xpath '" + query + "' r.xml").out; }

  Json valid_sarif_results() const {
    const Result result = shell(R"(/usr/bin/jsonschema -i r.sarif "$ASSAY_TEST_BIN/tools/sarif-schema.json")");
    EXPECT_EQ(result.status, 0) << result.error;
    return Json::parse(read("r.sarif"))["runs"][0]["results"];
  }

  // What the script's array holds, once the page has loaded.
  std::string seen_in_page(const std::string& array) const {
    write("driven.html", read("r.html") + "<script>const all = s => [...document.querySelectorAll(s)];" +
                             "document.body.textContent = 'seen ' + " + array + ".join();</script>");
    return browse("driven.html");
  }

  void expect_the_second_rule_fails(const std::string& command) const {
    ASSERT_EQ(shell(hostile + command + files).status, 1);
    EXPECT_EQ(xpath("count(//failure)"), "1\n");
    EXPECT_NE(xpath("string(//failure)").find("<float64>"), std::string::npos) << "it shows no counterexample";
    const Json results = valid_sarif_results();
    ASSERT_EQ(results.size(), 1U);
    const Json place = results[0]["locations"][0]["physicalLocation"];
    EXPECT_EQ(place["region"]["startLine"], 2);
    EXPECT_TRUE(place["artifactLocation"]["uri"].get<std::string>().starts_with("a%20%3Cb%3E%26%22%01%FF%3C/script"));
    EXPECT_EQ(seen_in_page("[document.title.endsWith('1 failed'), all('script').length, all('.item.failed').length,"
                           "all('.item pre')[0].textContent.includes('</scr' + 'ipt>')]"),
              "seen true,1,1,true");
  }
};

TEST_F(Reports, OfValidate) {
  write("a.ssa",
        "\nfunc f(x int8) int8\n  b1:\n    v1 = InitMem <mem>\n    v2 = Arg <int8> {x}\n    v3 = Neg8 <int8> v2\n"
        "    v4 = MakeResult <int8,mem> v3 v1\n    Ret v4\n");
  write("a.rules", "(Neg8 x) => x\n");
  ASSERT_EQ(shell("assay validate a.ssa --rules a.rules" + files).status, 1);
  EXPECT_EQ(xpath("concat(count(//failure), count(//testcase) > 30)"), "1true\n");
  EXPECT_NE(xpath("string(//failure)").find("replay: assay check"), std::string::npos);
  const Json results = valid_sarif_results();
  ASSERT_EQ(results.size(), 1U);
  EXPECT_EQ(results[0]["locations"][0]["physicalLocation"]["region"]["startLine"], 2);
  EXPECT_EQ(seen_in_page("[all('.item.failed').length, all('h3').map(h => h.textContent), all('mark').length > 0]"),
            "seen 1,Before,After,true");
}

TEST_F(Reports, FunctionsWhoseNamesStartAlikeGetCasesOfTheirOwn) {
  std::string text;
  for (const char last : {'a', 'b'}) {
    text += "func " + std::string(300, 'f') + last + "(x int8) int8\nb1:\nv1 = InitMem <mem>\nv2 = Arg <int8> {x}\n" +
            "v3 = Neg8 <int8> v2\nv4 = MakeResult <int8,mem> v3 v1\nRet v4\n";
  }
  write("a.ssa", text);
  write("a.rules", "(Neg8 x) => x\n");
  ASSERT_EQ(shell("assay validate a.ssa --rules a.rules").status, 1);
  EXPECT_EQ(shell("find assay-out -name '*.ssa' | wc -l").out, "2\n");
}

TEST_F(Reports, OfFuzz) {
  expect_the_second_rule_fails("assay fuzz --seed 1 --count 200 --targets amd64 --rules \"$name\"");
  EXPECT_EQ(
      seen_in_page("[all('h3').map(h => h.textContent), all('mark').length > 0,"
                   "all('polyline').map(p => p.getBBox().width > 100), all('h2').map(h => h.textContent)]"),
      "seen before \"opt\",after \"opt\",true,true,true,Checks a second,Rules fired,Checks,Validation,Rule coverage,"
      "Rules that never fired");

  ASSERT_EQ(shell("assay report assay-out --baseline assay-out" + files).status, 0);
  EXPECT_EQ(xpath("concat(count(//failure), count(//skipped))"), "01\n");
  EXPECT_EQ(valid_sarif_results()[0]["baselineState"], "unchanged");
}

TEST_F(Reports, OfProve) {
  expect_the_second_rule_fails("assay prove \"$name\"");
  EXPECT_EQ(xpath("count(//testcase)"), "2\n");
  EXPECT_EQ(seen_in_page("all('th, td').map(cell => cell.textContent.slice(0, 7))"),
            "seen File,proved,refuted,a &lt;b&gt;&amp;\",1,1");
}

TEST_F(Reports, ShardsOfProveTakeEachRuleOnce) {
  const auto rules = [&](const std::string& options) {
    const Json report = Json::parse(shell("assay prove --set word --json " + options).out);
    std::multiset<std::string> texts;
    for (const Json& rule : report["rules"]) texts.insert(rule["rule"].get<std::string>());
    return texts;
  };
  std::multiset<std::string> merged;
  for (const std::string part : {"1", "2", "3"}) merged.merge(rules("--shard " + part + "/3"));
  EXPECT_GT(merged.size(), 10U);
  EXPECT_EQ(merged, rules(""));
}

TEST_F(Reports, AJobThatDidNoWorkFailsInEachOfThem) {
  expect_refusal("assay fuzz --count 1 --shard 1/2 --targets amd64" + files, "no function was checked");
  EXPECT_EQ(xpath("string(//failure/@message)"), "the job did no work\n");
  EXPECT_EQ(valid_sarif_results().size(), 1U);
}

TEST_F(Reports, ColourIsOnlyForATerminalThatWantsIt) {
  write("wrong.rules", "(Not (Less64F x y)) => (Leq64F y x)");
  const std::string fuzz = "assay fuzz --seed 1 --count 200 --targets amd64 --rules wrong.rules";
  const auto has_escapes = [&](const std::string& command) {
    return shell(command).out.find('\033') != std::string::npos;
  };
  EXPECT_TRUE(has_escapes("TERM=xterm NO_COLOR= script -qc '" + fuzz + "' /dev/null < /dev/null"));
  EXPECT_FALSE(has_escapes("TERM=xterm NO_COLOR=1 script -qc '" + fuzz + "' /dev/null < /dev/null"));
  EXPECT_FALSE(has_escapes("TERM=xterm NO_COLOR= " + fuzz));
}

TEST_F(Reports, BashCompletesCommandsOptionsAndTargets) {
  const auto complete = [&](const std::string& words) {
    return shell("source <(assay completion bash); COMP_WORDS=(assay " + words +
                 "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _assay; echo \"${COMPREPLY[*]}\"")
        .out;
  };
  EXPECT_EQ(complete("re"), "reduce report\n");
  EXPECT_EQ(complete("fuzz --sto"), "--stop-on-finding\n");
  EXPECT_EQ(complete("check --targets mips,ar"), "mips,arm64 mips,arm\n");
  EXPECT_EQ(complete("check ''"), "\n");
  expect_refusal("assay completion tcsh", "tcsh");
}

}  // namespace
}  // namespace assay
