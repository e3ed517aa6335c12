#pragma once

// Estimates that assume nothing of the samples' distribution. No list of samples may be empty.

#include <vector>

namespace cc {

struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;

  double half_width() const { return (high - low) / 2; }
};

double median(std::vector<double> samples);

/// The median with its 95% confidence interval, from order statistics.
Estimate estimate_median(std::vector<double> samples);

/// How many times larger `a` is than `b` (Hodges-Lehmann), with a 99% confidence interval.
Estimate estimate_ratio(const std::vector<double>& a, const std::vector<double>& b);

/// Whether the interval excludes 1, and the ratio is further from 1 than runs repeat (1%).
bool is_beyond_noise(const std::vector<double>& a, const std::vector<double>& b);

}  // namespace cc
