// The roofline model. A workload's FLOPs per byte decide whether compute or memory bandwidth limits
// it, and its rate is given as a share of that peak.
#pragma once

#include "harness/job/job.hpp"
#include "harness/peak/physical_device.hpp"
#include "harness/results/row.hpp"

namespace cc {

/// Gives a timed row its work, its rates and its share of the roof that binds.
void compare_with_peak(Row& row, const Work& work, const Cost& cost, const PhysicalDevice& device);

}  // namespace cc
