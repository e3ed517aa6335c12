// The type of a SPIR-V binary, for headers that need no more of SPIR-V than that.
#pragma once

#include <cstdint>
#include <vector>

namespace cc {

using Spirv = std::vector<std::uint32_t>;

/// The API that a GLSL source is written for.
enum class Flavour : std::uint8_t { opengl, vulkan };

}  // namespace cc
