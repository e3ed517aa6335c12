// Catches a sampler or an image that is in the compiled module, although the GLSL does not declare
// it at global scope. The caller then refuses the shader with that line.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "compiler/spirv/module.hpp"

namespace cc {

/// The line that uses a sampler or image which the module has and its preprocessed GLSL does not
/// declare. `preprocess` gives that GLSL, and is called only if the module has a sampler or image.
std::optional<std::uint32_t> undeclared_uniform(const Module& module,
                                                const std::function<std::string()>& preprocess);

}  // namespace cc
