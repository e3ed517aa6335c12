// A point is one choice of a workload's parameters, and a sweep is a list of points. This file
// expands sweeps and --set into points, and evaluates the parameters at each.
#pragma once

#include "harness/workload/workload.hpp"

namespace cc {

/// What `--set` gave: each name's values.
using Overrides = std::map<std::string, std::vector<double>>;

/// One choice of a workload's parameters.
struct Point {
  Params requested;  ///< What was set or swept. The rest follow from these and the device.
  bool quick = false;
  bool in_sweep = false;  ///< One of so many that each gets less time.
  bool operator==(const Point&) const = default;
};

/// Where a device's units are unknown.
inline constexpr double assumed_units = 8;

/// What a workload's expressions may know of the device. The defaults suit the smallest.
struct DeviceScale {
  double units = assumed_units;
  double group_units = 1;  ///< How many of them one group can span.
  double gflops = 10;      ///< For the workload's precision.
  double stream_bytes = 0x1p26;
};

bool has_parameter(const Workload& workload, const std::string& name);

/// Every combination of the swept values. Throws InputError if there are too many.
std::vector<Point> points_of(const Workload& workload, const Overrides& overrides, bool quick,
                             const DeviceScale& scale);

/// Every parameter's value. Tunable ones that are neither requested nor in `tuned` take their first
/// candidate.
Params params_at(const Workload& workload, const Point& point, const DeviceScale& scale,
                 const Params& tuned = {});

/// The parameters that are real even where their values are whole.
std::set<std::string> float_parameters(const Workload& workload);

/// Whether DeviceScale supplies it.
bool is_device_variable(const std::string& name);

}  // namespace cc
