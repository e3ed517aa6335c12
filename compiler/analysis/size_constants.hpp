// Finds the specialization constants that set a shader's workgroup size, as `local_size_x_id`
// declares them.
#pragma once

#include "compiler/interface/interface.hpp"
#include "compiler/spirv/module.hpp"

namespace cc {

/// The module must not have been specialised.
std::vector<SizeConstant> find_size_constants(const Module& module);

}  // namespace cc
