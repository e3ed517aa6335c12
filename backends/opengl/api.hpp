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

/// Unless told, GLFW is tried only where the system's own interface, EGL or WGL, has no GPU.
enum class ContextSource : std::uint8_t { egl, wgl, glfw };
constexpr auto spellings(ContextSource) { return std::array{"egl", "wgl", "glfw"}; }
const Axis& axis_of(ContextSource);

/// The uses whose bits each serve for this one. A bit names how the data is used next, and not how
/// it was written.
MemoryUses bits_for(MemoryUse use);

/// The argument of glMemoryBarrier. MemoryUse lists the uses in the order of the bits.
inline std::uint32_t mask_of(const MemoryUses& uses) {
  std::uint32_t mask = 0;
  // The fifth bit belongs to an extension.
  for (const MemoryUse use : uses)
    mask |= (use < MemoryUse::image ? 1U : 2U) << static_cast<unsigned>(use);
  return uses.contains(MemoryUse::all) ? UINT32_MAX : mask;
}

inline MemoryUses uses_in(std::uint32_t mask) {
  if (mask == UINT32_MAX) return {MemoryUse::all};
  MemoryUses uses;
  for (int i = 0; i < static_cast<int>(MemoryUse::all); ++i) {
    if ((mask & mask_of({static_cast<MemoryUse>(i)})) != 0) uses.insert(static_cast<MemoryUse>(i));
  }
  return uses;
}

/// The middle of each bit's name, such as "shader_storage", by MemoryUse.
const std::vector<std::string>& bit_names();

/// As C spells them: "GL_UNIFORM_BARRIER_BIT | GL_COMMAND_BARRIER_BIT", or "none".
std::string constant_names(const MemoryUses& uses);

}  // namespace opengl
}  // namespace cc
