#pragma once

#include "compiler/interface/image_format.hpp"

namespace cc::check {

/// Number `index` of the 16 in a block. sRGB stays encoded.
Texel compressed_texel(const ImageFormat& format, const std::byte* block, std::size_t index);

}  // namespace cc::check
