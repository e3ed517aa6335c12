// The arguments of a translated OpenCL kernel. The translator declares the kernel's parameters from
// this list and the OpenCL back end sets them from it, so the two always agree.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "compiler/interface/interface.hpp"

namespace cc {

struct BoundImage {
  ImageView view;
  std::uint32_t samples = 1;
  bool as_buffer = true;
  bool partial = false;  ///< Its image has several levels, or layers that the view leaves out.
  bool operator==(const BoundImage&) const = default;
};

/// What a program will be given, as far as its code depends on that; by index in its bindings.
struct BoundTraits {
  std::map<std::size_t, BoundImage> images;  ///< Separate samplers too.
  std::set<std::size_t> ranges;              ///< The buffers that are bound from an offset.
  bool operator==(const BoundTraits&) const = default;
};

struct KernelArgument {
  enum class Role : std::uint8_t {
    block,          ///< One struct of the block's bytes, rounded up to 8.
    buffer,         ///< A `__global` pointer to bytes.
    buffer_bytes,   ///< The size of what is bound of that buffer, as a `ulong`.
    buffer_offset,  ///< Where that starts, as a `ulong`.
    image,          ///< One of OpenCL's own images: one level.
    sampler,        ///< One of its samplers.
    texels,         ///< A `__global` pointer to packed texels.
    image_size,     ///< The sides of the first level that is bound, as an `int4`.
    image_part,    ///< A `ulong4`: that level's offset, the levels, the first layer and the layers.
    value,         ///< A scalar or a vector.
    local_memory,  ///< A `__local` pointer.
  };

  std::size_t binding = 0;  ///< An index into the interface's bindings.
  Role role = Role::buffer;
};

/// The arguments that carry one binding to a translated kernel; none if the shader does not use it.
std::vector<KernelArgument::Role> argument_roles(const Interface& interface, std::size_t index,
                                                 const BoundTraits& bound);

/// All of a translated kernel's arguments, in order.
std::vector<KernelArgument> kernel_arguments(const Interface& interface, const BoundTraits& bound);

}  // namespace cc
