#pragma once

#include <map>
#include <set>
#include <string>

#include "backends/shader/shader.hpp"

namespace cc {

/// What the OpenCL C may rely on.
struct Target {
  std::set<std::string> extensions;
  bool ptx = false;     ///< NVIDIA's compiler, which takes inline PTX and `half` arithmetic.
  bool robust = false;  ///< Check every access against its buffer's size.
};

struct Translation {
  std::string source;
  std::string options;  ///< For clBuildProgram.
};

inline constexpr const char* translated_kernel_name = "shader_main";

/// How the kernel takes a binding that the shader uses. They come in the interface's order.
enum class Passing : std::uint8_t {
  by_value,  ///< One struct of the block's bytes, rounded up to 8.
  buffer,    ///< A `__global` pointer, then its size in bytes as a `ulong`.
  image,     ///< A `__global` pointer to packed texels, then the size as an `int4`.
};

Passing passing_of(const Binding& binding);

/// OpenCL C 1.2 for `spirv`, which is the shader's module, optimised or not.
/// `images` is as in ProgramSpec. Throws Unsupported with the construct and its line.
Translation translate_to_opencl(const Shader& shader, const Spirv& spirv,
                                const std::map<std::size_t, ImageSpec>& images,
                                const Target& target);

}  // namespace cc
