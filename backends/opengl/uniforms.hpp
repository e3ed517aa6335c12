// Sets a linked program's loose uniforms, which are those outside any block. The rest of the
// program keeps their values as one block of bytes, as Vulkan needs, and this file turns that block
// into glUniform calls.
#pragma once

#include "backends/opengl/gl.hpp"

namespace cc::opengl {

/// An active uniform outside any block.
struct LooseUniform {
  GLint location = 0;
  Field field;
  std::vector<std::size_t> offsets;  ///< Of its scalars in the block that SPIR-V gathers them into.
};

std::vector<LooseUniform> find_loose_uniforms(GLuint program, const Layout& layout);

/// Sets it in the current program from the bytes of that block.
void set_uniform(const LooseUniform& uniform, const Bytes& block);

/// A clause about the first member that the driver does not place where SPIR-V does.
std::optional<std::string> find_layout_difference(GLuint program, const Interface& interface);

}  // namespace cc::opengl
