// Maps an ImageFormat to OpenGL's enums. The back end and the OpenGL recorder share it.
#pragma once

#include "compiler/interface/image_format.hpp"

namespace cc::opengl {

// Each is a GLenum.
std::uint32_t internal_format(const ImageFormat& format);

// How the host's texels are described to a transfer.
std::uint32_t pixel_format(const ImageFormat& format);
std::uint32_t pixel_type(const ImageFormat& format);

}  // namespace cc::opengl
