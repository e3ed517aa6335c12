// Creates and fills the descriptor sets of a plan before it is timed, so that running the plan only
// has to bind them.
#pragma once

#include "backends/vulkan/buffer.hpp"
#include "backends/vulkan/program.hpp"

namespace cc::vulkan {

/// The descriptor sets for each call of a plan, with the views, samplers and uniforms that they
/// name.
class DescriptorSets {
public:
  DescriptorSets(Gpu& gpu, const std::vector<Call>& calls);

  const std::vector<vk::DescriptorSet>& operator[](std::size_t call) const { return sets_[call]; }

private:
  void create_pool(const std::vector<Call>& calls);
  void allocate(const Pipeline& pipeline);
  void write(const Call& call, std::size_t index, std::size_t constants_offset);
  vk::Sampler sampler_for(const ImageView& view);

  Gpu* gpu_;
  std::unique_ptr<Buffer> constants_;
  std::map<ImageView, vk::raii::Sampler> samplers_;
  std::vector<vk::raii::ImageView> image_views_;
  std::vector<vk::raii::BufferView> buffer_views_;
  vk::raii::DescriptorPool pool_ = nullptr;
  std::vector<vk::raii::DescriptorSet> owned_;
  std::vector<std::vector<vk::DescriptorSet>> sets_;  ///< By call.
};

}  // namespace cc::vulkan
