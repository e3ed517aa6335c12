// Finds cache levels in a sweep over working-set sizes. Each level shows as a plateau of bandwidth
// or latency.
#pragma once

#include "harness/report/model/row_format.hpp"

namespace cc {

struct SweepPoint {
  double bytes = 0;
  double value = 0;
};

/// A range of working sets over which a rate or a latency holds steady.
struct Plateau {
  /// The known cache at whose size it ends, or "memory" if it lies past them all. Otherwise empty.
  std::string name;
  double value = 0;
  double first_bytes = 0;
  double last_bytes = 0;  ///< The largest size that is within about a fifth of this level.
  double next_bytes = 0;  ///< The size after that; 0 if there is none.

  /// "ends between 32 MiB and 64 MiB".
  std::string extent() const;
};

/// The points are in order of size. Nothing unless there are two levels or more.
std::vector<Plateau> find_plateaus(const std::vector<SweepPoint>& points,
                                   const PhysicalDevice& device);

struct CasePlateau {
  std::string label;  ///< The case's.
  Plateau plateau;
  Headline level;

  /// "Vulkan L2: 5,512 GB/s, ends between 32 MiB and 64 MiB".
  std::string text() const;
};

/// Of each case among one device's rows that was swept over `working_set`, and over nothing else.
std::vector<CasePlateau> plateaus_of(std::span<const Row* const> rows, Measure measure,
                                     const PhysicalDevice& device);

}  // namespace cc
