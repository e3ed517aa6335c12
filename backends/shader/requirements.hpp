#pragma once

#include "backends/shader/interface.hpp"
#include "backends/shader/module.hpp"
#include "backends/shader/source.hpp"

namespace cc {

/// The module's capabilities that not every Vulkan 1.1 device has.
std::vector<Requirement> find_requirements(const Module& module, const Source& source);

}  // namespace cc
