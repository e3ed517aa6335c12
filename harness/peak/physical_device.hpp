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

/// One piece of hardware, as all of its drivers see it.
struct PhysicalDevice {
  std::string id;  ///< "gpu0", "cpu".
  std::string name;
  std::string vendor;
  bool is_cpu = false;
  std::string architecture;
  std::string paired_by;  ///< The weakest evidence that its APIs' devices are the same one.
  std::vector<DeviceInfo> apis;
  std::optional<DeviceInfo> monitor;  ///< From NVML or cpuinfo.
  /// By precision, and "memory", "shared", "cache" and "units". What is unknown is absent.
  std::map<std::string, Figure> peak;

  /// Null if that API does not offer it.
  const DeviceInfo* info_for(const std::string& api) const;
  std::optional<double> figure(const std::string& name) const;
};

/// Groups the drivers' devices by hardware, GPUs first. `monitors` describe but run nothing.
std::vector<PhysicalDevice> pair_devices(const std::vector<DeviceInfo>& infos,
                                         const std::vector<DeviceInfo>& monitors);

}  // namespace cc
