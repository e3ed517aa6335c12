#pragma once

#include "harness/peak/physical_device.hpp"
#include "harness/results/row.hpp"
#include "harness/workload/job.hpp"

namespace cc {

/// Gives a timed row its work, its rates and its share of the roof that binds.
void hold_against_peak(Row& row, const Work& work, const Cost& cost, const PhysicalDevice& device);

}  // namespace cc
