#include "backends/vulkan/formats.hpp"

#include <map>

namespace cc::vulkan {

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
      {"srgb8_alpha8", eR8G8B8A8Srgb},
      {"rgb32f", eR32G32B32Sfloat},
      {"rgb32i", eR32G32B32Sint},
      {"rgb32ui", eR32G32B32Uint},
      {"compressed_rgb_s3tc_dxt1", eBc1RgbUnormBlock},
      {"compressed_rgba_s3tc_dxt1", eBc1RgbaUnormBlock},
      {"compressed_rgba_s3tc_dxt3", eBc2UnormBlock},
      {"compressed_rgba_s3tc_dxt5", eBc3UnormBlock},
      {"compressed_srgb_s3tc_dxt1", eBc1RgbSrgbBlock},
      {"compressed_srgb_alpha_s3tc_dxt1", eBc1RgbaSrgbBlock},
      {"compressed_srgb_alpha_s3tc_dxt3", eBc2SrgbBlock},
      {"compressed_srgb_alpha_s3tc_dxt5", eBc3SrgbBlock},
      {"compressed_red_rgtc1", eBc4UnormBlock},
      {"compressed_signed_red_rgtc1", eBc4SnormBlock},
      {"compressed_rg_rgtc2", eBc5UnormBlock},
      {"compressed_signed_rg_rgtc2", eBc5SnormBlock},
      {"compressed_rgb_bptc_unsigned_float", eBc6HUfloatBlock},
      {"compressed_rgb_bptc_signed_float", eBc6HSfloatBlock},
      {"compressed_rgba_bptc_unorm", eBc7UnormBlock},
      {"compressed_srgb_alpha_bptc_unorm", eBc7SrgbBlock},
  };
  if (format.is_depth()) return format.scalar.bits == 16 ? eD16Unorm : eD32Sfloat;
  return formats.at(format.name);
}

}  // namespace cc::vulkan
