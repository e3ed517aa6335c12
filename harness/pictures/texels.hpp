// Converts texels between formats and makes mip levels, on the host. Neither function takes a
// compressed format.
#pragma once

#include "compiler/interface/image.hpp"
#include "support/bytes.hpp"

namespace cc {

/// Values are kept, so 255 of 8 bits becomes 1, or stays 255 in an integer image. No gamma is
/// applied, except that floats are taken as linear light and encoded for sRGB.
Bytes convert_texels(ByteView texels, const ImageFormat& from, const ImageFormat& to);

/// Fills the levels from `first` on, each with means of the one before. Where a side is odd, a
/// texel counts by how much of it is covered. sRGB is averaged as linear light.
void box_filter_levels(const ImageSpec& spec, std::size_t first, ByteSpan contents);

}  // namespace cc
