#include "harness/results/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cc {
namespace {

/// The median, and the values that have `rank` others beyond them.
Estimate around_median(std::vector<double> values, std::size_t rank) {
  std::ranges::sort(values);
  const std::size_t size = values.size();
  return {.value = (values.at(size / 2) + values.at((size - 1) / 2)) / 2,
          .low = values[rank],
          .high = values[size - 1 - rank]};
}

struct MedianInterval {
  std::size_t rank = 0;
  double coverage = 0;
};

/// Each sample is below the true median with a chance of a half, so their number is binomial.
MedianInterval median_interval(std::size_t samples) {
  const auto count = static_cast<double>(samples);
  double log_chance = -count * std::numbers::ln2;
  MedianInterval interval{.coverage = 1 - std::exp2(1 - count)};
  for (double below = 1;; ++below, ++interval.rank) {
    log_chance += std::log((count - below + 1) / below);
    const double narrower = interval.coverage - (2 * std::exp(log_chance));
    if (narrower < 0.95) return interval;
    interval.coverage = narrower;
  }
}

}  // namespace

double median(std::vector<double> samples) { return around_median(std::move(samples), 0).value; }

Estimate estimate_median(std::vector<double> samples) {
  const std::size_t rank = median_interval(samples.size()).rank;
  return around_median(std::move(samples), rank);
}

double median_coverage(std::size_t samples) { return median_interval(samples).coverage; }

Estimate estimate_ratio(const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<double> ratios;
  for (const double top : a) {
    for (const double bottom : b) ratios.push_back(top / bottom);
  }
  const double margin =
      2.576 * std::sqrt(static_cast<double>(ratios.size() * (a.size() + b.size() + 1)) / 12);
  const double rank = std::max(0.0, (static_cast<double>(ratios.size()) / 2) - margin - 0.5);
  return around_median(std::move(ratios), static_cast<std::size_t>(rank));
}

bool is_beyond_noise(const std::vector<double>& a, const std::vector<double>& b) {
  if (std::min(a.size(), b.size()) < fewest_samples) return false;
  const Estimate ratio = estimate_ratio(a, b);
  return (ratio.low > 1 && ratio.value > 1.01) || (ratio.high < 1 && ratio.value < 1 / 1.01);
}

}  // namespace cc
