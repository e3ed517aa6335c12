// Maps an ImageFormat to Vulkan's enum.
#pragma once

#include "backends/vulkan/instance.hpp"

namespace cc::vulkan {

vk::Format format_of(const ImageFormat& format);

}  // namespace cc::vulkan
