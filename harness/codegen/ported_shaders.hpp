// A job's shaders as a port to Vulkan will have them: the patch that makes their source valid
// there, and the interface of the patched source. `compare emit` and `compare port` print both, so
// that the host code that they describe fits the patched shaders.
#pragma once

#include "compiler/patch/patch.hpp"
#include "harness/job/job.hpp"

namespace cc {

/// Throws InputError where no patch can be made.
VulkanPatch patch_for(std::span<const Kernel> kernels, const Settings& settings);

struct PortedShaders {
  bool is_patched =
      false;          ///< Otherwise there is no patch, and each interface is the shader's own.
  std::string patch;  ///< It is empty if the source is valid as it is.
  std::string why_unpatched;
  std::map<const Shader*, Interface> interfaces;

  const Interface& interface_of(const Kernel& kernel) const;
  /// The blocks of the patched source that hold the shader's loose uniforms.
  std::vector<Binding> blocks_for(const Kernel& kernel, const Binding& loose) const;
  /// Where a binding of the kernel's own shader is in the patched source; nothing in push
  /// constants.
  std::optional<Descriptor> place_of(const Kernel& kernel, const Binding& binding,
                                     const Settings& settings) const;
};

PortedShaders ported_shaders(std::span<const Kernel> kernels, const Settings& settings);

}  // namespace cc
