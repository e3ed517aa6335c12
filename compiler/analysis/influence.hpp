// Finds which resources decide a shader's branches and addresses, and which resources their values
// flow into. harness/job/carried_state.hpp uses this to keep every timed iteration doing the same
// work.
#pragma once

#include <set>

#include "compiler/front/shader_forms.hpp"

namespace cc {

/// What the contents of a shader's resources decide. Resources go by their slots.
struct Influence {
  /// They may decide a branch or an address, and so how much work is done.
  std::set<std::uint32_t> steering;
  /// For each, the resources that values computed from it may be written to.
  std::map<std::uint32_t, std::set<std::uint32_t>> feeds;
};

Influence find_influence(const Shader& shader);

}  // namespace cc
