// Runs a Plan as a Vulkan command buffer, with pipeline barriers, and times it with timestamp
// queries.
#pragma once

#include "backends/vulkan/gpu.hpp"

namespace cc::vulkan {

std::unique_ptr<Sequence> record(Gpu& gpu, const Plan& plan);

std::string describe(const Barrier& barrier);

/// The names of the values of Batch::stamps.
std::vector<std::string> stamp_placements();

}  // namespace cc::vulkan
