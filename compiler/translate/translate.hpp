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
/// `images` is as in ProgramSpec. Throws Unsupported with the construct and its line.
Translation translate_to_opencl(const Shader& shader, const Spirv& spirv,
                                const std::map<std::size_t, ImageSpec>& images,
                                const Target& target);

}  // namespace cc
