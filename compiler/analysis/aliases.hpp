// Finds buffer blocks that share a binding. Vulkan programs do this on purpose, to read one buffer
// as floats and as vec4s. In OpenGL the program may move either block with
// glShaderStorageBlockBinding.
#pragma once

#include <functional>
#include <set>

#include "compiler/interface/interface.hpp"

namespace cc {

/// Sets `names_on_binding`, and `is_alias` if `are_views`. A block that declares no binding is at 0
/// without sharing it. `unbound_blocks` names those, and is called only if it matters.
void find_aliases(Interface& interface, bool are_views,
                  const std::function<std::set<std::string>()>& unbound_blocks);

}  // namespace cc
