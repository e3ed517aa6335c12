#pragma once

#include <string>

#include "compiler/spirv/spirv.hpp"

namespace cc {

/// GLSL 4.50 for either API, written by SPIRV-Cross. Throws Unsupported.
std::string decompile(const Spirv& spirv, Flavour flavour);

}  // namespace cc
