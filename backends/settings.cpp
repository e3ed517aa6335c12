#include "backends/settings.hpp"

namespace cc {
namespace {

template <auto member>
Axis axis(std::string name, std::string help, std::vector<std::string> values) {
  return {
      .name = std::move(name),
      .help = std::move(help),
      .values = std::move(values),
      .get = [](const Settings& settings) { return static_cast<std::size_t>(settings.*member); },
      .set =
          [](Settings& settings, std::size_t index) {
            settings.*member =
                static_cast<std::remove_reference_t<decltype(settings.*member)>>(index);
          }};
}

}  // namespace

std::span<const Axis> all_axes() {
  static const std::vector<Axis> axes = {
      axis<&Settings::spirv_opt>("spirv-opt", "Optimise the SPIR-V first",
                                 {"none", "performance", "size"}),
      axis<&Settings::gl_shader>("gl-shader", "What the OpenGL driver is handed",
                                 {"glsl", "spirv"}),
      axis<&Settings::gl_buffers>("gl-buffers", "How OpenGL buffers are allocated",
                                  {"plain", "sparse"}),
      axis<&Settings::vk_uniforms>("vk-uniforms", "Where loose uniforms go on Vulkan",
                                   {"push", "ubo"}),
      axis<&Settings::barriers>("barriers", "The barriers between dispatches",
                                {"minimal", "all", "none"}),
  };
  return axes;
}

}  // namespace cc
