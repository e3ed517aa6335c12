#pragma once

#include "backends/api.hpp"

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

}  // namespace opengl
}  // namespace cc
