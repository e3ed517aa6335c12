#pragma once

#include "compiler/front/source.hpp"
#include "compiler/interface/interface.hpp"

namespace cc {

/// Only OpenGL lets a dispatch choose its group's size, so `local_size_variable` becomes this size
/// for every API. Returns whether the source had it.
bool fix_group_size(Source& source, const Size3& size);

}  // namespace cc
