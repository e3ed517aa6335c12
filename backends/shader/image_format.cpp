#include "backends/shader/image_format.hpp"

#include <algorithm>

namespace cc {
namespace {

constexpr ImageFormat make(std::string_view name, Scalar::Kind kind, std::uint8_t bits,
                           std::size_t channels) {
  return {.name = name, .scalar = {.kind = kind, .bits = bits}, .channels = channels};
}

constexpr std::array formats = {
    make("rgba32f", Scalar::Kind::real, 32, 4),
    make("rgba16f", Scalar::Kind::real, 16, 4),
    make("r32f", Scalar::Kind::real, 32, 1),
    make("rgba8", Scalar::Kind::unorm, 8, 4),
    make("rgba8_snorm", Scalar::Kind::snorm, 8, 4),
    make("rg32f", Scalar::Kind::real, 32, 2),
    make("rg16f", Scalar::Kind::real, 16, 2),
    make("r11f_g11f_b10f", Scalar::Kind::real, 11, 3),
    make("r16f", Scalar::Kind::real, 16, 1),
    make("rgba16", Scalar::Kind::unorm, 16, 4),
    make("rgb10_a2", Scalar::Kind::unorm, 10, 4),
    make("rg16", Scalar::Kind::unorm, 16, 2),
    make("rg8", Scalar::Kind::unorm, 8, 2),
    make("r16", Scalar::Kind::unorm, 16, 1),
    make("r8", Scalar::Kind::unorm, 8, 1),
    make("rgba16_snorm", Scalar::Kind::snorm, 16, 4),
    make("rg16_snorm", Scalar::Kind::snorm, 16, 2),
    make("rg8_snorm", Scalar::Kind::snorm, 8, 2),
    make("r16_snorm", Scalar::Kind::snorm, 16, 1),
    make("r8_snorm", Scalar::Kind::snorm, 8, 1),
    make("rgba32i", Scalar::Kind::sint, 32, 4),
    make("rgba16i", Scalar::Kind::sint, 16, 4),
    make("rgba8i", Scalar::Kind::sint, 8, 4),
    make("r32i", Scalar::Kind::sint, 32, 1),
    make("rg32i", Scalar::Kind::sint, 32, 2),
    make("rg16i", Scalar::Kind::sint, 16, 2),
    make("rg8i", Scalar::Kind::sint, 8, 2),
    make("r16i", Scalar::Kind::sint, 16, 1),
    make("r8i", Scalar::Kind::sint, 8, 1),
    make("rgba32ui", Scalar::Kind::uint, 32, 4),
    make("rgba16ui", Scalar::Kind::uint, 16, 4),
    make("rgba8ui", Scalar::Kind::uint, 8, 4),
    make("r32ui", Scalar::Kind::uint, 32, 1),
    make("rgb10_a2ui", Scalar::Kind::uint, 10, 4),
    make("rg32ui", Scalar::Kind::uint, 32, 2),
    make("rg16ui", Scalar::Kind::uint, 16, 2),
    make("rg8ui", Scalar::Kind::uint, 8, 2),
    make("r16ui", Scalar::Kind::uint, 16, 1),
    make("r8ui", Scalar::Kind::uint, 8, 1),
};

}  // namespace

std::span<const ImageFormat> image_formats() { return formats; }

const ImageFormat* find_image_format(std::string_view name) {
  const auto* found = std::ranges::find(formats, name, &ImageFormat::name);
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

std::size_t coordinate_count(ImageShape shape) {
  if (shape == ImageShape::d1) return 1;
  return shape == ImageShape::d2 || shape == ImageShape::d1_array ? 2 : 3;
}

}  // namespace cc
