#pragma once

#include <cstdint>
#include <vector>

#include "backends/shader/source.hpp"

namespace cc {

using Spirv = std::vector<std::uint32_t>;

/// The API that a GLSL source was written for.
enum class Flavour : std::uint8_t { opengl, vulkan };

struct Compiled {
  Flavour flavour = Flavour::opengl;
  Spirv spirv;  ///< For Vulkan 1.1, with line numbers; bindings may still collide.
  /// Compiled under OpenGL's rules, which keep uniform initialisers; empty if there are none.
  Spirv with_initialisers;
};

/// Throws InputError with the file, line and cause.
Compiled compile_glsl(const Source& source);

}  // namespace cc
