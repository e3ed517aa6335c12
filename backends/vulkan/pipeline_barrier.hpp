// Turns the barriers and transitions of plan.hpp into a call of vkCmdPipelineBarrier. The flags are
// worked out when the object is built, so that recording it during a measurement costs little.
#pragma once

#include "backends/vulkan/gpu.hpp"
#include "backends/vulkan/plan.hpp"

namespace cc::vulkan {

vk::ImageLayout layout_of(ImageLayout layout);

struct PipelineBarrier {
  vk::PipelineStageFlags from;
  vk::PipelineStageFlags to;
  vk::MemoryBarrier memory;
  std::vector<vk::ImageMemoryBarrier> images;

  PipelineBarrier() = default;
  explicit PipelineBarrier(const Dependency& dependency);

  /// `range` has the transition's levels, and all layers.
  void add(const Transition& transition, vk::Image image, const vk::ImageSubresourceRange& range);

  /// An empty barrier records nothing.
  void record(const vk::raii::CommandBuffer& commands) const;
};

}  // namespace cc::vulkan
