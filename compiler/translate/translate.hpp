// The entry to the translator from SPIR-V to OpenCL C, which is how a GLSL shader runs on OpenCL.
// families.hpp lists the code for each kind of instruction.
#pragma once

#include <map>
#include <string>

#include "compiler/shader.hpp"
#include "compiler/translate/kernel_arguments.hpp"
#include "compiler/translate/target.hpp"

namespace cc {

struct Translation {
  std::string source;
  std::string options;  ///< For clBuildProgram.
  std::vector<KernelArgument> arguments;
};

inline constexpr const char* translated_kernel_name = "shader_main";

/// OpenCL C 1.2 for `spirv`, which is the shader's module, optimised or not.
/// Throws Unsupported with the construct and its line.
Translation translate_to_opencl(const Shader& shader, const Spirv& spirv, const BoundTraits& bound,
                                const Target& target);

/// The kernel `shader_main(texels, int4 size, ulong4 part)`, whose arguments are as for a partial
/// image. Each of its work-items makes one texel of the part's second level from its first.
std::string mipmap_kernel_source(const ImageSpec& image);

}  // namespace cc
