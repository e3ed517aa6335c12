#pragma once

#include "compiler/front/source.hpp"
#include "compiler/spirv/spirv.hpp"

namespace cc {

struct Compiled {
  Flavour flavour = Flavour::opengl;
  Spirv spirv;  ///< For Vulkan 1.1, with line numbers; bindings may still collide.
  /// Compiled under OpenGL's rules, which keep uniform initialisers; empty if there are none.
  Spirv with_initialisers;
};

/// Throws InputError with the file, line and cause.
Compiled compile_glsl(const Source& source);

}  // namespace cc
