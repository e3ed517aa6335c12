// A Vulkan compute pipeline with its layout. Loose uniforms from OpenGL-style GLSL become push
// constants or a uniform buffer here.
#pragma once

#include "backends/vulkan/gpu.hpp"

namespace cc::vulkan {

class Pipeline final : public Program {
public:
  Pipeline(Gpu& gpu, const ProgramSpec& spec);

  vk::Pipeline handle() const { return *pipeline_; }
  vk::PipelineLayout layout() const { return *layout_; }
  vk::DescriptorSetLayout set_layout() const { return *set_layout_; }

  /// The index of the binding that goes in push constants.
  std::optional<std::size_t> pushed() const { return pushed_; }

private:
  Spirv place_uniforms(const Gpu& gpu, const Shader& shader);
  void create_layout(const Gpu& gpu);

  std::optional<std::size_t> pushed_;
  vk::raii::DescriptorSetLayout set_layout_ = nullptr;
  vk::raii::PipelineLayout layout_ = nullptr;
  vk::raii::Pipeline pipeline_ = nullptr;
};

vk::DescriptorType descriptor_type(const Binding& binding);

}  // namespace cc::vulkan
