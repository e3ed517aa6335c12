// The texel formats that DDS and KTX 2 files name. Most are formats that images have. The rest,
// such as BGRA, 5-6-5 and RGB9E5, are unpacked into one that holds the same values.
#pragma once

#include <array>
#include <optional>

#include "harness/pictures/picture.hpp"

namespace cc {

/// The bits of a texel that hold red, green, blue and alpha; 0 for a channel that is absent.
using ChannelMasks = std::array<std::uint32_t, 4>;

struct StoredFormat {
  std::string_view name;     ///< Of the image format that it is read as.
  std::uint32_t dxgi = 0;    ///< Its number in Direct3D, or 0.
  std::uint32_t vulkan = 0;  ///< Likewise in Vulkan.
  std::uint32_t bits = 0;    ///< Of a texel in the file, if that has to be unpacked.
  ChannelMasks masks = {};   ///< All 0 for RGB9E5.

  /// An image format with texels of the file's size, for reading them before they are unpacked.
  const ImageFormat* as_stored() const;

  /// Gives a picture that was read as_stored() its real format.
  void unpack(Picture& picture) const;
};

/// Nothing for a format that cannot be read.
std::optional<StoredFormat> format_in_dxgi(std::uint32_t number);
std::optional<StoredFormat> format_in_vulkan(std::uint32_t number);
std::optional<StoredFormat> format_with_masks(std::uint32_t bits, const ChannelMasks& masks,
                                              bool is_signed);

}  // namespace cc
