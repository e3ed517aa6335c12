#pragma once

// What an OpenCL kernel is passed: the translator declares its parameters from this, and the back
// end sets them.

#include <vector>

#include "compiler/interface/interface.hpp"

namespace cc {

struct KernelArgument {
  enum class Role : std::uint8_t {
    block,         ///< One struct of the block's bytes, rounded up to 8.
    buffer,        ///< A `__global` pointer to bytes.
    buffer_bytes,  ///< That buffer's size, as a `ulong`.
    texels,        ///< A `__global` pointer to packed texels.
    image_size,    ///< That image's sides, as an `int4`.
    value,         ///< A scalar or a vector.
    local_memory,  ///< A `__local` pointer.
  };

  std::size_t binding = 0;  ///< An index into the interface's bindings.
  Role role = Role::buffer;
};

/// The arguments that carry one binding to a translated kernel; none if the shader does not use it.
std::vector<KernelArgument::Role> argument_roles(const Binding& binding);

/// All of a translated kernel's arguments, in order.
std::vector<KernelArgument> kernel_arguments(const Interface& interface);

}  // namespace cc
