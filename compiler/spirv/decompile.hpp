// Turns SPIR-V back into GLSL with SPIRV-Cross. OpenGL gets this for shaders that it cannot take as
// they are, and `emit` prints it.
#pragma once

#include <optional>
#include <string>

#include "compiler/spirv/spirv.hpp"

namespace cc {

/// A uniform that stands for a separate texture and a sampler that the shader uses together.
struct CombinedSampler {
  std::string name;
  std::uint32_t texture_slot = 0;
  std::optional<std::uint32_t> sampler_slot;  ///< None where the texture is only fetched from.
};

struct Decompiled {
  std::string text;
  std::vector<CombinedSampler> combined;  ///< Only for OpenGL.
};

/// GLSL 4.50 for either API, written by SPIRV-Cross. Throws Unsupported.
Decompiled decompile(const Spirv& spirv, Flavour flavour);

}  // namespace cc
