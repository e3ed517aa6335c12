#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backends/shader/interface.hpp"
#include "backends/shader/optimise.hpp"

namespace cc {

enum class GlShader : std::uint8_t { glsl, spirv };
enum class GlBuffers : std::uint8_t { plain, sparse };
enum class GlCopy : std::uint8_t { command, kernel };
/// `automatic` is push constants where they fit and are safe, else a uniform buffer.
enum class VkUniforms : std::uint8_t { push, ubo, automatic };
enum class Barriers : std::uint8_t { minimal, all, none };

/// The choices that a case makes besides its workload, API and device.
struct Settings {
  SpirvOpt spirv_opt = SpirvOpt::none;
  GlShader gl_shader = GlShader::glsl;
  GlBuffers gl_buffers = GlBuffers::plain;
  GlCopy gl_copy = GlCopy::command;
  VkUniforms vk_uniforms = VkUniforms::automatic;
  Barriers barriers = Barriers::minimal;
  bool operator==(const Settings&) const = default;
};

/// The loose uniforms or the block that Vulkan is given as push constants; null if there is none.
/// Throws Unsupported if the choice would make two.
const Binding* pushed_block(const Interface& interface, VkUniforms choice);

/// One member of Settings as the command line and the results file spell it.
struct Axis {
  std::string name;
  std::string help;
  std::vector<std::string> values;  ///< In the order of the enum.
  std::size_t (*get)(const Settings&);
  void (*set)(Settings&, std::size_t);
};

std::span<const Axis> all_axes();

}  // namespace cc
