#pragma once

#include <string>

#include "backends/shader/glslang.hpp"

namespace cc {

/// GLSL 4.50 for either API, written by SPIRV-Cross. Throws Unsupported.
std::string decompile(const Spirv& spirv, Flavour flavour);

}  // namespace cc
