// Two passes of SPIRV-Tools take time that grows with the square of a shader's length. These keep
// them from the shapes that cause it, and leave an ordinary shader as it is.
#pragma once

#include "compiler/spirv/spirv.hpp"

namespace cc {

/// The inliner moves all of a block for each call in it, so this cuts up blocks with many calls.
Spirv split_blocks_of_calls(const Spirv& spirv);

/// The SSA pass visits every access to a variable for each access to it. This gives the busiest
/// variables a use that makes it pass them over; they stay variables, for the driver to promote.
Spirv spare_busy_variables(const Spirv& spirv);

}  // namespace cc
