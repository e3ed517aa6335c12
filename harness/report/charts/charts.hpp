// Chooses the charts of a report, and fills them with its figures.
#pragma once

#include "harness/report/charts/chart.hpp"
#include "harness/report/model/report.hpp"

namespace cc {

/// Each device's roofline and workloads, and then each workload's devices side by side.
std::vector<Chart> charts_of(const Report& report);

/// Those after a summary, for a file in which nothing else says what they are.
std::vector<Chart> standalone_charts(const Report& report);

/// Every workload that does arithmetic, under the device's roofs. Nothing if none does.
std::optional<Chart> roofline_of(const Report& report, std::size_t device);

}  // namespace cc
