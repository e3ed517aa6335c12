#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "compiler/interface/layout.hpp"

namespace cc {

/// One of GLSL's image formats. A back end finds its own constant for it by `name`.
struct ImageFormat {
  std::string_view name;  ///< The layout qualifier.
  std::uint32_t spirv = 0;
  Scalar scalar;  ///< Of the first channel.
  std::size_t channels = 1;

  std::size_t texel_bytes() const {
    return scalar.size_bytes() * (scalar.is_packed() ? 1 : channels);
  }
};

std::span<const ImageFormat> image_formats();

/// Null for an unknown name.
const ImageFormat* find_image_format(std::string_view name);

/// By SPIR-V's ImageFormat. Null for Unknown, and for those that GLSL's core lacks.
const ImageFormat* find_spirv_format(std::uint32_t spirv);

/// An image's host data as a block: an unsized array of texels.
Layout texel_layout(const ImageFormat& format);

}  // namespace cc
