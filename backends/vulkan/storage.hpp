#pragma once

#include "backends/vulkan/gpu.hpp"

namespace cc::vulkan {

class Buffer final : public Storage {
public:
  Buffer(Gpu& gpu, std::size_t size_bytes, Placement placement);

  void write(ByteView contents) override;
  void read(ByteSpan contents) override;

  vk::Buffer handle() const { return *buffer_; }
  std::size_t size_bytes() const { return size_bytes_; }

private:
  Gpu* gpu_;
  std::size_t size_bytes_;
  vk::raii::DeviceMemory memory_ = nullptr;
  vk::raii::Buffer buffer_ = nullptr;
  std::byte* mapped_ = nullptr;
};

/// It stays in the general layout, so no barrier of a plan needs a transition.
class Image final : public Storage {
public:
  Image(Gpu& gpu, const ImageSpec& spec);

  void write(ByteView contents) override;
  void read(ByteSpan contents) override;

  vk::DescriptorImageInfo descriptor() const {
    return {.sampler = *sampler_, .imageView = *view_, .imageLayout = vk::ImageLayout::eGeneral};
  }

private:
  Gpu* gpu_;
  vk::BufferImageCopy whole_;
  vk::raii::DeviceMemory memory_ = nullptr;
  vk::raii::Image image_ = nullptr;
  vk::raii::ImageView view_ = nullptr;
  vk::raii::Sampler sampler_ = nullptr;
};

}  // namespace cc::vulkan
