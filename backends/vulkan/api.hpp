#pragma once

#include "backends/api.hpp"
#include "compiler/interface/interface.hpp"

namespace cc {

const Api& vulkan_api();

namespace vulkan {

/// Unless told, loose uniforms are pushed where they fit and are safe.
enum class Uniforms : std::uint8_t { push, ubo };
constexpr auto spellings(Uniforms) { return std::array{"push", "ubo"}; }
const Axis& axis_of(Uniforms);

/// The loose uniforms or the block that go in push constants; null if there is none.
/// Throws Unsupported if the settings would make two.
const Binding* pushed_block(const Interface& interface, const Settings& settings);

}  // namespace vulkan
}  // namespace cc
