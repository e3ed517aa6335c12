#pragma once

#include "harness/workload/job.hpp"

namespace cc {

/// `layout` is what the other three have in common, for the host's code.
enum class EmitTarget : std::uint8_t { vulkan_glsl, spirv, opencl, layout };
constexpr auto spellings(EmitTarget) {
  return std::array{"vulkan-glsl", "spirv", "opencl", "layout"};
}

/// Those that change what is emitted.
std::vector<const Axis*> emit_axes();

std::string emit(const Job& job, const Kernel& kernel, EmitTarget target, const Settings& settings);

}  // namespace cc
