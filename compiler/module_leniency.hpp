// Fixes constructs that glslang accepts and only some drivers do. It is the counterpart of
// front/leniency.hpp, for faults that show only in the compiled module.
#pragma once

#include "compiler/front/glslang.hpp"

namespace cc {

/// Rewrites what glslang accepts and only some drivers do, and notes each among the leniencies.
void fix_module(Compiled& compiled, const Source& source);

}  // namespace cc
