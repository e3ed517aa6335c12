// Which settings of a workload `check` runs. A setting is a sweep point together with a value for
// each tunable. Each tuning is another program, which may have a fault that the default lacks.
#pragma once

#include "harness/workload/points.hpp"

namespace cc {

struct CheckOptions {
  std::vector<Point> points;
  DeviceScale scale;
  bool full = false;  ///< Every workgroup of every setting is run, however long that takes.
  bool tries_candidates = true;  ///< Otherwise a tunable that a point leaves open has its default.
  Path dump;
};

struct CheckSettings {
  std::vector<Point> points;  ///< Each with its tuning. The first has the defaults.
  double left_out = 0;
};

/// Every combination, if there are few or the options ask for that. Otherwise each point with the
/// defaults, and each other candidate alone at the first point.
CheckSettings settings_to_check(const Workload& workload, const CheckOptions& options);

/// The tunables' values among those that the point requests.
Params tuning_at(const Workload& workload, const Point& point);

}  // namespace cc
