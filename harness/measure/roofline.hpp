#pragma once

#include "harness/job/job.hpp"
#include "harness/peak/physical_device.hpp"
#include "harness/results/row.hpp"

namespace cc {

/// Gives a timed row its work, its rates and its share of the roof that binds.
void hold_against_peak(Row& row, const Work& work, const Cost& cost, const PhysicalDevice& device);

}  // namespace cc
