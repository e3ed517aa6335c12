#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "backends/shader/layout.hpp"

namespace cc {

/// One of GLSL's image formats.
struct ImageFormat {
  std::string_view name;  ///< The layout qualifier.
  Scalar scalar;          ///< Of the first channel.
  std::size_t channels = 1;

  std::size_t texel_bytes() const {
    return scalar.size_bytes() * (scalar.is_packed() ? 1 : channels);
  }
};

/// In the order of SPIR-V's ImageFormat, from 1.
std::span<const ImageFormat> image_formats();

/// Null for an unknown name.
const ImageFormat* find_image_format(std::string_view name);

/// An image's host data as a block: an unsized array of texels.
Layout texel_layout(const ImageFormat& format);

enum class ImageShape : std::uint8_t { d1, d2, d3, d1_array, d2_array };

/// How many coordinates address a texel, the layer included.
std::size_t coordinate_count(ImageShape shape);

inline bool is_layered(ImageShape shape) {
  return shape == ImageShape::d1_array || shape == ImageShape::d2_array;
}

enum class Filter : std::uint8_t { nearest, linear };
enum class Wrap : std::uint8_t { clamp, repeat, mirror, border };

struct ImageSpec {
  ImageShape shape = ImageShape::d2;
  std::array<std::uint32_t, 3> size = {1, 1, 1};  ///< An array's layers are its last coordinate.
  const ImageFormat* format = nullptr;
  Filter filter = Filter::nearest;
  Wrap wrap = Wrap::clamp;
  std::array<float, 4> border = {};
  bool stored = false;   ///< Some pass binds it as an image.
  bool sampled = false;  ///< Some pass binds it as a sampler.

  /// The border of an integer image.
  std::array<std::int32_t, 4> whole_border() const {
    const auto part = [&](std::size_t i) { return static_cast<std::int32_t>(border.at(i)); };
    return {part(0), part(1), part(2), part(3)};
  }
  std::size_t texel_count() const { return std::size_t{size[0]} * size[1] * size[2]; }
  std::size_t size_bytes() const { return texel_count() * format->texel_bytes(); }
  bool operator==(const ImageSpec&) const = default;
};

}  // namespace cc
