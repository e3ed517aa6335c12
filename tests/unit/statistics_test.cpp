#include "harness/results/statistics.hpp"

#include <gtest/gtest.h>

#include <random>

#include "harness/measure/fixtures.hpp"
#include "harness/report/model/plateaus.hpp"
#include "harness/results/comparison.hpp"

namespace cc::statistics_test {
namespace {

/// How many of 2,000 pairs of 15 skewed samples satisfy `holds`. The second's median is `ratio`.
int count(double ratio, const auto& holds) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> noise(0, 0.05);
  int total = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> a(15);
    std::vector<double> b(15);
    std::ranges::generate(a, [&] { return noise(random); });
    std::ranges::generate(b, [&] { return ratio * noise(random); });
    total += holds(a, b) ? 1 : 0;
  }
  return total;
}

TEST(Statistics, NoiseIsCalledADifferenceAboutOnceInAHundred) {
  EXPECT_LT(count(1, is_beyond_noise), 30);
}

TEST(Statistics, ARealDifferenceIsFound) { EXPECT_GT(count(1.15, is_beyond_noise), 1980); }

TEST(Statistics, TheMediansIntervalCoversIt) {
  EXPECT_GT(count(1,
                  [](const auto& a, const auto&) {
                    return estimate_median(a).low <= 1 && estimate_median(a).high >= 1;
                  }),
            1900);
}

TEST(Statistics, FewSamplesOrUnderOnePercentProveNothing) {
  EXPECT_FALSE(is_beyond_noise({1, 1, 1}, {9, 9, 9}));
  EXPECT_FALSE(is_beyond_noise(std::vector(15, 1.0), std::vector(15, 1.005)));
}

TEST(Statistics, AnIntervalsCoverageIsItsTrueOne) {
  EXPECT_EQ(median_coverage(1), 0);
  EXPECT_DOUBLE_EQ(median_coverage(5), 0.9375);
  EXPECT_NEAR(median_coverage(15), 0.9648, 1e-4);
  EXPECT_NEAR(median_coverage(1000), 0.9537, 1e-4);
}

TEST(Statistics, LevelIsAFindingAndNoiseIsNot) {
  const std::vector<double> tight = {1, 1.001, 1.002, 1.003, 1.004};
  EXPECT_EQ(change_of(tight, tight).kind, Change::Kind::level);
  EXPECT_EQ(change_of(tight, {0.8, 0.9, 1, 1.1, 1.2}).kind, Change::Kind::too_noisy);
  EXPECT_EQ(change_of(tight, {9, 9, 9}).kind, Change::Kind::too_few);
}

TEST(Fixtures, InterleaveTheSamplersInRotation) {
  std::string order;
  const auto sampler = [&](char name, double seconds) -> Sampler {
    return [&, name, seconds] {
      order += name;
      return Elapsed{.device = Seconds(seconds)};
    };
  };
  const auto samples = take_samples({sampler('a', 1), sampler('b', 2), sampler('c', 3)}, 3);
  EXPECT_EQ(order, "abcbcacab");
  EXPECT_EQ(samples.at(1).size(), 3U);
  EXPECT_EQ(samples.at(1).at(2).device, Seconds(2));
}

TEST(Plateaus, AreTheLevelsAndAreNamedOnlyByKnownCacheSizes) {
  std::vector<SweepPoint> points;
  for (const double value : {31, 31, 32, 90, 155, 158, 160, 240, 340, 343})
    points.push_back(
        {.bytes = std::ldexp(1, 15 + static_cast<int>(points.size())), .value = value});
  const auto levels = [&](const std::map<std::string, Figure>& caches) {
    std::vector<std::pair<std::string, double>> found;
    for (const Plateau& each : find_plateaus(points, {.peak = caches}))
      found.emplace_back(each.name, each.value);
    return found;
  };
  using Levels = decltype(levels({}));
  EXPECT_EQ(levels({{"l1", {.value = 128}}, {"cache", {.value = 3}}}),
            (Levels{{"L1", 31}, {"L2", 158}, {"memory", 341.5}}));
  EXPECT_EQ(levels({{"l1", {.value = 32}}, {"l2", {.value = 256}}, {"cache", {.value = 32}}}),
            (Levels{{"L2", 31}, {"", 158}, {"", 341.5}}));
  EXPECT_EQ(levels({}), (Levels{{"", 31}, {"", 158}, {"", 341.5}}));
}

}  // namespace
}  // namespace cc::statistics_test
