// Compiles GLSL and HLSL to SPIR-V with glslang. GLSL that was written for OpenGL is compiled under
// glslang's relaxed Vulkan rules, which gather loose uniforms into a block.
#pragma once

#include <set>

#include "compiler/front/leniency.hpp"
#include "compiler/spirv/spirv.hpp"

namespace cc {

struct Compiled {
  Flavour flavour = Flavour::opengl;
  Spirv spirv;  ///< For Vulkan 1.1, with line numbers; bindings may still collide.
  /// Compiled under OpenGL's rules, which keep uniform initialisers; empty if there are none.
  Spirv with_initialisers;
  std::vector<Diagnostic> leniencies;
  Source fixed;  ///< With those put right.
};

inline constexpr std::array<std::string_view, 12> words_of_vulkan_alone = {
    "sampler",        "samplerShadow", "texture1D",     "texture2D",
    "texture3D",      "textureCube",   "textureBuffer", "texture1DArray",
    "texture2DArray", "utexture2D",    "itexture2D",    "subpassInput"};

/// The name under which glslang offers what an OpenGL extension does.
std::string extension_in_glslang(const std::string& name);

/// Throws InputError unless Vulkan's own rules, and not the relaxed ones, take it as it is.
Spirv compile_strict_vulkan(const Source& source);

/// Throws InputError with the file, line and cause.
Compiled compile_glsl(const Source& source);

/// The names of the buffer blocks that declare no binding. SPIR-V gives them all binding 0.
std::set<std::string> blocks_without_binding(const Compiled& compiled);

/// As compile_glsl, from the function that is `wanted`: if none is, `main`, or else the only one
/// with a workgroup size. The module has yet to be legalised.
Compiled compile_hlsl(const Source& source, const std::string& wanted);

}  // namespace cc
