// A GPU or CPU with its drivers and its theoretical peaks. pairing.hpp makes these, model.hpp fills
// in the peaks, and results files store them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backends/device_info.hpp"

namespace cc {

struct Input {
  std::string name;
  double value = 0;
  std::string origin;
};

struct Figure {
  double value = 0;
  std::string unit;
  std::string formula;
  std::vector<Input> inputs;
  bool unverified = false;
};

inline constexpr const char* host_cpu_id = "cpu";

/// One piece of hardware, as all of its drivers see it.
struct PhysicalDevice {
  std::string id;  ///< "gpu0", "cpu".
  std::string name;
  std::string vendor;
  bool is_cpu = false;
  std::string architecture;       ///< "AMD Vega".
  std::string architecture_code;  ///< "gfx900".
  std::string paired_by;          ///< The weakest evidence that its APIs' devices are the same one.
  std::vector<DeviceInfo> apis;   ///< One driver for each.
  std::vector<DeviceInfo> other_drivers;  ///< Those that could take their places.
  std::optional<DeviceInfo> monitor;      ///< From NVML, a kernel's driver or cpuinfo.
  /// By precision, and "memory", "shared", "units" and "group_units", which is how many one group
  /// can span. "cache" is the size of the last level, and "l1" and "l2" are those of a unit's own
  /// caches. What is unknown is absent.
  std::map<std::string, Figure> peak;
  std::vector<std::string> assumptions;  ///< What stands in for unknown figures.

  /// Null if that API does not offer it.
  const DeviceInfo* info_for(const std::string& api) const;
  std::optional<double> figure(const std::string& name) const;
};

/// Where the size of the last cache is unknown. Nearly every device has this much.
inline constexpr double assumed_cache_mib = 2;

}  // namespace cc
