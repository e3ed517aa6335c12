#include "backends/vulkan/api.hpp"

#include <set>

#include "support/error.hpp"

namespace cc {
namespace vulkan {
namespace {

const Binding* find_used(const Interface& interface, Binding::Kind kind) {
  const auto found = std::ranges::find_if(interface.bindings, [&](const Binding& binding) {
    return binding.used && binding.kind == kind;
  });
  return found == interface.bindings.end() ? nullptr : &*found;
}

}  // namespace

const Axis& axis_of(Uniforms) {
  static const Axis axis{.name = "vk-uniforms",
                         .help = "Where loose uniforms go on Vulkan",
                         .scope = Axis::Scope::loose_uniforms,
                         .values = names_of<Uniforms>(),
                         .automatic = true,
                         .studied = {name_of(Uniforms::ubo), name_of(Uniforms::push)}};
  return axis;
}

const Binding* pushed_block(const Interface& interface, const Settings& settings) {
  const auto choice = settings.find<Uniforms>();
  const Binding* loose = find_used(interface, Binding::Kind::loose_uniforms);
  const Binding* block = find_used(interface, Binding::Kind::push_constants);
  if (loose == nullptr || choice == Uniforms::ubo) return block;
  if (block == nullptr)
    return choice == Uniforms::push || suits_push_constants(*loose) ? loose : nullptr;
  if (choice == Uniforms::push)
    throw Unsupported(
        "the shader has a push-constant block of its own, so its loose uniforms cannot be pushed");
  return block;
}

std::string descriptor_type_name(const Binding& binding) {
  if (binding.is_buffer()) return "STORAGE_BUFFER";
  if (binding.shape.kind == Shape::Kind::buffer)
    return binding.is_sampled() ? "UNIFORM_TEXEL_BUFFER" : "STORAGE_TEXEL_BUFFER";
  switch (binding.kind) {
    case Binding::Kind::storage_image: return "STORAGE_IMAGE";
    case Binding::Kind::sampler: return "COMBINED_IMAGE_SAMPLER";
    case Binding::Kind::texture: return "SAMPLED_IMAGE";
    case Binding::Kind::separate_sampler: return "SAMPLER";
    default: return "UNIFORM_BUFFER";
  }
}

std::map<std::uint32_t, Descriptor> ported_descriptors(const Interface& interface) {
  using Kind = Binding::Kind;
  std::vector<const Binding*> claims;
  for (const Binding& binding : interface.bindings) {
    if (binding.element == 0 && binding.kind != Kind::push_constants) claims.push_back(&binding);
  }
  std::ranges::stable_sort(claims, {}, [](const Binding* binding) {
    return std::pair(!binding->used, binding->kind == Kind::atomic_counter);
  });
  std::map<std::uint32_t, Descriptor> places;
  std::set<Descriptor> taken;
  for (const Binding* binding : claims) {
    const Descriptor declared{.set = binding->declared_set, .binding = binding->declared_binding};
    if (binding->kind != Kind::loose_uniforms &&
        (taken.insert(declared).second || binding->is_alias))
      places[binding->slot] = declared;
  }
  for (const Binding* binding : claims) {
    for (Descriptor place{.set = binding->declared_set}; !places.contains(binding->slot);
         ++place.binding) {
      if (taken.insert(place).second) places[binding->slot] = place;
    }
  }
  return places;
}

}  // namespace vulkan

const Api& vulkan_api() {
  static const Api api{.name = "vulkan",
                       .title = "Vulkan",
                       .axes = {{.axis = &axis_of(SpirvOpt{})},
                                {.axis = &subgroup_size_axis()},
                                {.axis = &axis_of(Barriers{})},
                                {.axis = &axis_of(vulkan::Uniforms{})}},
                       .has_push_constants = true,
                       .accuracy_bounds = {{"division", "2.5 ULP"},
                                           {"sqrt", "as 1 / inversesqrt, which has 2 ULP"},
                                           {"sin", "4.9e-04 absolute, within +-pi"},
                                           {"exp", "3 + 2 |x| ULP"}},
                       .driver_hints = {{vendor::amd, "install mesa-vulkan-drivers"},
                                        {vendor::intel, "install mesa-vulkan-drivers"},
                                        {vendor::nvidia,
                                         "install nvidia-vulkan-icd; in a container, add graphics "
                                         "to NVIDIA_DRIVER_CAPABILITIES"}}};
  return api;
}

}  // namespace cc
