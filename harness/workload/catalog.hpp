#pragma once

#include "compiler/shader_cache.hpp"
#include "harness/workload/workload.hpp"

namespace cc {

/// One for each folder of kernels/, by name.
std::vector<Workload> built_in_workloads(const ShaderOptions& given = {});

/// A .toml file, a shader, or the name of a built-in workload. Throws InputError.
Workload open_workload(const Path& file, ShaderCache& shaders, const ShaderOptions& given = {});

}  // namespace cc
