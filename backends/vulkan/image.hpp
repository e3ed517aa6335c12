// A Vulkan image with its own allocation, its views and samplers, and the commands that copy it,
// clear it and make its mipmaps.
#pragma once

#include "backends/vulkan/pipeline_barrier.hpp"

namespace cc::vulkan {

/// Few devices have formats of three channels, so those are given an alpha of 1.
class Image final : public Storage {
public:
  Image(Gpu& gpu, const ImageSpec& spec);

  void write(ByteView contents) override;
  void read(ByteSpan contents) override;

  const ImageSpec& spec() const { return spec_; }
  vk::raii::ImageView create_view(const Subresource& part, const ImageView& view,
                                  bool stored) const;

  /// The layouts that the commands which have been recorded so far leave it in.
  LayoutTracker& layouts() { return layouts_; }
  /// The layout that a level is in now.
  vk::ImageLayout layout(std::size_t level) const {
    return layout_of(layouts_.layouts().at(level));
  }
  void add_transitions(PipelineBarrier& barrier, const std::vector<Transition>& transitions) const;

  // The transitions for these must have been recorded.
  void record_copy(const vk::raii::CommandBuffer& commands, const Copy& copy) const;
  void record_clear(const vk::raii::CommandBuffer& commands, const Clear& clear) const;
  void record_mipmaps(const vk::raii::CommandBuffer& commands) const;

private:
  /// Records the transitions for a transfer to or from the whole image.
  void begin_transfer(const vk::raii::CommandBuffer& commands, bool writes);
  vk::ImageSubresourceLayers layers_of(std::size_t level, const Range& layers) const;
  vk::ImageSubresourceRange range_of(const Subresource& part) const;
  vk::Extent3D extent_of(std::size_t level) const;
  std::vector<vk::BufferImageCopy> transfers() const;

  Gpu* gpu_;
  ImageSpec spec_;
  ImageSpec held_;  ///< With the format that the device has.
  LayoutTracker layouts_;
  vk::raii::DeviceMemory memory_ = nullptr;
  vk::raii::Image image_ = nullptr;
};

/// A separate sampler's view has no format.
vk::raii::Sampler create_sampler(const Gpu& gpu, const ImageView& view);

}  // namespace cc::vulkan
