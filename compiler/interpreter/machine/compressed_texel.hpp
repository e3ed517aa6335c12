// Decodes one texel of a block-compressed texture, BC1 to BC7, for the interpreter. It shares its
// decoders with the OpenCL translation, so the tests compare both with an independent decoder.
#pragma once

#include "compiler/interface/image_format.hpp"

namespace cc::interpreter {

/// Number `index` of the 16 in a block. sRGB stays encoded.
Texel compressed_texel(const ImageFormat& format, const std::byte* block, std::size_t index);

}  // namespace cc::interpreter
