#pragma once

#include "compiler/front/leniency.hpp"
#include "compiler/spirv/spirv.hpp"

namespace cc {

struct Compiled {
  Flavour flavour = Flavour::opengl;
  Spirv spirv;  ///< For Vulkan 1.1, with line numbers; bindings may still collide.
  /// Compiled under OpenGL's rules, which keep uniform initialisers; empty if there are none.
  Spirv with_initialisers;
  std::vector<Leniency> leniencies;
  std::map<std::string, std::string> withheld_formats;  ///< As in Source.
};

/// Throws InputError with the file, line and cause.
Compiled compile_glsl(const Source& source);

/// Likewise, from the function `entry`. The module has yet to be legalised.
Compiled compile_hlsl(const Source& source, const std::string& entry);

}  // namespace cc
