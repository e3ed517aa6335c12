#include "backends/settings.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace cc {
namespace {

const Binding* find_used(const Interface& interface, Binding::Kind kind) {
  const auto found = std::ranges::find_if(interface.bindings, [&](const Binding& binding) {
    return binding.used && binding.kind == kind;
  });
  return found == interface.bindings.end() ? nullptr : &*found;
}

template <auto member>
Axis axis(const char* name, const char* help, const std::vector<std::string>& values) {
  return {
      .name = name,
      .help = help,
      .values = values,
      .get = [](const Settings& settings) { return static_cast<std::size_t>(settings.*member); },
      .set =
          [](Settings& settings, std::size_t index) {
            settings.*member =
                static_cast<std::remove_reference_t<decltype(settings.*member)>>(index);
          }};
}

}  // namespace

const Binding* pushed_block(const Interface& interface, VkUniforms choice) {
  const Binding* loose = find_used(interface, Binding::Kind::loose_uniforms);
  const Binding* block = find_used(interface, Binding::Kind::push_constants);
  if (loose == nullptr || choice == VkUniforms::ubo) return block;
  if (block == nullptr)
    return choice == VkUniforms::push || suits_push_constants(*loose) ? loose : nullptr;
  if (choice == VkUniforms::push)
    throw Unsupported(
        "the shader has a push-constant block of its own, so its loose uniforms cannot be pushed");
  return block;
}

std::span<const Axis> all_axes() {
  static const std::vector<Axis> axes = {
      axis<&Settings::spirv_opt>("spirv-opt", "Optimise the SPIR-V first",
                                 {"none", "performance", "size"}),
      axis<&Settings::gl_shader>("gl-shader", "What the OpenGL driver is handed",
                                 {"glsl", "spirv"}),
      axis<&Settings::gl_buffers>("gl-buffers", "How OpenGL buffers are allocated",
                                  {"plain", "sparse"}),
      axis<&Settings::gl_copy>("gl-copy", "How OpenGL makes a copy pass", {"command", "kernel"}),
      axis<&Settings::vk_uniforms>("vk-uniforms", "Where loose uniforms go on Vulkan",
                                   {"push", "ubo"}),
      axis<&Settings::barriers>("barriers", "The barriers between dispatches",
                                {"minimal", "all", "none"}),
  };
  return axes;
}

}  // namespace cc
