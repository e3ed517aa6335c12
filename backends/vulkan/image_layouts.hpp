// Finds the layouts that each command of a plan needs its images in. The sequence records the
// transitions to them, and the descriptors name them.
#pragma once

#include "backends/vulkan/image.hpp"

namespace cc::vulkan {

using ImageLayouts = std::map<Image*, WantedLayouts>;

ImageLayouts layouts_for(const Call& call);
ImageLayouts layouts_for(const Plan& plan, const Command& command);

}  // namespace cc::vulkan
