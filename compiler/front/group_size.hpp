// Supports ARB_compute_variable_group_size, by writing the workgroup size that a pass gives into
// the shader's source.
#pragma once

#include "compiler/front/source.hpp"
#include "compiler/interface/interface.hpp"

namespace cc {

/// Only OpenGL lets a dispatch choose its workgroup's size, so `local_size_variable` becomes this
/// size for every API. Returns whether the source had it.
bool fix_group_size(Source& source, const Size3& size);

/// Declares that size in a source that has none, as hosts do that put their own lines before a
/// shader. Returns whether it did.
bool add_missing_group_size(Source& source, const Size3& size);

}  // namespace cc
