#pragma once

#include "backends/opengl/gl.hpp"

namespace cc::opengl {

GLenum internal_format(const ImageFormat& format);

// How the host's texels are described to a transfer.
GLenum pixel_format(const ImageFormat& format);
GLenum pixel_type(const ImageFormat& format);

}  // namespace cc::opengl
