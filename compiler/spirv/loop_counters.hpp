// A SPIR-V pass that lets SPIRV-Tools unroll loops which it would otherwise leave alone. `flatten`
// runs it.
#pragma once

#include "compiler/spirv/spirv.hpp"

namespace cc {

/// After a branch that holds a loop, the SSA pass gives an outer loop's counter a phi of itself
/// with itself, and the unroller then finds no step. This has steps add to the counter behind such
/// phis.
Spirv with_plain_counters(const Spirv& spirv);

}  // namespace cc
