// The table of texel formats, and the host's code to read and write texels. Each back end maps
// these formats to its own enums.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "compiler/interface/layout.hpp"

namespace cc {

/// One of OpenGL's sized formats. A back end finds its own constant for it by `name`.
struct ImageFormat {
  enum class Coding : std::uint8_t { plain, depth, bc1, bc2, bc3, bc4, bc5, bc6h, bc7 };

  std::string_view name;    ///< GLSL's layout qualifier, or else OpenGL's name in lower case.
  std::uint32_t spirv = 0;  ///< 0 if no shader can store it.
  Scalar scalar;            ///< Of the first channel.
  std::size_t channels = 1;
  Coding coding = Coding::plain;
  bool srgb = false;

  bool is_depth() const { return coding == Coding::depth; }
  bool is_compressed() const { return coding >= Coding::bc1; }
  bool has_signed_blocks() const { return name.find("_signed_") != std::string_view::npos; }
  std::size_t block_side() const { return is_compressed() ? 4 : 1; }
  /// Of a block, if it is compressed.
  std::size_t texel_bytes() const {
    if (is_compressed()) return coding == Coding::bc1 || coding == Coding::bc4 ? 8 : 16;
    return scalar.size_bytes() * (scalar.is_packed() ? 1 : channels);
  }
};

std::span<const ImageFormat> image_formats();

/// Null for an unknown name. An extension's `_ext` or `_arb` may follow it.
const ImageFormat* find_image_format(std::string_view name);

/// By SPIR-V's ImageFormat. Null for Unknown, and for those that GLSL's core lacks.
const ImageFormat* find_spirv_format(std::uint32_t spirv);

/// The format with an alpha channel added, if it has three unpacked ones; else itself.
const ImageFormat* with_alpha(const ImageFormat* format);

/// The format through which a shader stores it: sRGB goes as its codes. Null if there is none.
const ImageFormat* storable_format(const ImageFormat& format);

/// An image's host data as a block: an unsized array of texels, or of the bytes of blocks.
Layout texel_layout(const ImageFormat& format);

using Texel = std::array<double, 4>;

/// Reads and writes the texels of a format that is not compressed. sRGB stays encoded.
class TexelCodec {
public:
  explicit TexelCodec(const ImageFormat& format) : layout_(texel_layout(format)) {}

  /// The channels that it lacks are 0, and alpha 1.
  Texel load(const std::byte* at) const;
  void store(std::byte* at, const Texel& texel) const;

private:
  Layout layout_;
};

/// A stored texel as the floats, or the integers, from which an API's clear would make it.
std::array<std::uint32_t, 4> clear_colour(const ImageFormat& format, const std::byte* texel);

/// Both leave alpha as it is.
Texel srgb_to_linear(Texel texel);
Texel linear_to_srgb(Texel texel);

}  // namespace cc
