// The roofline model. A workload's FLOPs per byte decide whether compute or memory bandwidth limits
// it, and its rate is given as a share of that peak.
#pragma once

#include "harness/count/job_count.hpp"
#include "harness/job/job.hpp"
#include "harness/peak/physical_device.hpp"
#include "harness/results/row.hpp"

namespace cc {

/// Gives a timed row its work, its rates and its share of the roof that binds.
void compare_with_peak(Row& row, const Work& work, const Cost& cost, const PhysicalDevice& device);

/// The same for counted work. Its precision is the one whose operations would take longest.
void compare_with_peak(Row& row, const CountedWork& counted, const PhysicalDevice& device);

/// Gives the row a warning for each amount that it declares and that is far from the counted one.
void check_declared_cost(Row& row, const Cost& cost, const CountedWork& counted);

}  // namespace cc
