// Draws two contents of one image, and where they differ, for the page of `compare diff`.
#pragma once

#include "harness/difference/bound_values.hpp"

namespace cc {

struct ImageDifference {
  std::string title;
  std::string caption;  ///< What is shown, and how much differs.
  /// The first side, the second and their difference. Each is a PNG file in a data URL.
  std::array<std::string, 3> pictures;
};

/// Both have the same shape. It draws the layer and level with the largest difference. There is
/// nothing for a buffer, a compressed or multisampled image, or equal contents.
std::optional<ImageDifference> draw_difference(const std::string& title, const BoundValues& first,
                                               const BoundValues& second);

}  // namespace cc
