#include "harness/codegen/ported_shaders.hpp"

#include "backends/vulkan/plan.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

bool has_loose_members(const Binding& block, const Binding& loose) {
  return block.holds_uniforms() && block.name().starts_with("Uniforms") &&
         std::ranges::any_of(block.layout.fields, [&](const Field& field) {
           return std::ranges::count(loose.layout.fields, field.name, &Field::name) != 0;
         });
}

}  // namespace

VulkanPatch patch_for(std::span<const Kernel> kernels, const Settings& settings) {
  std::vector<PatchSubject> subjects;
  for (const Kernel& kernel : kernels) {
    const Interface& interface = kernel.main.shader->interface;
    auto subject = std::ranges::find(subjects, kernel.main.request, &PatchSubject::request);
    if (subject == subjects.end()) {
      const Binding* pushed = vulkan::pushed_block(interface, settings);
      subject = subjects.insert(
          subject,
          {.request = kernel.main.request,
           .shader = kernel.main.shader,
           .places = vulkan::ported_descriptors(interface),
           .pushes_uniforms = pushed != nullptr && pushed->kind == Binding::Kind::loose_uniforms});
    }
    for (const auto& [name, values] : kernel.pass->uniforms) {
      const std::string bare =
          name.starts_with("Uniforms.") ? name.substr(name.find('.') + 1) : name;
      subject->set_uniforms.insert(bare.substr(0, bare.find_first_of(".[")));
    }
  }
  return vulkan_patch(subjects);
}

const Interface& PortedShaders::interface_of(const Kernel& kernel) const {
  const auto patched = interfaces.find(kernel.main.shader.get());
  return patched == interfaces.end() ? kernel.main.shader->interface : patched->second;
}

std::vector<Binding> PortedShaders::blocks_for(const Kernel& kernel, const Binding& loose) const {
  std::vector<Binding> blocks = interface_of(kernel).bindings;
  std::erase_if(blocks, [&](const Binding& block) { return !has_loose_members(block, loose); });
  return blocks;
}

std::optional<Descriptor> PortedShaders::place_of(const Kernel& kernel, const Binding& binding,
                                                  const Settings& settings) const {
  const Interface& own = kernel.main.shader->interface;
  const Interface& patched = interface_of(kernel);
  // A counter becomes the sole member of a block, and loose uniforms the members of one.
  const auto twin = std::ranges::find_if(patched.bindings, [&](const Binding& other) {
    return binding.kind == Binding::Kind::loose_uniforms
               ? has_loose_members(other, binding)
               : std::ranges::count(other.names, binding.name()) != 0;
  });
  if (&patched != &own && twin != patched.bindings.end()) {
    if (twin->kind == Binding::Kind::push_constants) return std::nullopt;
    return Descriptor{.set = twin->declared_set, .binding = twin->declared_binding};
  }
  if (&binding == vulkan::pushed_block(own, settings)) return std::nullopt;
  return vulkan::ported_descriptors(own)[binding.slot];
}

PortedShaders ported_shaders(std::span<const Kernel> kernels, const Settings& settings) {
  try {
    const VulkanPatch patch = patch_for(kernels, settings);
    return {.is_patched = true, .patch = patch.diff, .interfaces = patch.interfaces};
  } catch (const Error& error) {
    return {.why_unpatched = error.what()};
  }
}

}  // namespace cc
