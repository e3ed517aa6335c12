// Lists the optional SPIR-V capabilities and extensions that a shader needs, with the line of each
// first use. A device that lacks one can then refuse the shader with a clear reason.
#pragma once

#include "compiler/front/source.hpp"
#include "compiler/interface/interface.hpp"
#include "compiler/spirv/module.hpp"

namespace cc {

/// The module's capabilities that not every Vulkan 1.1 device has.
std::vector<Requirement> find_requirements(const Module& module, const Source& source);

/// Those that bring functions. No capability stands for them.
std::vector<std::string> amd_extensions(const Module& module);

}  // namespace cc
