#include "compiler/translate/kernel_arguments.hpp"

namespace cc {

std::vector<KernelArgument::Role> argument_roles(const Binding& binding) {
  using Role = KernelArgument::Role;
  if (!binding.used) return {};
  if (binding.is_image()) return {Role::texels, Role::image_size};
  // A kernel's arguments may total 1 KiB, and an indexed one would be copied to private memory.
  const bool small = binding.layout.fixed_bytes() <= 256 && !binding.dynamically_indexed;
  const bool never_storage = binding.kind == Binding::Kind::loose_uniforms ||
                             binding.kind == Binding::Kind::push_constants;
  if (small && never_storage) return {Role::block};
  return {Role::buffer, Role::buffer_bytes};
}

std::vector<KernelArgument> kernel_arguments(const Interface& interface) {
  std::vector<KernelArgument> arguments;
  for (std::size_t i = 0; i < interface.bindings.size(); ++i) {
    for (const auto role : argument_roles(interface.bindings[i]))
      arguments.push_back({.binding = i, .role = role});
  }
  return arguments;
}

}  // namespace cc
