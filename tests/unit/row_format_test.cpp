#include "harness/report/model/row_format.hpp"

#include <gtest/gtest.h>

namespace cc::row_format_test {
namespace {

TEST(RowFormat, ARatioHasAPlusOrMinusOnlyWhereThatIsFaithful) {
  EXPECT_EQ(format_ratio({.value = 1.19, .low = 1.18, .high = 1.20}), "1.19x +- 0.01");
  EXPECT_EQ(format_ratio({.value = 1.17, .low = 1.16, .high = 1.66}), "1.17x (1.16 to 1.66)");
  EXPECT_EQ(format_ratio({.value = 1.02, .low = 1.004, .high = 1.08}), "1.020x (1.004 to 1.080)");
}

}  // namespace
}  // namespace cc::row_format_test
