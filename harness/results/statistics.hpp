// Medians and ratios with confidence intervals. They use order statistics, because timing samples
// are skewed and far from normal. No list of samples may be empty.
#pragma once

#include <vector>

namespace cc {

struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;

  double half_width() const { return (high - low) / 2; }
};

double median(std::vector<double> samples);

/// The median, between the nearest two samples that enclose it with a chance of 95% or more. Fewer
/// than six samples cannot, and give their least and their greatest.
Estimate estimate_median(std::vector<double> samples);

/// The true chance for that many samples.
double median_coverage(std::size_t samples);

/// With fewer, even samples that do not overlap are too likely to be chance.
inline constexpr std::size_t fewest_samples = 5;

/// How many times larger `a` is than `b` (Hodges-Lehmann), with a confidence interval that is 99%
/// from `fewest_samples` each.
Estimate estimate_ratio(const std::vector<double>& a, const std::vector<double>& b);

/// Whether the interval excludes 1, and the ratio is further from 1 than runs repeat (1%).
bool is_beyond_noise(const std::vector<double>& a, const std::vector<double>& b);

}  // namespace cc
