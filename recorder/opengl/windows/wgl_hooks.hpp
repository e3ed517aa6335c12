// The hooks of WGL, which show the recorder each context and the end of each frame.
#pragma once

#include "recorder/opengl/lookup.hpp"

namespace cc::recorder {

std::span<const NamedHook> wgl_hooks();

}  // namespace cc::recorder
