#include "compiler/interface/image_format.hpp"

#include <spirv/unified1/spirv.h>

#include <algorithm>
#include <array>

namespace cc {
namespace {

constexpr ImageFormat make(std::string_view name, SpvImageFormat spirv, Scalar::Kind kind,
                           std::uint8_t bits, std::size_t channels) {
  return {
      .name = name, .spirv = spirv, .scalar = {.kind = kind, .bits = bits}, .channels = channels};
}

constexpr std::array formats = {
    make("rgba32f", SpvImageFormatRgba32f, Scalar::Kind::real, 32, 4),
    make("rgba16f", SpvImageFormatRgba16f, Scalar::Kind::real, 16, 4),
    make("r32f", SpvImageFormatR32f, Scalar::Kind::real, 32, 1),
    make("rgba8", SpvImageFormatRgba8, Scalar::Kind::unorm, 8, 4),
    make("rgba8_snorm", SpvImageFormatRgba8Snorm, Scalar::Kind::snorm, 8, 4),
    make("rg32f", SpvImageFormatRg32f, Scalar::Kind::real, 32, 2),
    make("rg16f", SpvImageFormatRg16f, Scalar::Kind::real, 16, 2),
    make("r11f_g11f_b10f", SpvImageFormatR11fG11fB10f, Scalar::Kind::real, 11, 3),
    make("r16f", SpvImageFormatR16f, Scalar::Kind::real, 16, 1),
    make("rgba16", SpvImageFormatRgba16, Scalar::Kind::unorm, 16, 4),
    make("rgb10_a2", SpvImageFormatRgb10A2, Scalar::Kind::unorm, 10, 4),
    make("rg16", SpvImageFormatRg16, Scalar::Kind::unorm, 16, 2),
    make("rg8", SpvImageFormatRg8, Scalar::Kind::unorm, 8, 2),
    make("r16", SpvImageFormatR16, Scalar::Kind::unorm, 16, 1),
    make("r8", SpvImageFormatR8, Scalar::Kind::unorm, 8, 1),
    make("rgba16_snorm", SpvImageFormatRgba16Snorm, Scalar::Kind::snorm, 16, 4),
    make("rg16_snorm", SpvImageFormatRg16Snorm, Scalar::Kind::snorm, 16, 2),
    make("rg8_snorm", SpvImageFormatRg8Snorm, Scalar::Kind::snorm, 8, 2),
    make("r16_snorm", SpvImageFormatR16Snorm, Scalar::Kind::snorm, 16, 1),
    make("r8_snorm", SpvImageFormatR8Snorm, Scalar::Kind::snorm, 8, 1),
    make("rgba32i", SpvImageFormatRgba32i, Scalar::Kind::sint, 32, 4),
    make("rgba16i", SpvImageFormatRgba16i, Scalar::Kind::sint, 16, 4),
    make("rgba8i", SpvImageFormatRgba8i, Scalar::Kind::sint, 8, 4),
    make("r32i", SpvImageFormatR32i, Scalar::Kind::sint, 32, 1),
    make("rg32i", SpvImageFormatRg32i, Scalar::Kind::sint, 32, 2),
    make("rg16i", SpvImageFormatRg16i, Scalar::Kind::sint, 16, 2),
    make("rg8i", SpvImageFormatRg8i, Scalar::Kind::sint, 8, 2),
    make("r16i", SpvImageFormatR16i, Scalar::Kind::sint, 16, 1),
    make("r8i", SpvImageFormatR8i, Scalar::Kind::sint, 8, 1),
    make("rgba32ui", SpvImageFormatRgba32ui, Scalar::Kind::uint, 32, 4),
    make("rgba16ui", SpvImageFormatRgba16ui, Scalar::Kind::uint, 16, 4),
    make("rgba8ui", SpvImageFormatRgba8ui, Scalar::Kind::uint, 8, 4),
    make("r32ui", SpvImageFormatR32ui, Scalar::Kind::uint, 32, 1),
    make("rgb10_a2ui", SpvImageFormatRgb10a2ui, Scalar::Kind::uint, 10, 4),
    make("rg32ui", SpvImageFormatRg32ui, Scalar::Kind::uint, 32, 2),
    make("rg16ui", SpvImageFormatRg16ui, Scalar::Kind::uint, 16, 2),
    make("rg8ui", SpvImageFormatRg8ui, Scalar::Kind::uint, 8, 2),
    make("r16ui", SpvImageFormatR16ui, Scalar::Kind::uint, 16, 1),
    make("r8ui", SpvImageFormatR8ui, Scalar::Kind::uint, 8, 1),
};

}  // namespace

std::span<const ImageFormat> image_formats() { return formats; }

const ImageFormat* find_image_format(std::string_view name) {
  const auto* found = std::ranges::find(formats, name, &ImageFormat::name);
  return found == formats.end() ? nullptr : found;
}

const ImageFormat* find_spirv_format(std::uint32_t spirv) {
  const auto* found = std::ranges::find(formats, spirv, &ImageFormat::spirv);
  return found == formats.end() ? nullptr : found;
}

Layout texel_layout(const ImageFormat& format) {
  Layout layout{.tail = {.count = 0, .stride = format.texel_bytes()}};
  for (std::size_t channel = 0; channel < format.channels; ++channel) {
    Field field{.name = std::string("texel[].") + std::string_view("rgba").at(channel),
                .scalar = format.scalar,
                .arrays = {layout.tail}};
    if (format.scalar.is_packed()) {
      // The last channel takes what is left of the word.
      field.scalar.shift = static_cast<std::uint8_t>(channel * format.scalar.bits);
      field.scalar.bits = std::min<std::uint8_t>(format.scalar.bits, 32 - field.scalar.shift);
    } else {
      field.offset = channel * format.scalar.size_bytes();
    }
    layout.fields.push_back(field);
  }
  return layout;
}

}  // namespace cc
