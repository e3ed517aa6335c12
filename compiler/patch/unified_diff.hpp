// Writes the change from one text to another as a unified diff, for `emit --to=patch`. The lines
// that the two texts share are found by Myers's O(ND) difference algorithm.
#pragma once

#include <string>
#include <string_view>

namespace cc {

/// The diff for `patch -p1` or `git apply`, with three lines of context. It is empty for equal
/// texts.
std::string unified_diff(const std::string& name, std::string_view before, std::string_view after);

}  // namespace cc
