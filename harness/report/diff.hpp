#pragma once

#include "harness/report/document.hpp"
#include "harness/results/results.hpp"

namespace cc {

struct Comparison {
  Document document;
  std::size_t paired = 0;
  std::size_t regressions = 0;  ///< Cases that stopped being ok or are surely over the threshold.
};

/// Pairs cases by workload, API, device and what was requested.
Comparison compare_results(const Results& before, const Results& after, double threshold_percent);

}  // namespace cc
