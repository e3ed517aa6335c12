// Describes Vulkan and its options to the command line and the reports. It needs no Vulkan header,
// so it is in every build.
#pragma once

#include "backends/api.hpp"

namespace cc {

const Api& vulkan_api();

namespace vulkan {

/// Unless told, loose uniforms are pushed where they fit and are safe.
enum class Uniforms : std::uint8_t { push, ubo };
constexpr auto spellings(Uniforms) { return std::array{"push", "ubo"}; }
const Axis& axis_of(Uniforms);

}  // namespace vulkan
}  // namespace cc
