#include "harness/results/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace cc {
namespace {

/// The median, and the values `margin` ranks either side of it.
Estimate around_median(std::vector<double> values, double margin) {
  std::ranges::sort(values);
  const std::size_t size = values.size();
  const auto rank =
      static_cast<std::size_t>(std::max(0.0, (static_cast<double>(size) / 2) - margin - 0.5));
  return {.value = (values.at(size / 2) + values.at((size - 1) / 2)) / 2,
          .low = values[rank],
          .high = values[size - 1 - rank]};
}

}  // namespace

double median(std::vector<double> samples) { return around_median(std::move(samples), 0).value; }

Estimate estimate_median(std::vector<double> samples) {
  const double margin = 1.96 * std::sqrt(static_cast<double>(samples.size())) / 2;
  return around_median(std::move(samples), margin);
}

Estimate estimate_ratio(const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<double> ratios;
  for (const double top : a) {
    for (const double bottom : b) ratios.push_back(top / bottom);
  }
  const double margin =
      2.576 * std::sqrt(static_cast<double>(ratios.size() * (a.size() + b.size() + 1)) / 12);
  return around_median(std::move(ratios), margin);
}

bool is_beyond_noise(const std::vector<double>& a, const std::vector<double>& b) {
  // With fewer, even samples that do not overlap are too likely to be chance.
  constexpr std::size_t fewest = 5;
  if (std::min(a.size(), b.size()) < fewest) return false;
  const Estimate ratio = estimate_ratio(a, b);
  return (ratio.low > 1 && ratio.value > 1.01) || (ratio.high < 1 && ratio.value < 1 / 1.01);
}

}  // namespace cc
