#include "backends/vulkan/storage.hpp"

#include "support/parallel.hpp"

namespace cc::vulkan {
namespace {

constexpr std::size_t staging_bytes = std::size_t{64} << 20U;

vk::Format format_of(const ImageFormat& format) {
  using enum vk::Format;
  constexpr std::array formats = {eR32G32B32A32Sfloat,
                                  eR16G16B16A16Sfloat,
                                  eR32Sfloat,
                                  eR8G8B8A8Unorm,
                                  eR8G8B8A8Snorm,
                                  eR32G32Sfloat,
                                  eR16G16Sfloat,
                                  eB10G11R11UfloatPack32,
                                  eR16Sfloat,
                                  eR16G16B16A16Unorm,
                                  eA2B10G10R10UnormPack32,
                                  eR16G16Unorm,
                                  eR8G8Unorm,
                                  eR16Unorm,
                                  eR8Unorm,
                                  eR16G16B16A16Snorm,
                                  eR16G16Snorm,
                                  eR8G8Snorm,
                                  eR16Snorm,
                                  eR8Snorm,
                                  eR32G32B32A32Sint,
                                  eR16G16B16A16Sint,
                                  eR8G8B8A8Sint,
                                  eR32Sint,
                                  eR32G32Sint,
                                  eR16G16Sint,
                                  eR8G8Sint,
                                  eR16Sint,
                                  eR8Sint,
                                  eR32G32B32A32Uint,
                                  eR16G16B16A16Uint,
                                  eR8G8B8A8Uint,
                                  eR32Uint,
                                  eA2B10G10R10UintPack32,
                                  eR32G32Uint,
                                  eR16G16Uint,
                                  eR8G8Uint,
                                  eR16Uint,
                                  eR8Uint};
  return formats.at(static_cast<std::size_t>(&format - image_formats().data()));
}

vk::ImageUsageFlags usage_of(const Gpu& gpu, const ImageSpec& spec) {
  using Feature = vk::FormatFeatureFlagBits;
  const auto features =
      gpu.physical().getFormatProperties(format_of(*spec.format)).optimalTilingFeatures;
  const auto require = [&](Feature feature, const char* use) {
    if (!(features & feature))
      throw Unsupported("the device cannot {} {} images", use, spec.format->name);
  };
  vk::ImageUsageFlags usage =
      vk::ImageUsageFlagBits::eTransferSrc | vk::ImageUsageFlagBits::eTransferDst;
  if (spec.stored) {
    require(Feature::eStorageImage, "load and store");
    usage |= vk::ImageUsageFlagBits::eStorage;
  }
  if (spec.sampled || !spec.stored) {
    require(
        spec.filter == Filter::linear ? Feature::eSampledImageFilterLinear : Feature::eSampledImage,
        "sample");
    usage |= vk::ImageUsageFlagBits::eSampled;
  }
  return usage;
}

vk::raii::Sampler create_sampler(const Gpu& gpu, const ImageSpec& spec) {
  using enum vk::SamplerAddressMode;
  const auto wrap = std::array{eClampToEdge, eRepeat, eMirroredRepeat, eClampToBorder}.at(
      static_cast<std::size_t>(spec.wrap));
  const auto filter = spec.filter == Filter::linear ? vk::Filter::eLinear : vk::Filter::eNearest;
  vk::SamplerCreateInfo info{.magFilter = filter,
                             .minFilter = filter,
                             .addressModeU = wrap,
                             .addressModeV = wrap,
                             .addressModeW = wrap,
                             .borderColor = spec.format->scalar.is_integer()
                                                ? vk::BorderColor::eIntTransparentBlack
                                                : vk::BorderColor::eFloatTransparentBlack};
  vk::SamplerCustomBorderColorCreateInfoEXT border{.customBorderColor = {.float32 = spec.border},
                                                   .format = format_of(*spec.format)};
  const bool whole = spec.format->scalar.is_integer();
  if (whole) border.customBorderColor = {.int32 = spec.whole_border()};
  if (spec.border != std::array<float, 4>{}) {
    if (!gpu.features().custom_borders)
      throw Unsupported("a border colour needs VK_EXT_custom_border_color");
    info.pNext = &border;
    info.borderColor = whole ? vk::BorderColor::eIntCustomEXT : vk::BorderColor::eFloatCustomEXT;
  }
  return gpu.device().createSampler(info);
}

}  // namespace

Buffer::Buffer(Gpu& gpu, std::size_t size_bytes, Placement placement)
    : gpu_(&gpu), size_bytes_(size_bytes) {
  using enum vk::BufferUsageFlagBits;
  using Memory = vk::MemoryPropertyFlagBits;
  guarded([&] {
    buffer_ = gpu.device().createBuffer(
        {.size = round_up(size_bytes, 16),
         .usage = eStorageBuffer | eUniformBuffer | eIndirectBuffer | eTransferSrc | eTransferDst});
    const bool on_host = placement == Placement::pinned_host;
    memory_ = on_host
                  ? gpu.allocate(buffer_.getMemoryRequirements(),
                                 Memory::eHostVisible | Memory::eHostCoherent, Memory::eHostCached)
                  : gpu.allocate(buffer_.getMemoryRequirements(), Memory::eDeviceLocal);
    buffer_.bindMemory(*memory_, 0);
    if (on_host) mapped_ = static_cast<std::byte*>(memory_.mapMemory(0, VK_WHOLE_SIZE));
  });
}

void Buffer::write(ByteView contents) {
  if (mapped_ != nullptr) {
    parallel_copy(contents, mapped_);
    return;
  }
  Buffer& staging = gpu_->staging();
  for (std::size_t offset = 0; offset < contents.size(); offset += staging_bytes) {
    const std::size_t size = std::min(staging_bytes, contents.size() - offset);
    staging.write(contents.subspan(offset, size));
    gpu_->execute([&](const auto& commands) {
      commands.copyBuffer(staging.handle(), *buffer_,
                          vk::BufferCopy{.dstOffset = offset, .size = size});
    });
  }
}

void Buffer::read(ByteSpan contents) {
  if (mapped_ != nullptr) {
    parallel_copy({mapped_, contents.size()}, contents.data());
    return;
  }
  Buffer& staging = gpu_->staging();
  for (std::size_t offset = 0; offset < contents.size(); offset += staging_bytes) {
    const std::size_t size = std::min(staging_bytes, contents.size() - offset);
    gpu_->execute([&](const auto& commands) {
      commands.copyBuffer(*buffer_, staging.handle(),
                          vk::BufferCopy{.srcOffset = offset, .size = size});
    });
    staging.read(contents.subspan(offset, size));
  }
}

void Buffer::copy_to(const Buffer& other) const {
  gpu_->execute([&](const auto& commands) {
    commands.copyBuffer(*buffer_, other.handle(), vk::BufferCopy{.size = size_bytes_});
  });
}

Buffer& Gpu::staging() {
  if (!staging_) staging_ = std::make_unique<Buffer>(*this, staging_bytes, Placement::pinned_host);
  return dynamic_cast<Buffer&>(*staging_);
}

Image::Image(Gpu& gpu, const ImageSpec& spec) : gpu_(&gpu) {
  using View = vk::ImageViewType;
  const auto shape = static_cast<std::size_t>(spec.shape);
  Size3 extent = spec.size;
  const std::uint32_t layers =
      is_layered(spec.shape) ? std::exchange(extent.at(coordinate_count(spec.shape) - 1), 1) : 1;
  whole_ = {
      .imageSubresource = {.aspectMask = vk::ImageAspectFlagBits::eColor, .layerCount = layers},
      .imageExtent = {.width = extent[0], .height = extent[1], .depth = extent[2]}};
  const vk::ImageSubresourceRange range{
      .aspectMask = vk::ImageAspectFlagBits::eColor, .levelCount = 1, .layerCount = layers};
  guarded([&] {
    image_ = gpu.device().createImage({.imageType = static_cast<vk::ImageType>(shape % 3),
                                       .format = format_of(*spec.format),
                                       .extent = whole_.imageExtent,
                                       .mipLevels = 1,
                                       .arrayLayers = layers,
                                       .usage = usage_of(gpu, spec)});
    memory_ =
        gpu.allocate(image_.getMemoryRequirements(), vk::MemoryPropertyFlagBits::eDeviceLocal);
    image_.bindMemory(*memory_, 0);
    view_ = gpu.device().createImageView(
        {.image = *image_,
         .viewType =
             std::array{View::e1D, View::e2D, View::e3D, View::e1DArray, View::e2DArray}.at(shape),
         .format = format_of(*spec.format),
         .subresourceRange = range});
    if (spec.sampled) sampler_ = create_sampler(gpu, spec);
  });
  const vk::ImageMemoryBarrier transition{.newLayout = vk::ImageLayout::eGeneral,
                                          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .image = *image_,
                                          .subresourceRange = range};
  gpu.execute([&](const auto& commands) {
    commands.pipelineBarrier(vk::PipelineStageFlagBits::eAllCommands,
                             vk::PipelineStageFlagBits::eAllCommands, {}, {}, {}, transition);
  });
}

void Image::write(ByteView contents) {
  Buffer staging(*gpu_, contents.size(), Placement::pinned_host);
  staging.write(contents);
  gpu_->execute([&](const auto& commands) {
    commands.copyBufferToImage(staging.handle(), *image_, vk::ImageLayout::eGeneral, whole_);
  });
}

void Image::read(ByteSpan contents) {
  Buffer staging(*gpu_, contents.size(), Placement::pinned_host);
  gpu_->execute([&](const auto& commands) {
    commands.copyImageToBuffer(*image_, vk::ImageLayout::eGeneral, staging.handle(), whole_);
  });
  staging.read(contents);
}

}  // namespace cc::vulkan
