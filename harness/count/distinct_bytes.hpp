// Estimates the distinct bytes that a whole dispatch reads from one memory, or writes to it, from a
// sample of its workgroups. Adding up the workgroups' own bytes would count what they share many
// times, so the sum is reduced in three ways:
//
// - Neighbours share halos and tiles. One workgroup is compared with its neighbour along each axis.
// - Addresses that follow data may collide anywhere. The collisions within the sample tell how many
//   bytes they are drawn from, as in a capture-recapture census.
// - The result lies between what the sample has touched and the extent of its addresses.
#pragma once

#include "compiler/interpreter/observers/footprint.hpp"
#include "harness/count/grid_sample.hpp"

namespace cc {

struct StreamSample {
  std::vector<interpreter::Coverage> by_box;  ///< What a workgroup of each box touches.
  /// By axis: the share of a workgroup's memory that its neighbour does not touch.
  std::array<interpreter::Coverage, 3> unshared = {{{1, 1}, {1, 1}, {1, 1}}};
  /// For addresses that follow data: the sum and the union of some workgroups that lie far apart.
  std::optional<std::pair<interpreter::Coverage, interpreter::Coverage>> census;
  interpreter::Coverage seen;  ///< The union of all that were run.
  double most_bytes = 0;
};

interpreter::Coverage estimate_distinct(const StreamSample& sample,
                                        const std::vector<GridSample::Box>& boxes);

}  // namespace cc
