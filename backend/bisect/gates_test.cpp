// The two protocols' grammars, and the gates that passes see.
#include "backend/bisect/gates.h"

#include <gtest/gtest.h>

#include "backend/source/source.h"

namespace assay {
namespace {

// The SHA-1 of "abc" is a9993e36...9cd0d89d (FIPS 180).
const std::string abc_ending = "10011100110100001101100010011101";

class Variables : public testing::Test {
 protected:
  void set(const char* name, const std::string& value) {
    setenv(name, value.c_str(), 1);
    names_.push_back(name);
  }
  void TearDown() override {
    for (const char* name : names_) unsetenv(name);
  }
  // "off", "on", or the variable that the match is logged under.
  std::string answer_to(const std::string& value) {
    set("EV", value);
    const HashMatch::Answer answer = HashMatch("EV").ask("abc");
    return !answer.on ? "off" : answer.log_line.empty() ? "on" : answer.log_line.substr(0, answer.log_line.find(' '));
  }

 private:
  std::vector<const char*> names_;
};

TEST_F(Variables, AHashMatchesByItsSuffix) {
  EXPECT_TRUE(hash_digits("abc").starts_with("1010100110011001"));
  const std::pair<std::string, std::string> cases[] = {
      {"", "on"},       {"y", "EV"},       {"Y", "EV"},          {"n", "off"},      {"N", "off"},
      {"1", "EV"},      {"0", "off"},      {"11101", "EV"},      {"01101", "off"},  {hash_digits("abc"), "EV"},
      {"00/01", "EV0"}, {"0/11/1", "EV1"}, {"0/", "off"},        {"-101/1", "off"}, {"-001/1", "EV"},
      {"-0/", "EV"},    {"-1/", "off"},    {"-00/-11/01", "EV"}, {"-0", "EV"},      {"1" + hash_digits("abc"), "off"},
  };
  for (const auto& [value, expected] : cases) EXPECT_EQ(answer_to(value), expected) << value;
  for (const char* value : {"yes", "012", "-", "1,0"}) EXPECT_THROW(answer_to(value), InputError) << value;
  set("EV", "y");
  EXPECT_EQ(HashMatch("EV").ask("abc").log_line, "EV triggered abc " + abc_ending + "\n");
}

TEST_F(Variables, NumberedVariablesCountUpToTheFirstEmptyOne) {
  set("EV0", "00");
  set("EV2", "1");
  EXPECT_EQ(answer_to("0"), "off");
  set("EV1", "10");
  EXPECT_EQ(answer_to("0"), "EV2");
  EXPECT_EQ(answer_to("1"), "EV");
  EXPECT_EQ(answer_to("n"), "off");
  EXPECT_EQ(answer_to(""), "on");
}

TEST(Pattern, ChoosesIdsByTheirEndings) {
  // For the ids 0 to 7: `+` is enabled and reported, `e` only enabled, `r` only reported.
  const std::pair<std::string, std::string> cases[] = {
      {"y", "++++++++"},   {"n", "rrrrrrrr"},      {"!y", "rrrrrrrr"},        {"!n", "++++++++"},
      {"!!1", ".+.+.+.+"}, {"v+00+1", "++.+++.+"}, {"01+10-110", ".++..+.."}, {"-01-000", "..+++.++"},
      {"y-1", "+.+.+.+."}, {"vv!10", "eereeere"},  {"x5", ".....+.."},        {"-x0000000000000002", "++.+++++"},
      {"qn", "........"},  {"qy", "eeeeeeee"},     {"qv1", ".+.+.+.+"},
  };
  for (const auto& [text, expected] : cases) {
    const BisectPattern pattern(text);
    std::string actual;
    for (uint64_t id = 0; id < 8; ++id) actual += ".re+"[2 * pattern.enables(id) + pattern.reports(id)];
    EXPECT_EQ(actual, expected) << text;
  }
  for (const char* text : {"", "v", "!", "2", "x", "xg", "0+", "0++1", "0-01+001", "y1", "n-1", "x00000000000000000"})
    EXPECT_THROW(BisectPattern{text}, InputError) << text;
}

TEST_F(Variables, APassCanHaveAVariableOfItsOwn) {
  set("LOOPHASH", abc_ending);
  Gates gates;
  testing::internal::CaptureStdout();
  for (const std::string_view function : {"abd", "abc"}) {
    gates.enter(function);
    for (int time = 0; time < 2; ++time) EXPECT_EQ(gates.is_chosen_by("LOOPHASH"), function == "abc");
    EXPECT_TRUE(gates.allows("unrolling"));
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "LOOPHASH triggered abc " + abc_ending + "\n");
}

TEST_F(Variables, AChangeIsReportedOnceUnderAnIdThatSelectsIt) {
  set("ASSAYBISECT", "n");
  Gates closed;
  closed.enter("f");
  testing::internal::CaptureStderr();
  for (int time = 0; time < 2; ++time) EXPECT_FALSE(closed.allows("unrolling"));
  const std::string report = testing::internal::GetCapturedStderr();
  const std::string id = report.substr(bisect_marker.size(), 16);
  EXPECT_EQ(report, "[bisect-match 0x" + id + "] f: unrolling\n");

  set("ASSAYBISECT", "qx" + id);
  Gates gates;
  for (const std::string_view function : {"g", "f"}) {
    gates.enter(function);
    EXPECT_FALSE(gates.allows("peeling"));
    EXPECT_EQ(gates.allows("unrolling"), function == "f");
  }
}

}  // namespace
}  // namespace assay
