// Describes Vulkan to the command line and the reports, and decides where a port's descriptors and
// push constants go. It needs no Vulkan header, so `port` and `emit` work in every build.
#pragma once

#include "backends/api.hpp"
#include "compiler/interface/interface.hpp"
#include "compiler/spirv/rewrite.hpp"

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

/// What follows VK_DESCRIPTOR_TYPE_ in its type's name.
std::string descriptor_type_name(const Binding& binding);

/// Where a port puts each slot: where its author did, unless another has that place already. Loose
/// uniforms, and whatever would clash, take the lowest binding that is free.
std::map<std::uint32_t, Descriptor> ported_descriptors(const Interface& interface);

}  // namespace vulkan
}  // namespace cc
