#include <gtest/gtest.h>

#include <cmath>

namespace cc {
namespace {

TEST(MathLibrary, RoundsAFusedProductOnceAndReducesLargeAngles) {
  const volatile double third = 0x1.5555555555555p-2;
  const volatile double seventh = 0x1.2492492492492p-3;
  EXPECT_EQ(std::fma(third, seventh, -(third * seventh)), -0x1.8618618618618p-59);
  const volatile double angle = 1e22;
  EXPECT_NEAR(std::sin(angle), -0.8522008497671888, 1e-15);
}

}  // namespace
}  // namespace cc
