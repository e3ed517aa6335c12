#pragma once

#include "harness/workload/job.hpp"

namespace cc {

/// The kernel as "vulkan-glsl", "spirv" or "opencl", or the "layout" that all three of them have.
std::string emit(const Job& job, const Kernel& kernel, const std::string& target,
                 const Settings& settings);

/// "storage buffer", "sampler".
std::string kind_name(const Binding& binding);

}  // namespace cc
