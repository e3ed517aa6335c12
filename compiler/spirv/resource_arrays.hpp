// Gives a length to arrays of buffers, images or samplers that the shader declares without one. Not
// every API has unsized descriptor arrays.
#pragma once

#include "compiler/spirv/module.hpp"

namespace cc {

bool has_unsized_resource_arrays(const Module& module);

/// Gives each the length for its slot, or else 4; or more, if a constant index needs it.
Spirv size_resource_arrays(const Module& module,
                           const std::map<std::uint32_t, std::uint32_t>& lengths);

}  // namespace cc
