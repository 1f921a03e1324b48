// The scanner's short cut for labels and plain numbers.
#include "backend/source/scanner.h"

#include <gtest/gtest.h>

namespace assay {
namespace {

TEST(Scanner, ADecimalIsAWholeWordWithinItsLimit) {
  const auto read = [](std::string_view text) { return Scanner(text, {}, true).accept_decimal(1, 1000); };
  EXPECT_EQ(read("v1000"), 1000);
  EXPECT_EQ(read("v007)"), 7);
  for (const char* text : {"v", "v 1", "v1001", "v10000", "v18446744073709551617", "v1x", "v1.5"})
    EXPECT_EQ(read(text), std::nullopt) << text;
}

}  // namespace
}  // namespace assay
