// Records the shaders of the recorded program. Sources are kept when a program is linked, because
// applications often delete their shaders after that.
#pragma once

#include "recorder/opengl/lookup.hpp"

namespace cc::recorder {

/// The one that a dispatch would run, whether by itself or in a pipeline.
GLuint current_program();

/// Adds it to the frame, and returns its place. Throws Unsupported if its shaders are not known.
std::size_t record_program(GLuint program);

}  // namespace cc::recorder
