#include "backends/vulkan/storage.hpp"

#include "support/parallel.hpp"

namespace cc::vulkan {
namespace {

constexpr std::size_t staging_bytes = std::size_t{64} << 20U;

vk::Format format_of(const ImageFormat& format) {
  using enum vk::Format;
  static const std::map<std::string_view, vk::Format> formats = {
      {"rgba32f", eR32G32B32A32Sfloat},
      {"rgba16f", eR16G16B16A16Sfloat},
      {"r32f", eR32Sfloat},
      {"rgba8", eR8G8B8A8Unorm},
      {"rgba8_snorm", eR8G8B8A8Snorm},
      {"rg32f", eR32G32Sfloat},
      {"rg16f", eR16G16Sfloat},
      {"r11f_g11f_b10f", eB10G11R11UfloatPack32},
      {"r16f", eR16Sfloat},
      {"rgba16", eR16G16B16A16Unorm},
      {"rgb10_a2", eA2B10G10R10UnormPack32},
      {"rg16", eR16G16Unorm},
      {"rg8", eR8G8Unorm},
      {"r16", eR16Unorm},
      {"r8", eR8Unorm},
      {"rgba16_snorm", eR16G16B16A16Snorm},
      {"rg16_snorm", eR16G16Snorm},
      {"rg8_snorm", eR8G8Snorm},
      {"r16_snorm", eR16Snorm},
      {"r8_snorm", eR8Snorm},
      {"rgba32i", eR32G32B32A32Sint},
      {"rgba16i", eR16G16B16A16Sint},
      {"rgba8i", eR8G8B8A8Sint},
      {"r32i", eR32Sint},
      {"rg32i", eR32G32Sint},
      {"rg16i", eR16G16Sint},
      {"rg8i", eR8G8Sint},
      {"r16i", eR16Sint},
      {"r8i", eR8Sint},
      {"rgba32ui", eR32G32B32A32Uint},
      {"rgba16ui", eR16G16B16A16Uint},
      {"rgba8ui", eR8G8B8A8Uint},
      {"r32ui", eR32Uint},
      {"rgb10_a2ui", eA2B10G10R10UintPack32},
      {"rg32ui", eR32G32Uint},
      {"rg16ui", eR16G16Uint},
      {"rg8ui", eR8G8Uint},
      {"r16ui", eR16Uint},
      {"r8ui", eR8Uint},
  };
  return formats.at(format.name);
}

vk::ImageViewType view_type(Shape shape) {
  using enum vk::ImageViewType;
  if (shape.dimensions == 3) return e3D;
  if (shape.dimensions == 2) return shape.layered ? e2DArray : e2D;
  return shape.layered ? e1DArray : e1D;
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
    require(spec.sampler.filter == Filter::linear ? Feature::eSampledImageFilterLinear
                                                  : Feature::eSampledImage,
            "sample");
    usage |= vk::ImageUsageFlagBits::eSampled;
  }
  return usage;
}

vk::raii::Sampler create_sampler(const Gpu& gpu, const ImageSpec& spec) {
  using enum vk::SamplerAddressMode;
  const auto wrap = std::array{eClampToEdge, eRepeat, eMirroredRepeat, eClampToBorder}.at(
      static_cast<std::size_t>(spec.sampler.wrap));
  const auto filter =
      spec.sampler.filter == Filter::linear ? vk::Filter::eLinear : vk::Filter::eNearest;
  vk::SamplerCreateInfo info{.magFilter = filter,
                             .minFilter = filter,
                             .addressModeU = wrap,
                             .addressModeV = wrap,
                             .addressModeW = wrap,
                             .borderColor = spec.format->scalar.is_integer()
                                                ? vk::BorderColor::eIntTransparentBlack
                                                : vk::BorderColor::eFloatTransparentBlack};
  vk::SamplerCustomBorderColorCreateInfoEXT border{
      .customBorderColor = {.float32 = spec.sampler.border}, .format = format_of(*spec.format)};
  const bool whole = spec.format->scalar.is_integer();
  if (whole) border.customBorderColor = {.int32 = spec.sampler.whole_border()};
  if (spec.sampler.border != std::array<float, 4>{}) {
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

Buffer& Gpu::staging() {
  if (!staging_) staging_ = std::make_unique<Buffer>(*this, staging_bytes, Placement::pinned_host);
  return dynamic_cast<Buffer&>(*staging_);
}

Image::Image(Gpu& gpu, const ImageSpec& spec) : gpu_(&gpu) {
  constexpr std::array types = {vk::ImageType::e1D, vk::ImageType::e2D, vk::ImageType::e3D};
  Size3 extent = spec.size;
  const std::uint32_t layers =
      spec.shape.layered ? std::exchange(extent.at(spec.shape.coordinates() - 1), 1) : 1;
  whole_ = {
      .imageSubresource = {.aspectMask = vk::ImageAspectFlagBits::eColor, .layerCount = layers},
      .imageExtent = {.width = extent[0], .height = extent[1], .depth = extent[2]}};
  const vk::ImageSubresourceRange range{
      .aspectMask = vk::ImageAspectFlagBits::eColor, .levelCount = 1, .layerCount = layers};
  guarded([&] {
    image_ = gpu.device().createImage({.imageType = types.at(spec.shape.dimensions - 1),
                                       .format = format_of(*spec.format),
                                       .extent = whole_.imageExtent,
                                       .mipLevels = 1,
                                       .arrayLayers = layers,
                                       .usage = usage_of(gpu, spec)});
    memory_ =
        gpu.allocate(image_.getMemoryRequirements(), vk::MemoryPropertyFlagBits::eDeviceLocal);
    image_.bindMemory(*memory_, 0);
    view_ = gpu.device().createImageView({.image = *image_,
                                          .viewType = view_type(spec.shape),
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
