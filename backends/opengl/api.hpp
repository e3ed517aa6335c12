// Describes OpenGL to the command line and the reports: its options, and the bits of
// glMemoryBarrier. It needs no OpenGL header, so it is in every build.
#pragma once

#include "backends/api.hpp"
#include "backends/plan.hpp"

namespace cc {

const Api& opengl_api();

namespace opengl {

enum class ShaderForm : std::uint8_t { glsl, spirv };
constexpr auto spellings(ShaderForm) { return std::array{"glsl", "spirv"}; }
const Axis& axis_of(ShaderForm);

enum class Allocation : std::uint8_t { plain, sparse };
constexpr auto spellings(Allocation) { return std::array{"plain", "sparse"}; }
const Axis& axis_of(Allocation);

enum class CopyMethod : std::uint8_t { command, kernel };
constexpr auto spellings(CopyMethod) { return std::array{"command", "kernel"}; }
const Axis& axis_of(CopyMethod);

/// Unless told, GLFW is tried only where EGL has no GPU.
enum class ContextSource : std::uint8_t { egl, glfw };
constexpr auto spellings(ContextSource) { return std::array{"egl", "glfw"}; }
const Axis& axis_of(ContextSource);

/// What glMemoryBarrier takes, in the order of the bits.
enum class BarrierBit : std::uint8_t {
  vertex_attrib_array,
  element_array,
  uniform,
  texture_fetch,
  shader_image_access,
  command,
  pixel_buffer,
  texture_update,
  buffer_update,
  framebuffer,
  transform_feedback,
  atomic_counter,
  shader_storage,
  client_mapped_buffer,
  query_buffer,
  all
};
constexpr auto spellings(BarrierBit) {
  return std::array{"vertex_attrib_array",
                    "element_array",
                    "uniform",
                    "texture_fetch",
                    "shader_image_access",
                    "command",
                    "pixel_buffer",
                    "texture_update",
                    "buffer_update",
                    "framebuffer",
                    "transform_feedback",
                    "atomic_counter",
                    "shader_storage",
                    "client_mapped_buffer",
                    "query_buffer",
                    "all"};
}

using BarrierBits = std::set<BarrierBit>;

/// The bit names how the data is used next, not how it was written.
BarrierBits bits_for(MemoryUse use);

std::uint32_t mask_of(const BarrierBits& bits);
BarrierBits bits_in(std::uint32_t mask);

/// As C spells them: "GL_UNIFORM_BARRIER_BIT | GL_COMMAND_BARRIER_BIT", or "none".
std::string constant_names(const BarrierBits& bits);

}  // namespace opengl
}  // namespace cc
