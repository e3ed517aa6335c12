#include "harness/execute/gpu_clock.hpp"

#include <gtest/gtest.h>

namespace cc {
namespace {

TEST(GpuClock, OnlyAClockThatMovesFarIsThrottling) {
  EXPECT_TRUE(is_throttling(std::vector<double>{1980, 1980, 1320, 1410}));
  EXPECT_FALSE(is_throttling(std::vector<double>{1980, 1965, 1950, 1980}));
  EXPECT_FALSE(is_throttling(std::vector<double>{1400, 1400}));
  EXPECT_FALSE(is_throttling({}));
}

}  // namespace
}  // namespace cc
