#include "compiler/translate/kernel_arguments.hpp"

namespace cc {

std::vector<KernelArgument::Role> argument_roles(const Interface& interface, std::size_t index,
                                                 const BoundTraits& bound) {
  const Binding& binding = interface.bindings.at(index);
  using Role = KernelArgument::Role;
  // A separate sampler is a constant of the kernel.
  if (!binding.used || binding.kind == Binding::Kind::separate_sampler) return {};
  if (binding.is_image()) {
    const BoundImage& image = bound.images.at(index);
    if (!image.as_buffer) return {Role::image, Role::image_size};
    if (image.partial) return {Role::texels, Role::image_size, Role::image_part};
    return {Role::texels, Role::image_size};
  }
  if (bound.ranges.contains(index)) return {Role::buffer, Role::buffer_bytes, Role::buffer_offset};
  // A kernel's arguments may total 1 KiB, and an indexed one would be copied to private memory.
  const bool small = binding.layout.fixed_bytes() <= 256 && !binding.dynamically_indexed;
  const bool never_storage = binding.kind == Binding::Kind::loose_uniforms ||
                             binding.kind == Binding::Kind::push_constants;
  if (small && never_storage) return {Role::block};
  return {Role::buffer, Role::buffer_bytes};
}

std::vector<KernelArgument> kernel_arguments(const Interface& interface, const BoundTraits& bound) {
  std::vector<KernelArgument> arguments;
  for (std::size_t i = 0; i < interface.bindings.size(); ++i) {
    for (const auto role : argument_roles(interface, i, bound))
      arguments.push_back({.binding = i, .role = role});
  }
  return arguments;
}

}  // namespace cc
